import pytest

from intentlab.csv_input import read_sheet
from intentlab.errors import InputError


def read(tmp_path, *lines):
    (tmp_path / "table.csv").write_text("\n".join(lines), encoding="utf-8")
    sheet = read_sheet(tmp_path / "table.csv", ["video", "return"])
    return dict(zip(sheet.texts("video"), sheet.numbers(["return"])["return"], strict=True))


@pytest.mark.parametrize(
    "lines",
    [
        ("video,return", 'a b,"1,234.5"', 'c,"-12,000"'),
        ("video;return", "a b;1.234,5", "c;-12.000"),
        ("video;return", "a\xa0b;1\xa0234,5", "c;−12\u202f000"),
        ("```csv", "video,return", "\x1b[32ma b\x1b[0m,１２３４．５", "c\x00,-12000", "```"),
    ],
)
def test_separators_and_invisible_marks_change_no_value(lines, tmp_path):
    assert read(tmp_path, *lines) == {"a b": 1234.5, "c": -12000}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (("a,1", "b,2", "Total,3"), "line 4: 'Total' looks like a row that sums up"),
        (("a,1.5", 'b,"1,234"'), "another decimal mark"),
        (('a,"1,234.5"', 'b,"1,5"'), "another decimal mark"),
    ],
)
def test_what_could_be_misread_is_refused(rows, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "video,return", *rows)
