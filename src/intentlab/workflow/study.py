"""A study as its Snakefile sees it: the settings of one preset, its keyed steps, and the parts of its report."""

import os
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

from snakemake.exceptions import InputFunctionException
from snakemake.io import ancient

from intentlab import cache, devices
from intentlab.errors import InputError
from intentlab.files import plain
from intentlab.provenance.layout import REPORT, Layout
from intentlab.provenance.records import Record
from intentlab.settings.params import load_params
from intentlab.workflow import machine
from intentlab.workflow.checks import check_params
from intentlab.workflow.keys import Items, Step
from intentlab.workflow.watch import Watched

PARAMS, SHARED_PART = Path("params.yaml"), "agent"


def stop(message: object) -> None:
    """End the process on bad input. Snakemake would wrap an exception in a traceback."""
    print(f"error: {message}", file=sys.stderr, flush=True)
    os._exit(2)


@contextmanager
def one_message() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        stop(error)


def ancient_copy(path: Any) -> Any:
    """`ancient`, which would otherwise flag the very object that `rules.NAME.output` holds, and so break `expand`."""
    return ancient(path if callable(path) or getattr(path, "flags", None) else str(path))


def _setting(value: Any, name: str) -> Any:
    try:
        return None if value is None else value[name] if isinstance(value, dict) else getattr(value, name)
    except (KeyError, AttributeError):
        raise InputError(f"a rule reads the setting {name!r}, which params.yaml lacks") from None


class Study:
    last_parsed: ClassVar["Study"]

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        Study.last_parsed, self.workflow, self.watched = self, workflow, Watched()
        with one_message():
            if others := sorted(set(config) - {"preset", "part"}):
                raise InputError(
                    f"--config takes only 'preset', not {others[0]!r}: DVC would record the results under the wrong "
                    "parameters. Edit params.yaml, or use `dvc exp run -S KEY=VALUE`."
                )
            self.layout = Layout(str(config.get("preset", "default")))
            self.params = load_params(PARAMS, self.layout.preset)
            self.watched.also_beside(self.params.plugins)
            check_params(self.params)
        self.steps: list[Step] = []
        self.parts: dict[str, dict[Step, str]] = {}  # the last steps of each part that is asked for, with their files
        self.reports = Items[tuple[str, ...]](
            "parts",
            name="+".join,
            reads=self._section_paths,
            shown=lambda parts: {p: p in parts for p in self.sections},
        )
        self._budget()

    def _budget(self) -> None:
        """On this machine, jobs share its memory and its GPUs, unless the user has given `--resources`."""
        workflow, device = self.workflow, self.params.device
        local = workflow.is_main_process and workflow.resource_settings.nodes is None
        cards = devices.gpu_count() if local and device != "cpu" else 0
        self.gpu = int(device == "cuda" or cards > 0 or (device == "auto" and os.environ.get("INTENTLAB_GPU") == "1"))
        self._shared = {
            "plugins": list(self.params.plugins),
            "device": device,
            "gpus": cards,
            "watched": self.watched.stamps,
        }
        for name, amount in (("mem_mb", machine.memory_mb()), ("gpu", cards)) if local else ():
            if amount and name not in workflow.global_resources:
                workflow.register_resource(name, amount)

    def step(
        self,
        function: str,
        part: str = "extra",
        *,
        params: Sequence[str] = (),
        after: Sequence[Step] = (),
        files: Sequence[str] = (),
        hashes: Mapping[str, str] | None = None,
        gathers: Sequence[Items] = (),
        **items: Items,
    ) -> Step:
        """Key a rule's `function`: a name in `intentlab.steps`, or FILE.py:NAME.

        `params` are the sections of params.yaml that it takes, or dotted names within them. `after` are the steps
        that make its inputs, `files` the inputs that no rule makes, and `hashes` stand for whatever else it reads.
        It `gathers` the results of all of some items, and each job takes one of each of `items`.
        """
        with one_message():
            values = {name: plain(reduce(_setting, name.split("."), self.params)) for name in params}
            if absent := [path for path in files if not Path(path).is_file()]:
                raise InputError(f"there is no file {absent[0]}")
            self.watched.add(files)
            assets = {path: cache.large_file_sha256(Path(path)) for path in files} | dict(hashes or {})
            self.steps.append(Step(function, part, self.layout, values, after, items, gathers, assets, self._shared))
        return self.steps[-1]

    def add_part(self, name: str, step: Step, section: str) -> None:
        self.parts[name] = {step: str(section)}

    def share(self, results: Mapping[Step, str]) -> None:
        """Make one more part of those `results` that the others use, so that just one stage of DVC's holds them."""
        used = {rule for last in self.parts.values() for step in last for rule in step.ancestors}
        if shared := {step: str(path) for step, path in results.items() if path and step.rule in used}:
            self.parts = {SHARED_PART: shared} | self.parts

    @property
    def sections(self) -> dict[str, str]:
        return {part: path for part, last in self.parts.items() if part != SHARED_PART for path in last.values()}

    def _section_paths(self, parts: Sequence[str]) -> dict[str, str]:
        """What a report on `parts` rests on. It names the parts that it lacks, so those count too."""
        return {
            part: str(self.layout.maker(path)) if part in parts else "absent" for part, path in self.sections.items()
        }

    def jobs_of(self, part: str) -> list[str]:
        return [str(self.layout.maker(path)) for path in self.parts[part].values()]

    def built(self) -> list[str]:
        """The parts whose last jobs have run with today's settings."""
        return [part for part in self.parts if all(self.layout.record(job).exists() for job in self.jobs_of(part))]

    def report_on(self, parts: Collection[str]) -> str:
        """The name of the job that reports on `parts`."""
        slug = self.reports.slug(tuple(part for part in self.sections if part in parts))
        return f"{self.step_of(REPORT).name}/{slug}"

    def target_of(self, part: str) -> str:
        """A part is asked for by its name, unless a rule has that name."""
        return f"{part}_study" if part in {step.rule for step in self.steps} - {"monotonicity"} else part

    def step_of(self, rule: str) -> Step:
        return next(step for step in self.steps if step.rule == rule)

    @cached_property
    def keyed_rules(self) -> list[tuple[Any, Step]]:
        """Snakemake's rules whose outputs lie under a step's key, each with that step."""
        made = (rule for rule in self.workflow.rules if rule.output)
        return [(rule, step) for rule in made for step in self.steps if f"/{step.rule}/{step.key}/" in rule.output[0]]

    def rewired(self, record: Record) -> bool:
        """Whether a rule of the user's now takes other files than the job did. Its key cannot show that."""
        own = (rule for rule, step in self.keyed_rules if step.rule == record.rule and ".py:" in step.function)
        try:
            taken = [rule.expand_input(record.wildcards)[0] for rule in own]
        except InputFunctionException:  # the rule no longer knows these wildcards, so nothing can ask for the job
            return False
        return any(list(map(str, paths)) != list(chain(*record.reads.values())) for paths in taken)
