"""What the report opens with: the papers, a tally of their claims, what was not run, and something to watch."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from intentlab.analysis.bars import BARS
from intentlab.analysis.claims import CLAIMS, Paper, Ruling, Status
from intentlab.reporting.section import SectionContent, Showcase
from intentlab.reporting.tables import Table
from intentlab.reporting.wording import in_words, listed

NOT_RUN = Ruling("not run", "This report has no experiment that tests it.")


@dataclass(frozen=True)
class JudgedClaim:
    name: str  # its key in `CLAIMS`
    ruling: Ruling
    part: str | None  # whose section judged it


def judged_claims(sections: Mapping[str, SectionContent], papers: Collection[Paper]) -> list[JudgedClaim]:
    """Gather every claim of those papers. Where two sections judge one claim, the later has the say."""
    found = {name: (one, part) for part, section in sections.items() for name, one in section.claims.items()}
    return [JudgedClaim(name, *found.get(name, (NOT_RUN, None))) for name in CLAIMS if CLAIMS[name].paper in papers]


def claims_table(claims: Sequence[JudgedClaim]) -> Table:
    rows = [
        [claim.statement, claim.paper, one.ruling.status, claim.published, one.ruling.ours, BARS[one.name]]
        for one in claims
        for claim in [CLAIMS[one.name]]
    ]
    return Table(
        "claims",
        "",
        "The papers give few thresholds, so each claim's bar is our own. A row opens to its evidence.",
        ["Claim", "Paper", "Status", "Published", "Ours", "Holds if"],
        rows,
        links=[one.part and f"index.html#{one.part}" for one in claims],
        headings={"Published": "In the paper", "Ours": "In this report"},
        statuses=["Status"],
        groups=["Paper"],
    )


def tallies(claims: Sequence[JudgedClaim]) -> dict[Paper, dict[Status, int]]:
    """Count each paper's claims by their status."""
    counts = Counter((CLAIMS[one.name].paper, one.ruling.status) for one in claims)
    return {paper: {status: counts[paper, status] for status in get_args(Status)} for paper, _ in counts}


def not_run(sections: Mapping[str, SectionContent], claims: Sequence[JudgedClaim], absent: Sequence[str]) -> list[str]:
    """Say in sentences what a reader might expect of the report and will not find. `absent` are its unbuilt parts."""
    notes = []
    for paper, tally in tallies(claims).items():
        missing, total = tally["not run"], sum(tally.values())
        if paper == "IIP" and missing == total:  # its claims are judged with its own agent, or not at all
            agents = dict.fromkeys(section.edited_agent for section in sections.values() if section.edited_agent)
            instead = f" The edits here are of {listed(list(agents))}, so they cannot settle its claims." * bool(agents)
            notes.append(f"The IIP paper's humanoid, Meta Motivo with its published weights, was not run.{instead}")
        elif missing:
            notes.append(f"The experiments for {missing} of the {paper} paper's {total} claims were not run.")
    if absent:
        parts = listed([f"“{in_words(part)}”" for part in absent])
        notes.append(f"These parts of the preset have not been run, and are not in this report: {parts}.")
    return notes


def showcase(sections: Mapping[str, SectionContent]) -> Showcase | None:
    """Choose what to watch: a video before a picture, and a named case or behaviour before the other parts."""
    offers = {part: section.showcase for part, section in sections.items() if section.showcase}
    stills = {part for part, offer in offers.items() if not offer.media.items[0][0].endswith(".mp4")}
    ranked = sorted(offers, key=lambda part: (part in stills, part not in ("cases", "reached")))
    return offers[ranked[0]] if ranked else None
