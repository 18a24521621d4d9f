"""A study as its Snakefile sees it: the settings of one preset, its keyed steps, and the parts of its report."""

import atexit
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any, ClassVar

from filelock import FileLock, Timeout
from snakemake.io import ancient, report

from intentlab import cache, devices
from intentlab.errors import InputError
from intentlab.files import plain
from intentlab.provenance.layout import REPORT, Layout
from intentlab.settings.params import load_params
from intentlab.workflow import machine, upkeep
from intentlab.workflow.checks import check_params
from intentlab.workflow.job import FORCED
from intentlab.workflow.keys import Items, Step

PARAMS, SHARED_PART = Path("params.yaml"), "agent"


@contextmanager
def one_message() -> Iterator[None]:
    """End the process on bad input. Snakemake would wrap the exception in a traceback."""
    try:
        yield
    except InputError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(2)


def ancient_copy(path: Any) -> Any:
    """`ancient`, which would otherwise flag the very object that `rules.NAME.output` holds, and so break `expand`."""
    return ancient(path if callable(path) or getattr(path, "flags", None) else str(path))


def _setting(value: Any, name: str) -> Any:
    try:
        return None if value is None else value[name] if isinstance(value, dict) else getattr(value, name)
    except (KeyError, AttributeError):
        raise InputError(f"a rule reads the setting {name!r}, which params.yaml lacks") from None


class Study:
    """Nothing here changes a file or waits for a lock, until Snakemake is about to run jobs."""

    last_parsed: ClassVar["Study"]

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        Study.last_parsed, self._workflow, self._only_part = self, workflow, config.get("part")
        with one_message():
            if others := sorted(set(config) - {"preset", "part"}):
                raise InputError(
                    f"--config takes only 'preset', not {others[0]!r}: DVC would record the results under the wrong "
                    "parameters. Edit params.yaml, or use `dvc exp run -S KEY=VALUE`."
                )
            self.layout = Layout(str(config.get("preset", "default")))
            self.params = load_params(PARAMS, self.layout.preset)
            check_params(self.params)
        self.steps: list[Step] = []
        self.parts: dict[str, dict[Step, str]] = {}  # the last steps of each part that is asked for, with their files
        self.reports = Items[tuple[str, ...]](
            "parts",
            name="+".join,
            reads=self._section_paths,
            shown=lambda parts: {p: p in parts for p in self.sections},
        )
        self._lock = FileLock(self.layout.scratch("run.lock"))
        self._budget()

    def _budget(self) -> None:
        """On this machine, jobs share its memory and its GPUs, unless the user has given `--resources`."""
        workflow, device = self._workflow, self.params.device
        local = workflow.is_main_process and workflow.resource_settings.nodes is None
        cards = devices.gpu_count() if local and device != "cpu" else 0
        self.gpu = int(device == "cuda" or cards > 0 or (device == "auto" and os.environ.get("INTENTLAB_GPU") == "1"))
        self._shared = {"plugins": list(self.params.plugins), "device": device, "gpus": cards}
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
        (step,) = (step for step in self.steps if step.rule == REPORT)
        return f"{step.name}/{self.reports.slug(tuple(part for part in self.sections if part in parts))}"

    def target_of(self, part: str) -> str:
        """A part is asked for by its name, unless a rule has that name."""
        return f"{part}_study" if part in {step.rule for step in self.steps} - {"monotonicity"} else part

    def whole_report(self, wildcards: Any) -> list[str]:
        """The input of `all`. With `--config part=NAME`, as DVC's stages give it, it is just that part."""
        if self._only_part:
            return self.checked(list(self.parts.get(self._only_part, {}).values()))(wildcards)
        return self._report(list(self.parts))

    def report_so_far(self, wildcards: Any) -> list[str]:
        """The input of a part's target: a report on the parts that were asked for, and on those that are built."""
        self._wait_for_other_runs()
        targets = set(self._workflow.dag_settings.targets)
        return self._report([*(part for part in self.parts if {"all", self.target_of(part)} & targets), *self.built()])

    def _report(self, parts: Collection[str]) -> list[str]:
        self._check_results({SHARED_PART, REPORT, *parts})
        paths = [str(record := self.layout.record(self.report_on(parts)))]
        if self._is_real_run():
            atexit.unregister(self._say_where)
            atexit.register(self._say_where, record)
        elif self._workflow.execution_settings is None:  # as for `snakemake --report`, which shows these
            shown = (*self.layout.report.glob("tables/*.csv"), *self.layout.report.glob("figures/*.png"))
            paths += [report(str(path), category=path.parent.name) for path in shown]
        return paths

    def checked(self, paths: Sequence[str]) -> Callable[[Any], list[str]]:
        """The input function of a target that is not a report."""

        def inputs(wildcards: Any) -> list[str]:
            self._check_results({str(self.layout.maker(path)).partition("/")[0] for path in paths})
            return list(paths)

        return inputs

    def _check_results(self, parts: Collection[str]) -> None:
        """Have Snakemake redo the jobs of `parts` that are damaged or forced, and all that rest on them."""
        self._wait_for_other_runs()
        outputs = {upkeep.rule_of(name): list(map(str, rule.output)) for rule, name in self._keyed_rules()}
        for name, paths in upkeep.outputs_to_redo(self.layout, parts, outputs, self._forced()).items():
            if self._is_real_run():
                upkeep.withdraw(name, paths, self.layout)
            else:
                self._workflow.dag.forcefiles.update(map(str, paths))

    def _keyed_rules(self) -> list[tuple[Any, str]]:
        """Snakemake's rules that have steps, each with the pattern of its jobs' names."""
        return [
            (rule, name) for rule in self._workflow.rules if rule.output and (name := self.layout.maker(rule.output[0]))
        ]

    def _forced(self) -> list[str]:
        asked = self._workflow.dag_settings
        return [
            upkeep.rule_of(name) for rule, name in self._keyed_rules() if asked.forceall or rule.name in asked.forcerun
        ]

    def _is_real_run(self) -> bool:
        workflow = self._workflow
        return workflow.is_main_process and workflow.execution_settings is not None and not workflow.dryrun

    def _wait_for_other_runs(self) -> None:
        """Snakemake's own lock outlives `kill -9`. This one is the kernel's, and ends with the process."""
        if not self._is_real_run():
            return
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            print("Another run of this preset is under way. Waiting for it to end.", file=sys.stderr)
            self._lock.acquire()

    def _say_where(self, record: Path) -> None:
        if record.exists():
            print(f"The report is {self.layout.report / 'index.html'}", file=sys.stderr)

    def start(self) -> None:
        """For `onstart`."""
        from intentlab.workflow.progress import show_progress

        self._wait_for_other_runs()
        os.environ[FORCED] = " ".join(self._forced())
        if not self._workflow.output_settings.verbose:
            show_progress()

    def finish(self) -> None:
        """For `onsuccess`. Results that the settings no longer ask for move to the store."""
        built = self.built()
        wanted = [self.report_on(built), *(job for part in built for job in self.jobs_of(part))]
        unfinished = {*self.parts, *(step.part for step in self.steps)} - {REPORT, *set(built) - {SHARED_PART}}
        for folder in ("tables", "figures") if self.layout.report.exists() else ():  # DVC's stage names both
            (self.layout.report / folder).mkdir(exist_ok=True)
        upkeep.prune(self.layout, {step.key for step in self.steps}, wanted, unfinished)
