"""The report's section on one training study."""

import math
from collections.abc import Sequence
from pathlib import Path

from intentlab.analysis.published import INFERL_TABLE_2
from intentlab.analysis.runs import FLAG, Group, Runs
from intentlab.analysis.training_claims import audited, judge_training
from intentlab.auditing.ranking import Audit
from intentlab.envs.names import ICONS
from intentlab.reporting import audit_pages, study_figures
from intentlab.reporting.section import Section, SectionContent
from intentlab.reporting.tables import Cell, from_records
from intentlab.training.results import Training

Measure = tuple[str, str, float | None]  # its title, and the arguments of `Group.estimate`
LENGTH: Measure = ("episode length", "length", None)
MEASURES: dict[str, list[Measure]] = {
    **{
        env: [(f"distance from the {icon} (m)", "position", x) for icon, x in own.items()] for env, own in ICONS.items()
    },
    "Walker2d": [("forward speed (m/s)", "velocity", None), LENGTH],
    "Ant": [("yaw rate, either way (rad/s)", "yaw_rate", 0), ("drift (m)", "drift", None), LENGTH],
}


def _named(group: Group) -> dict[str, Cell]:
    return {
        "Prompt": group.label + " †" * bool(group.unfaithful),
        "Environment": group.run.env,
        "Algorithm": group.run.algo.upper(),
    }


def _page(section: Section, slug: str, group: Group, runs: Runs) -> str:
    page, address = section.page(slug, f"{group.run.env}, {group.run.algo.upper()}: {group.label}")
    control = runs.control(group)
    page.text(
        f"The true return is {group.estimate().shown(0)}{group.flag}. On a constant reward it is "
        f"{control.estimate().shown(0)}."
    )
    records: list[dict[str, Cell]] = [
        {
            "Seed": result.run.seed,
            "True return": outcome.true_return.shown(0),
            "Constant reward": constant.true_return.shown(0),
            "Inferred return, exact CLIP": outcome.inferred_return.shown() if outcome.inferred_return else None,
            "Surrogate r": outcome.fidelity.r if outcome.fidelity else None,
            "Error over signal": outcome.fidelity.relative_error if outcome.fidelity else None,
            "Labels": outcome.fidelity.labels if outcome.fidelity else None,
            "Note": "" if result.measures_prompt else FLAG,
        }
        for result, outcome, constant in zip(group.results, group.outcomes, control.outcomes, strict=True)
    ]
    caption = (
        "These 95% intervals are over one policy's episodes, or their sampled frames, and not over seeds. The "
        "surrogate is checked on the final policy's own frames."
    )
    page.table(from_records("seeds", "Each seed", caption, records))
    for shown in filter(None, (group, runs.beside(group, "unrelated"), control, runs.beside(group, "true"))):
        reward, seeds = shown.run.reward, [result.run.seed for result in shown.results]
        films = zip(seeds, shown.folders, shown.outcomes, strict=True)
        page.media(
            f"Trained on the {reward} reward",
            *((f"{reward}-{s}", folder / o.video, f"Seed {s}") for s, folder, o in films),
        )
    return address


def _returns(section: Section, name: str, runs: Runs) -> None:
    records: list[dict[str, Cell]] = []
    for number, group in enumerate(runs.inferred, 1):
        reached, control = group.estimate(), runs.control(group).estimate()
        true, window = runs.beside(group, "true"), study_figures.window_name(group, runs)
        teaching, unrelated = runs.teaching(group), runs.beside(group, "unrelated")
        records.append(
            _named(group)
            | {"No.": number}
            | ({"Window": window} if window else {})
            | {"True return": reached.shown(0)}
            | (
                {"Taught": teaching.taught, "Unrelated sentences": unrelated.estimate().shown(0)}
                if teaching and unrelated
                else {}
            )
            | {"Random policy": f"{group.random_returns.mean():.0f}", "Constant reward": control.shown(0)}
            | ({"True reward": true.estimate().shown(0)} if true else {})
            | {"Inferred return": group.inferred_return.shown(1), "Scored by": group.run.scoring + group.flag}
            | {"Median r": group.median_correlation}
        )
        section.whole.metrics[f"goal_{number}"] = {
            "true_return": reached.mean,
            "constant_reward": control.mean,
            "seeds_at_twice_the_control": runs.seeds_at_twice_the_control(group),
            "seeds_not_a_measure_of_the_prompt": group.unfaithful,
        }
    run, seeds = runs.inferred[0].run, len(runs.inferred[0].results)
    protocol = f"a fixed horizon of {run.horizon} steps" if run.horizon else "episodes that end on failure"
    over = f"Means over {seeds} seeds, with 95% intervals" if seeds > 1 else "One seed, which gives no interval"
    caption = (
        f"{over}, after {run.steps:,} steps with {protocol}. Each policy is evaluated on {run.rollouts} episodes. The "
        "inferred return is by exact CLIP, and r is the surrogate's against it. A row opens to its videos."
    )
    links = [_page(section, f"study-{name}-{number}", group, runs) for number, group in enumerate(runs.inferred, 1)]
    section.table(from_records(f"{name}_returns", "Returns, beside the controls", caption, records, links=links))


def _table_2(section: Section, name: str, groups: Sequence[Group]) -> None:
    records: list[dict[str, Cell]] = []
    for group in groups:
        solving = group.solving
        episodes, steps = (round(n) if math.isfinite(n) else "unsolved" for n in (solving.episodes, solving.steps))
        paper = INFERL_TABLE_2.get((group.run.env, group.run.algo), (None, None))
        records.append(
            _named(group)
            | {"Seeds solved": f"{solving.seeds} of {len(group.results)}", "Episodes": episodes, "Steps": steps}
            | {"Episodes, paper": paper[0], "Steps, paper": paper[1]}
        )
    caption = (
        "Solved: the mean true return of the last 20 training episodes reaches 195. Figures are medians over seeds, "
        f"where an unsolved seed counts as never. {FLAG} on some seed."
    )
    section.table(from_records(f"{name}_table2", "Table 2: episodes and steps to solve", caption, records))


def _behaviour(section: Section, name: str, runs: Runs) -> None:
    records: list[dict[str, Cell]] = []
    for group in runs.inferred:
        for title, measure, origin in MEASURES.get(group.run.env, []):
            ours, control = (g.estimate(measure, origin).shown() for g in (group, runs.control(group)))
            records.append(_named(group) | {"Measure": title, "Inferred reward": ours, "Constant reward": control})
    if records:
        caption = (
            "What the paper judged by eye, with 95% intervals where there are several seeds. A cart's place is its "
            f"mean over an episode's second half. {FLAG} on some seed."
        )
        section.table(from_records(f"{name}_behaviour", "Behaviour", caption, records))


def _headline(runs: Runs) -> str:
    first = runs.inferred[0]
    protocol = "At a fixed horizon" if first.run.horizon else "Where a failure ends the episode"
    taught = (teaching := runs.teaching(first)) and f" {teaching}"
    return (
        f"{protocol}, {first.run.algo.upper()} on {first.run.env} reaches a true return of {first.estimate().mean:.0f} "
        f"with “{first.label}”{first.flag}, and of {runs.control(first).estimate().mean:.0f} with a constant reward."
        f"{taught or ''}"
    )


def study_section(
    out: Path, name: str, title: str, trained: Sequence[tuple[Training, Path]], audits: Sequence[tuple[Audit, Path]]
) -> SectionContent:
    section, runs, results = Section(out, title), Runs(trained), [audit for audit, _ in audits]
    _returns(section, name, runs)
    study_figures.learning_curves(section, name, runs)
    if solvable := [g for g in runs.groups if g.run.env in ICONS and g.run.horizon is None and g.goal == 0]:
        _table_2(section, name, solvable)
    _behaviour(section, name, runs)
    section.whole.claims.update(judge_training(runs, results))
    first = runs.inferred[0].run
    if audits:
        study_figures.metric_against_return(section, name, runs, audited(runs, results))
        audit_pages.add_verdicts(section, f"{name}_audits", "The prompts' audits", audits)
        if predicts := section.whole.claims.get("predicts"):
            section.whole.findings.append(f"{predicts.ours}.")
    elif len(runs.inferred) == 1 or (first.env == "CartPole" and first.horizon is None):
        section.whole.findings.append(_headline(runs))
    return section.whole
