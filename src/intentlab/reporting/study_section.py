"""The report's section on one training study."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from intentlab.analysis.intervals import mean_interval
from intentlab.envs.names import ICONS
from intentlab.reporting import audit_pages, study_claims, study_figures
from intentlab.reporting.section import Section
from intentlab.reporting.study_data import FLAG, Group, Runs
from intentlab.reporting.tables import Cell, from_records, with_interval

PUBLISHED_TABLE_2 = {
    ("CartPole-FireWater", "ppo"): (300, 14_000),
    ("CartPole-FireWater", "dqn"): (2800, 42_000),
    ("CartPole-MultiCue", "ppo"): (360, 25_000),
    ("CartPole-MultiCue", "dqn"): (3100, 60_000),
}


def _named(group: Group) -> dict[str, Cell]:
    return {
        "Prompt": group.label + " †" * bool(group.unfaithful),
        "Environment": group.run["env"],
        "Algorithm": group.run["algo"].upper(),
    }


def _page(section: Section, slug: str, group: Group, runs: Runs) -> str:
    page, address = section.page(slug, f"{group.run['env']}, {group.run['algo'].upper()}: {group.label}")
    page.text(
        f"The true return is {group.shown()}{group.flag}. On a constant reward it is {runs.control(group).shown()}."
    )
    records: list[dict[str, Cell]] = []
    for result, outcome, control in zip(group.results, group.outcomes, runs.control(group).outcomes, strict=True):
        fidelity = outcome["fidelity"] or {}
        records.append(
            {
                "Seed": result["run"]["seed"],
                "True return": with_interval(**outcome["true_return"], digits=0),
                "Constant reward": with_interval(**control["true_return"], digits=0),
                "Inferred return, exact CLIP": with_interval(**outcome["inferred_return"]),
                "Surrogate r": fidelity.get("r"),
                "Error over signal": fidelity.get("relative_error"),
                "Labels": fidelity.get("labels"),
                "Note": "" if result["measures_prompt"] else FLAG,
            }
        )
    caption = (
        "Intervals are over rollouts, or over sampled frames. The surrogate is checked on the final policy's "
        "own frames."
    )
    page.table(from_records("seeds", "Each seed", caption, records))
    for shown in (group, runs.control(group), runs.beside(group, "true")):
        if shown:
            reward, seeds = shown.run["reward"], [result["run"]["seed"] for result in shown.results]
            films = zip(seeds, shown.folders, shown.outcomes, strict=True)
            page.media(
                f"Trained on the {reward} reward",
                *((f"{reward}-{s}", folder / o["video"], f"Seed {s}") for s, folder, o in films),
            )
    return address


def _returns(section: Section, name: str, runs: Runs) -> None:
    records: list[dict[str, Cell]] = []
    for number, group in enumerate(runs.inferred, 1):
        true, control = runs.beside(group, "true"), runs.control(group)
        correlations = [o["fidelity"]["r"] for o in group.outcomes if o["fidelity"] and o["fidelity"]["r"] is not None]
        inferred = mean_interval([outcome["inferred_return"]["mean"] for outcome in group.outcomes])
        records.append(
            _named(group)
            | {"No.": number}
            | ({"Window": group.window} if any(g.window != "k = 1" for g in runs.inferred) else {})
            | {"True return": group.shown(), "Constant reward": control.shown()}
            | ({"True reward": true.shown()} if true else {})
            | {
                "Inferred return": with_interval(**vars(inferred), digits=1),
                "Scored by": group.run["scoring"] + group.flag,
            }
            | {"Median r": float(np.median(correlations)) if correlations else None}
        )
        doubled = group.values("true_return").mean(axis=1) >= 2 * control.values("true_return").mean(axis=1)
        section.metrics[f"goal_{number}"] = {
            "true_return": group.estimate().mean,
            "constant_reward": control.estimate().mean,
            "seeds_at_twice_the_control": int(doubled.sum()),
            "seeds_not_a_measure_of_the_prompt": group.unfaithful,
        }
    first = runs.inferred[0]
    protocol = (
        f"a fixed horizon of {first.run['horizon']} steps" if first.run["horizon"] else "episodes that end on failure"
    )
    caption = (
        f"After {first.run['steps']:,} steps with {protocol}: seeds {len(first.results)}, rollouts of each "
        f"{first.run['rollouts']}, "
        "with 95% bootstrap intervals. The inferred return is by exact CLIP, and r is the surrogate's against "
        "it. A row opens to its videos."
    )
    links = [_page(section, f"study-{name}-{number}", group, runs) for number, group in enumerate(runs.inferred, 1)]
    section.table(
        from_records(f"{name}_returns", "Returns, beside the constant control", caption, records, links=links)
    )


def _table_2(section: Section, name: str, groups: Sequence[Group]) -> None:
    records: list[dict[str, Cell]] = []
    for group in groups:
        solved, *medians = group.solving()
        episodes, steps = (round(median) if np.isfinite(median) else "unsolved" for median in medians)
        paper = PUBLISHED_TABLE_2.get((group.run["env"], group.run["algo"]), (None, None))
        own: dict[str, Cell] = {
            "Seeds solved": f"{solved} of {len(group.results)}",
            "Episodes": episodes,
            "Steps": steps,
        }
        records.append(_named(group) | own | {"Episodes, paper": paper[0], "Steps, paper": paper[1]})
    caption = (
        "Solved: the mean true return of the last 20 training episodes reaches 195. Figures are medians over seeds, "
        f"where an unsolved seed counts as never. {FLAG} on some seed."
    )
    section.table(from_records(f"{name}_table2", "Table 2: episodes and steps to solve", caption, records))


def _behaviour(section: Section, name: str, runs: Runs) -> None:
    records: list[dict[str, Cell]] = []
    for group in runs.inferred:
        icons = ICONS.get(group.run["env"], {})
        measures: list[tuple[str, str, float | None]] = [
            (f"distance from the {icon} (m)", "position", x) for icon, x in icons.items()
        ]
        if group.run["env"] == "Walker2d":
            measures = [("forward speed (m/s)", "velocity", None), ("episode length", "length", None)]
        elif group.run["env"] == "Ant":
            measures = [
                ("yaw rate, either way (rad/s)", "yaw_rate", 0),
                ("drift (m)", "drift", None),
                ("episode length", "length", None),
            ]
        for title, measure, origin in measures:
            ours, control = (g.shown(measure, 2, origin) for g in (group, runs.control(group)))
            records.append(_named(group) | {"Measure": title, "Inferred reward": ours, "Constant reward": control})
    if records:
        caption = (
            f"What the paper judged by eye. A cart's place is its mean over an episode's second half. {FLAG} on "
            "some seed."
        )
        section.table(from_records(f"{name}_behaviour", "Behaviour", caption, records))


def build(out: Path, name: str, title: str, runs: Runs, audits: list[tuple[dict[str, Any], Path]]) -> Section:
    section = Section(out, title)
    _returns(section, name, runs)
    study_figures.learning_curves(section, name, runs)
    if solvable := [g for g in runs.groups if g.run["env"] in ICONS and g.run["horizon"] is None and g.goal == 0]:
        _table_2(section, name, solvable)
    _behaviour(section, name, runs)
    study_claims.judge(section, runs)
    if audits:
        audited = {(audit["subject"], prompt["label"]): prompt for audit, _ in audits for prompt in audit["prompts"]}
        points = [(g, audited[key]) for g in runs.inferred if (key := (g.run["env"], g.label)) in audited]
        study_figures.metric_against_return(section, name, points)
        study_claims.predicts(section, points)
        audit_pages.add_verdicts(section, f"{name}_audits", "The prompts' audits", audits)
    elif len(runs.inferred) == 1 or (
        runs.inferred[0].run["env"] == "CartPole" and runs.inferred[0].run["horizon"] is None
    ):
        first = runs.inferred[0]
        protocol = "At a fixed horizon" if first.run["horizon"] else "Where a failure ends the episode"
        section.findings.append(
            f"{protocol}, {first.run['algo'].upper()} on {first.run['env']} reaches a true return of "
            f"{first.estimate().mean:.0f} "
            f"with “{first.label}”{first.flag}, and of {runs.control(first).estimate().mean:.0f} with a "
            "constant reward."
        )
    return section
