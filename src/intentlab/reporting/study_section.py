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
from intentlab.reporting.section import Page, Section, SectionContent
from intentlab.reporting.study_figures import training_seeds
from intentlab.reporting.tables import Cell, from_records
from intentlab.reporting.wording import algorithm_name, capitalised, counted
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
REWARDS = {
    "inferred": "the prompt",
    "unrelated": "unrelated sentences",
    "constant": "a constant reward",
    "true": "the true reward",
}
SURROGATE_HEADINGS = {
    "Surrogate r": "Surrogate's correlation with exact CLIP",
    "Median r": "Surrogate's correlation with exact CLIP",
    "Error over signal": "Its error, over the score's spread",
    "Labels": "Frames that it was fitted to",
}


def _named(group: Group) -> dict[str, Cell]:
    return {
        "Prompt": group.label + " †" * bool(group.unfaithful),
        "Environment": group.run.env,
        "Algorithm": algorithm_name(group.run.algo),
    }


def _lead(page: Page, group: Group, runs: Runs) -> None:
    """Open a run's page with its result, and with whatever says that the result is not the prompt's doing."""
    page.outcome(
        "After training",
        "†" * bool(group.unfaithful),
        f"On training {training_seeds(group)}, the true return is {group.estimate().shown(0)}{group.flag}. On a "
        f"constant reward it is {runs.control(group).estimate().shown(0)}.",
    )
    if teaching := runs.teaching(group):
        page.outcome("Did the prompt teach anything?", teaching.taught, f"{capitalised(teaching.reason)}.")


def _videos(section: Section, page: Page, address: str, group: Group, runs: Runs) -> None:
    for shown in filter(
        None, (group, runs.beside(group, "unrelated"), runs.control(group), runs.beside(group, "true"))
    ):
        reward, seeds = shown.run.reward, [result.run.seed for result in shown.results]
        films = zip(seeds, shown.folders, shown.outcomes, strict=True)
        videos = page.media(
            f"Trained on {REWARDS[reward]}",
            *((f"{reward}-{s}", folder / o.video, f"Training seed {s}") for s, folder, o in films),
        )
        section.offer(address, videos, f"The policy of seed {seeds[0]}, trained on “{group.label}”{group.flag}.")


def _page(section: Section, slug: str, group: Group, runs: Runs) -> str:
    page, address = section.page(slug, f"{group.run.env}, {algorithm_name(group.run.algo)}: {group.label}")
    control = runs.control(group)
    _lead(page, group, runs)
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
    page.table(from_records("seeds", "Each training seed", caption, records, headings=SURROGATE_HEADINGS))
    _videos(section, page, address, group, runs)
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
            | ({"Taught": teaching.taught} if teaching else {})
            | ({"Window": window} if window else {})
            | {"True return": reached.shown(0)}
            | ({"Unrelated sentences": unrelated.estimate().shown(0)} if teaching and unrelated else {})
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
    run, seeds = runs.inferred[0].run, training_seeds(runs.inferred[0])
    protocol = f"a fixed horizon of {run.horizon} steps" if run.horizon else "episodes that end on failure"
    several = len(runs.inferred[0].results) > 1
    over = (
        f"Means over training {seeds}, with 95% intervals" if several else f"Training {seeds} alone, with no interval"
    )
    caption = (
        f"{over}, after {run.steps:,} steps with {protocol}. Each policy is evaluated on "
        f"{counted(run.rollouts, 'episode')}. The columns of the controls give their true returns. A row opens to its "
        "videos."
    )
    if any(group.run.algo == "dqn" for group in runs.groups):
        caption += " A DQN policy is the best of several from along its run, by the reward that it was trained on."
    title = "Returns, beside the controls"
    links = [_page(section, f"study-{name}-{number}", group, runs) for number, group in enumerate(runs.inferred, 1)]
    section.table(from_records(f"{name}_returns", title, caption, records, 2, links, SURROGATE_HEADINGS, ["Taught"]))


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
        "Solved: the mean true return of the last 20 training episodes reaches 195. Figures are medians over "
        f"training {training_seeds(groups[0])}, where an unsolved seed counts as never."
    )
    section.table(from_records(f"{name}_table2", "Time to solve, beside the paper's Table 2", caption, records))


def _behaviour(section: Section, name: str, runs: Runs) -> None:
    records: list[dict[str, Cell]] = []
    for group in runs.inferred:
        for title, measure, origin in MEASURES.get(group.run.env, []):
            ours, control = (g.estimate(measure, origin).shown() for g in (group, runs.control(group)))
            records.append(_named(group) | {"Measure": title, "Inferred reward": ours, "Constant reward": control})
    if records:
        caption = (
            f"What the paper judged by eye, measured over training {training_seeds(runs.inferred[0])}. Several seeds "
            "give a 95% interval. A cart's place is its mean over an episode's second half."
        )
        section.table(from_records(f"{name}_behaviour", "Behaviour", caption, records))


def _headline(runs: Runs) -> str:
    first = runs.inferred[0]
    protocol = "At a fixed horizon" if first.run.horizon else "Where a failure ends the episode"
    ours, control = first.estimate().mean, runs.control(first).estimate().mean
    taught = (teaching := runs.teaching(first)) and f" {teaching}"
    return (
        f"{protocol}, {algorithm_name(first.run.algo)} on {first.run.env} reaches a true return of {ours:.0f} "
        f"with “{first.label}”{first.flag}, and of {control:.0f} with a constant reward, on training "
        f"{training_seeds(first)}.{taught or ''}"
    )


def study_section(
    out: Path, name: str, title: str, trained: Sequence[tuple[Training, Path]], audits: Sequence[tuple[Audit, Path]]
) -> SectionContent:
    section, runs, results = Section(out, title), Runs(trained), [audit for audit, _ in audits]
    section.text(
        "Policies are trained on the reward that an image-text model gives for a prompt, and are then scored by the "
        "true return. A prompt has taught something only as far as it beats the controls, such as a constant reward."
    )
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
