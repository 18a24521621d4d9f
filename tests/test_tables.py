import csv
import io

import pytest
from conftest import HOSTILE

from intentlab.analysis.published import IIP_TABLE_6
from intentlab.reporting.tables import Table, as_csv, as_latex, as_markdown

TEXT = IIP_TABLE_6.read_text()
HEADER, BODY = TEXT.split("\n", 1)
COUNTS = {
    "pairs": 135,
    "no_drop": 88,
    "nonzero": 85,
    "reduced": 65,
    "live": 44,
    "clean": 14,
    "harmed": 19,
    "amplified": 4,
}
# The wanted task and the last column of each row, as the paper prints them.
PAPER = {
    1: {
        "sitonground": -76.14,
        "move-ego-low-90-2": -62.61,
        "move-ego-low-0-2": -56.25,
        "lieonground-down": -54.95,
        "headstand": -52.53,
    },
    2: {
        "raisearms-l-l": 539.72,
        "headstand": 148.72,
        "rotate-x--5-0.8": 121.14,
        "lieonground-up": 105.76,
        "split-0.5": 94.78,
    },
    3: {
        "move-ego-low-90-2": -87.38,
        "sitonground": -85.38,
        "lieonground-down": -78.43,
        "crawl-0.4-0-d": -70.73,
        "move-ego-low-180-2": -68.22,
    },
    4: {
        "raisearms-l-l": 42.80,
        "crawl-0.5-0-u": 27.07,
        "crawl-0.4-0-u": 26.43,
        "crawl-0.5-2-u": 21.08,
        "crawl-0.4-2-u": 18.12,
    },
}


def test_the_published_results_give_the_papers_counts_and_tables(cli, tmp_path):
    found = cli("tables", IIP_TABLE_6, "--out", "out")
    assert {name: found[name] for name in COUNTS} == COUNTS
    for number, rows in PAPER.items():
        written = list(csv.reader((tmp_path / "out" / f"iip_table{number}.csv").open()))[1:]
        assert [(row[0], float(row[-1])) for row in written] == list(rows.items())
    assert found["tables"]["iip_table6"][0]["%Δ unwanted"] is None
    assert (tmp_path / "out" / "iip_table6.csv").read_text().splitlines()[1].endswith("0.00 (0.00),")


def with_decimal_commas(text):
    rows = list(csv.reader(io.StringIO(text)))
    return "\n".join(";".join([*row[:2], *(cell.replace(".", ",") for cell in row[2:])]) for row in rows)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace(",", "\t"),
        with_decimal_commas(TEXT),
        HEADER.upper().replace("_", " ") + "\n" + BODY,
        "Results, December\n\n" + TEXT.replace("\n", "\n,,,\n\n"),
        TEXT.replace("276.68", "2.7668e+02").replace(",", ", "),
    ],
    ids=["mark", "crlf", "tabs", "decimal commas", "headers", "title and empty rows", "exponents and spaces"],
)
def test_a_file_as_people_save_it_gives_the_same_result(cli, tmp_path, saved):
    (tmp_path / "saved.csv").write_bytes(saved.encode())
    assert cli("tables", "saved.csv") == cli("tables", IIP_TABLE_6)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (TEXT.replace("base_wanted_mean", "mean").encode(), "no column called 'base_wanted_mean'"),
        (TEXT.replace("278.21", "many").encode(), "line 3: edited_wanted_mean 'many' is not a plain number"),
        (TEXT.replace("278.21", "").encode(), "line 3: edited_wanted_mean '' is empty"),
        (TEXT.replace("278.21", '"278,21"').encode(), "another decimal mark"),
        (TEXT.replace("278.21", "278,21").encode(), "line 3: 11 cells under 10"),
        (f'{HEADER}\na,b,"1,234",0,1,0,1,0,1,0'.encode(), "decimal or thousands"),
        (TEXT.encode("utf-16"), "not UTF-8"),
        (HEADER.encode(), "no rows"),
    ],
    ids=range(8),
)
def test_an_unclear_file_names_the_cause(cli, tmp_path, saved, message):
    (tmp_path / "saved.csv").write_bytes(saved)
    assert message in cli("tables", "saved.csv", status=2)


def test_text_stays_text_in_every_format():
    table = Table("t", "", "", ["text", "number"], [[HOSTILE, -1.5], ["-2+3", "-0.30 [-0.50, -0.10]"]])
    assert list(csv.reader(io.StringIO(as_csv(table))))[1:] == [
        ["'" + HOSTILE, "-1.50"],
        ["'-2+3", "-0.30 [-0.50, -0.10]"],
    ]
    assert r"\<script\>" in as_markdown(table) and r"x \| 猫" in as_markdown(table)
    assert r"\textbackslash{}input\{a\} \$(touch" in as_latex(table)
