"""The MuJoCo models of dm_control's Control Suite on which the built-in bodies stand. They ship with intentlab."""

from pathlib import Path

from intentlab.errors import unknown

FOLDER = Path(__file__).with_name("suite_data")


def model_path(domain: str) -> str:
    """The path of the XML file of a Control Suite domain, such as `walker`."""
    if domain not in (shipped := sorted(path.stem for path in FOLDER.glob("*.xml"))):
        raise unknown("Control Suite model", domain, shipped)
    return str(FOLDER / f"{domain}.xml")
