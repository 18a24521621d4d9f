"""The manual's generated page, its links, and the list of commands."""

import re
import runpy
import subprocess
import sys

from conftest import ROOT

from intentlab.cli.commands import COMMANDS


def test_the_api_reference_is_current():
    page = runpy.run_path(str(ROOT / "scripts/api-reference"))["page"]()
    assert page == (ROOT / "docs/api.md").read_text(), "run scripts/api-reference"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_somewhere():
    broken = []
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_help_and_the_manual_list_every_command_and_the_help_loads_no_library():
    script = "import sys; sys.modules.update(pydantic=None, numpy=None); from intentlab.cli.main import main; main()"
    shown = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=True).stdout
    manual = (ROOT / "docs/commands.md").read_text()
    assert [name for name in COMMANDS if f"    {name} " not in shown or f"`{name}" not in manual] == []
