"""Where a preset's results and records lie."""

from dataclasses import dataclass
from pathlib import Path

REPORT = "report"  # the rule, and the part, whose result is the folder under reports/


def part_of(name: str) -> str:
    return name.split("/")[0]


def rule_of(name: str) -> str:
    return name.split("/")[1]


@dataclass(frozen=True)
class Layout:
    """A job is named PART/RULE/KEY, followed by its wildcards. That is the path of its result, and of its record."""

    preset: str
    root: Path = Path()

    @property
    def data(self) -> Path:
        return self.root / "data" / self.preset

    @property
    def report(self) -> Path:
        return self.root / "reports" / self.preset

    def result(self, name: str) -> Path:
        return self.report if name.startswith(f"{REPORT}/") else self.data / "results" / name

    def record(self, name: str) -> Path:
        return self.data / "records" / f"{name}.json"

    def scratch(self, name: str) -> Path:
        return self.data / "scratch" / name

    def pack(self, part: str) -> Path:
        """The copy of a part that DVC versions."""
        return self.data / "packs" / part

    def stored(self, rule: str, key: str) -> Path:
        """A spare copy that all presets and parts share, which outlives pruning."""
        return self.root / "data" / "store" / rule / key

    def maker(self, file: str | Path) -> str | None:
        """The name of the job that a file of the results, or a record, belongs to."""
        for folder, path in ((self.data / "results", Path(file).parent), (self.data / "records", Path(file))):
            if path.is_relative_to(folder):
                return path.relative_to(folder).as_posix().removesuffix(".json" * (folder.name == "records"))
        return None

    def recorded(self) -> list[str]:
        """The names of all jobs that have a record."""
        return [str(self.maker(path)) for path in sorted(self.data.glob("records/*/**/[!.]*.json"))]
