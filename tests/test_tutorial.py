import re

from conftest import ROOT, Study


def test_every_block_runs(tmp_path):
    user, blocks = (
        Study(tmp_path),
        re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL),
    )
    output = [user.run(*(("bash", "-ec") if kind == "sh" else ("python", "-c")), block) for kind, block in blocks]
    (edit,) = (text for text, (_, block) in zip(output, blocks, strict=True) if "--out unkneeling" in block)
    plain, contrast = (text for text, (_, block) in zip(output, blocks, strict=True) if "intentlab audit" in block)
    assert edit.startswith("edited:") and " informative" in contrast and " informative" not in plain
    assert "Traceback" not in "".join(output)
    assert all(
        (tmp_path / made).is_file()
        for made in ("unkneeling/video.mp4", "sitting/understood-0.jpg", "mystudy/Snakefile")
    )
