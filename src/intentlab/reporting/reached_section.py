"""The report's section on the InfeRL paper's behaviours: with found rewards, and with the paper's own prompts."""

from collections.abc import Sequence
from pathlib import Path

from intentlab.analysis.reached import episodes_reached, median_measure, seeds_reached
from intentlab.analysis.runs import FLAG, Group, Runs
from intentlab.envs.behaviours import BEHAVIOURS, BehaviourTest
from intentlab.reporting.section import MediaBlock, Page, Section, SectionContent
from intentlab.reporting.study_figures import training_seeds
from intentlab.reporting.tables import Cell, from_records
from intentlab.reporting.wording import algorithm_name, in_words, listed
from intentlab.training.results import Training

CAPTION = (
    "A training seed counts if its policy passed the test in most of its evaluation episodes. A row opens to its "
    "videos, and names its seeds. The paper's prompts keep the paper's encoder and protocol, and may have fewer steps, "
    "so the two counts do not compare the sentences alone."
)
HEADINGS = {
    "behaviour": "Behaviour",
    "reached": "Seeds that reach it",
    "seeds": "Seeds trained",
    "reward": "Found reward",
    "test": "Test",
    "paper_reached": "Seeds that reach it, with the paper's prompt",
    "paper_seeds": "Seeds trained, with the paper's prompt",
    "paper_prompt": "The paper's prompt",
}
FOUND, PAPERS = "With the found reward", "With the paper's prompt and protocol"


def _tally(group: Group, behaviour: BehaviourTest) -> str:
    return f"{seeds_reached(group, behaviour)} of {len(group.results)}"


def _lead(page: Page, subject: str, group: Group, behaviour: BehaviourTest) -> None:
    told = f"Training ran on {training_seeds(group)}, and {_tally(group, behaviour)} pass the test{group.flag}."
    page.outcome(subject, "†" * bool(group.unfaithful), told)


def _seeds(page: Page, name: str, title: str, group: Group, behaviour: BehaviourTest) -> MediaBlock:
    """Add a table of each seed's result, and return the seeds' videos, which follow it."""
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
    caption = f"{algorithm_name(run.algo)} for {run.steps:,} steps {ending}, on: {group.label}"
    page.table(from_records(name, title, caption, records))
    films = zip(group.results, group.folders, group.outcomes, strict=True)
    return page.media(
        "", *((f"{name}-{r.run.seed}", folder / o.video, f"Training seed {r.run.seed}") for r, folder, o in films)
    )


def reached_section(out: Path, trained: Sequence[tuple[Training, Path]], names: Sequence[str]) -> SectionContent:
    """Build the section. `names` has the behaviour that each run was for, and its found reward's runs come first."""
    section, links = Section(out, "Reaching the InfeRL paper's behaviours"), []
    section.text(
        "The InfeRL paper judges these behaviours by eye. Here each has a measured test. A found reward is a weighted "
        "sum of sentences' scores, of the kind that intentlab's command “find” chooses. Its weights may also have been "
        "set by hand, and it need not have beaten a search among unrelated sentences. The evidence is the behaviour."
    )
    tallies = []
    records: list[dict[str, Cell]] = []
    for name in dict.fromkeys(names):
        behaviour = BEHAVIOURS[name]
        ours, *papers = Runs([run for run, own in zip(trained, names, strict=True) if own == name]).groups
        page, address = section.page(f"reached-{name}", f"{in_words(name)}, in {ours.run.env}")
        page.text(f"An episode passes if {behaviour.test}.")
        for subject, group in [(FOUND, ours), *((PAPERS, paper) for paper in papers)]:
            _lead(page, subject, group, behaviour)
        told = (
            f"The first seed's policy, after training on a reward made of sentences. It passes if {behaviour.test}, "
            f"which {_tally(ours, behaviour)} seeds do."
        )
        section.offer(address, _seeds(page, "found", FOUND, ours, behaviour), told)
        tallies.append(f"“{name}” on {_tally(ours, behaviour)} seeds" + " †" * bool(ours.unfaithful))
        record: dict[str, Cell] = {
            "behaviour": name,
            "reached": seeds_reached(ours, behaviour),
            "seeds": len(ours.results),
            "reward": ours.label + " †" * bool(ours.unfaithful),
            "test": behaviour.test,
        }
        section.whole.metrics[name] = {key: record[key] for key in ("reached", "seeds")}
        for paper in papers:
            _seeds(page, "paper", PAPERS, paper, behaviour)
            record |= {"paper_reached": seeds_reached(paper, behaviour), "paper_seeds": len(paper.results)}
            record |= {"paper_prompt": paper.label + " †" * bool(paper.unfaithful)}
        records.append(record)
        links.append(address)
    section.table(from_records("reached", "Behaviours reached", CAPTION, records, links=links, headings=HEADINGS))
    finding = f"Policies that are trained on sums of sentences pass the test of the behaviour {listed(tallies)}."
    section.whole.findings.append(finding)
    return section.whole
