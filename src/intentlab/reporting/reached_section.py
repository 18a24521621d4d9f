"""The report's section on the InfeRL paper's behaviours: with found rewards, and with the paper's own prompts."""

from collections.abc import Sequence
from pathlib import Path

from intentlab.analysis.reached import episodes_reached, median_measure, seeds_reached
from intentlab.analysis.runs import FLAG, Group, Runs
from intentlab.envs.behaviours import BEHAVIOURS, Behaviour
from intentlab.reporting.section import Page, Section, SectionContent
from intentlab.reporting.tables import Cell, from_records
from intentlab.training.results import Training

CAPTION = (
    "“reached” counts the training seeds whose policy passed the test in most of its evaluation episodes. The columns "
    f"that start with “paper” are for the paper's own prompt and protocol. {FLAG}. A row opens to its videos."
)


def _seeds(page: Page, name: str, title: str, group: Group, behaviour: Behaviour) -> None:
    run = group.run
    ending = f"at a fixed horizon of {run.horizon} steps" if run.horizon else "in episodes that end on failure"
    records: list[dict[str, Cell]] = [
        {
            "Seed": result.run.seed,
            "Episodes that pass": f"{episodes_reached(outcome, behaviour)} of {len(outcome.rollouts)}",
            "Episodes that stay up": sum(episode.stayed_up for episode in outcome.rollouts),
            f"Median, {behaviour.unit}": median_measure(outcome, behaviour),
            "Note": "" if result.measures_prompt else FLAG,
        }
        for result, outcome in zip(group.results, group.outcomes, strict=True)
    ]
    caption = f"{run.algo.upper()} for {run.steps:,} steps {ending}, on: {group.label}"
    page.table(from_records(name, title, caption, records))
    films = zip(group.results, group.folders, group.outcomes, strict=True)
    page.media(title, *((f"{name}-{r.run.seed}", folder / o.video, f"Seed {r.run.seed}") for r, folder, o in films))


def reached_section(out: Path, trained: Sequence[tuple[Training, Path]], names: Sequence[str]) -> SectionContent:
    """`names` has the behaviour that each run was for. A behaviour's found reward comes first."""
    section, links = Section(out, "Reaching the InfeRL paper's behaviours"), []
    records: list[dict[str, Cell]] = []
    for name in dict.fromkeys(names):
        behaviour = BEHAVIOURS[name]
        ours, *papers = Runs([run for run, own in zip(trained, names, strict=True) if own == name]).groups
        page, address = section.page(f"reached-{name}", f"{name} in {ours.run.env}: {behaviour.test}")
        _seeds(page, "found", "With the found reward", ours, behaviour)
        record: dict[str, Cell] = {
            "behaviour": name,
            "reached": seeds_reached(ours, behaviour),
            "seeds": len(ours.results),
            "reward": ours.label + " †" * bool(ours.unfaithful),
            "test": behaviour.test,
        }
        section.whole.metrics[name] = {key: record[key] for key in ("reached", "seeds")}
        for paper in papers:
            _seeds(page, "paper", "With the paper's prompt and protocol", paper, behaviour)
            record |= {"paper_reached": seeds_reached(paper, behaviour), "paper_seeds": len(paper.results)}
            record |= {"paper_prompt": paper.label + " †" * bool(paper.unfaithful)}
        records.append(record)
        links.append(address)
    section.table(from_records("reached", "Behaviours reached", CAPTION, records, links=links))
    told = ", ".join(f"{one['behaviour']} on {one['reached']} of {one['seeds']}" for one in records)
    section.whole.findings.append(f"Rewards that were found among sentences reach, by training seeds: {told}.")
    return section.whole
