"""One run of Snakemake on a study. Nothing here changes a result or waits for a lock, unless jobs are about to run."""

import atexit
import gc
import os
import sys
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from snakemake.io import report, strip_wildcard_constraints

from intentlab.errors import suggestion
from intentlab.provenance.layout import REPORT
from intentlab.workflow import packs, upkeep
from intentlab.workflow.forking import ForkServer
from intentlab.workflow.job import FORCED
from intentlab.workflow.keys import Step
from intentlab.workflow.progress import show_progress
from intentlab.workflow.stages import is_versioned, keep_stages_current
from intentlab.workflow.study import SHARED_PART, Study, stop


class Build:
    def __init__(self, study: Study) -> None:
        self._study, self._workflow, self._layout = study, study.workflow, study.layout
        self._checked: set[str] = set()
        self._lock: FileLock | None = None
        self._asked_report: Path | None = None

    def complete_rules(self, environment: str) -> None:
        """Give each rule that has a step its log, its environment, and a check of its results."""
        self._study.watched.close()
        gc.freeze()  # or the collector walks all that was imported, again and again for the whole build
        if self._workflow.is_main_process:
            packs.unpack(self._layout, replace=False)
        self._workflow.is_rule = self._is_rule
        for rule, step in self._study.keyed_rules:
            name = str(self._layout.maker(strip_wildcard_constraints(rule.output[0]))).replace(f"/{step.key}", "")
            rule.input_modifier = rule.log_modifier = rule.output_modifier  # which only their directives would set
            rule.set_log(*[] if rule.log else [f"logs/{self._layout.preset}/{name}.log"])
            rule.conda_env = rule.conda_env or environment
            rule.set_input(partial(self._check_results, step))

    def _is_rule(self, word: str) -> bool:
        """Snakemake asks this of each target. A word that it could not build is most likely a part that is left out."""
        rules, asked = {rule.name: rule for rule in self._workflow.rules}, self._workflow.dag_settings
        if asked and word in asked.targets and word.isidentifier() and not Path(word).exists():
            is_target = word in rules and not rules[word].has_wildcards()
            if not (is_target or any(rule.is_producer(word) for rule in rules.values())):
                advice = suggestion(word, map(self._study.target_of, self._study.sections))
                stop(f"params.yaml asks for no part {word!r} in the preset {self._layout.preset}; {advice}")
        return word in rules

    def whole_report(self, wildcards: Any) -> list[str]:
        """The input of `all`. With `--config part=NAME`, as DVC's stages give it, it is just that part."""
        if part := self._workflow.config.get("part"):
            return list(self._study.parts.get(part, {}).values())
        return self._report(self._study.parts)

    def report_so_far(self, wildcards: Any) -> list[str]:
        """The input of a part's target: a report on the parts that were asked for, and on those that are built."""
        self._take_turn()
        study, targets = self._study, set(self._workflow.dag_settings.targets)
        return self._report(
            [*(part for part in study.parts if {"all", study.target_of(part)} & targets), *study.built()]
        )

    def _report(self, parts: Collection[str]) -> list[str]:
        paths = [str(record := self._layout.record(self._study.report_on(parts)))]
        self._check_results(self._study.step_of(REPORT), None)
        self._asked_report = record
        if self._workflow.execution_settings is None:  # as for `snakemake --report`, which shows these
            shown = (*self._layout.report.glob("tables/*.csv"), *self._layout.report.glob("figures/*.png"))
            paths += [report(str(path), category=path.parent.name) for path in shown]
        return paths

    def _check_results(self, step: Step, wildcards: Any) -> list[str]:
        """An input function with no files. It has Snakemake redo what is damaged or forced, up to `step`."""
        sections = [last for part in self._study.parts.values() for last in part] * (step.rule == REPORT)
        rules = step.ancestors.union(*(last.ancestors for last in sections)) - self._checked
        if rules and self._workflow.is_main_process and self._workflow.dag_settings:
            self._checked |= rules
            self._take_turn()
            for name, paths in upkeep.outputs_to_redo(self._study, rules, self._forced()).items():
                if self._is_real():
                    upkeep.withdraw(name, paths, self._layout)
                else:
                    self._workflow.dag.forcefiles.update(map(str, paths))
        return []

    def _forced(self) -> list[str]:
        asked = self._workflow.dag_settings
        return [step.rule for rule, step in self._study.keyed_rules if asked.forceall or rule.name in asked.forcerun]

    def _is_real(self) -> bool:
        return self._workflow.is_main_process and bool(self._workflow.execution_settings) and not self._workflow.dryrun

    def _take_turn(self) -> None:
        if self._is_real() and not self._lock:
            self._lock = upkeep.wait_for_other_runs(self._layout)
            packs.unpack(self._layout, replace=True)
            atexit.register(self._close)

    def _close(self) -> None:
        """End a run. Unlike `finish`, this also follows one that failed or had nothing to do."""
        try:
            if is_versioned(self._layout.preset):
                packs.pack(self._study)
        except OSError as error:
            stop(error)
        if self._asked_report and self._asked_report.exists():
            print(f"The report is {self._layout.report / 'index.html'}", file=sys.stderr)

    def start(self) -> None:
        os.environ[FORCED] = " ".join(self._forced())
        if not self._workflow.output_settings.verbose:
            show_progress()
        if self._workflow.local_exec:
            # With a limit, each job leaves a timer that has all waiting jobs weighed again every second, to the end.
            self._workflow.scheduler.job_rate_limiter = None
        if sys.platform == "linux":  # elsewhere, the system's libraries do not survive a fork
            server = ForkServer()
            for rule, step in self._study.keyed_rules:
                if rule.script:
                    rule.run_func = server.in_place_of(rule, step.function)

    def finish(self) -> None:
        """Move the results that the settings no longer ask for to the store."""
        study, built = self._study, self._study.built()
        self._take_turn()
        wanted = [study.report_on(built), *(job for part in built for job in study.jobs_of(part))]
        unfinished = {*study.parts, *(step.part for step in study.steps)} - {REPORT, *set(built) - {SHARED_PART}}
        upkeep.prune(self._layout, {step.key for step in study.steps}, wanted, unfinished)
        keep_stages_current(study)
