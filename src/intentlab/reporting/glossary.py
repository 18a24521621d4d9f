"""The report's terms and statuses, so that a page can explain each one where it appears."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup, escape

from intentlab.analysis.claims import PAPERS

# The colour of each status. One that is not listed is grey.
TONES = {
    **dict.fromkeys(["holds", "clean", "informative", "passes", "yes"], "good"),
    **dict.fromkeys(["fails", "harmed", "amplified", "reversed", "no", "diverged"], "bad"),
    **dict.fromkeys(["inconclusive", "kept, not removed", "†"], "open"),
}


def statuses_in(cell: str) -> list[str]:
    """Split a cell such as "harmed, amplified; clean" into its statuses."""
    parts = filter(None, cell.split("; "))
    return [status for part in parts for status in ([part] if part in TONES else part.split(", "))]


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    pattern: str = ""  # the regular expression that finds it, where its name and that name's plural would not

    @property
    def anchor(self) -> str:
        return "term-" + re.sub("[ ,']+", "-", self.name)

    @property
    def regex(self) -> str:
        return rf"(?<![\w-])(?:{self.pattern or re.escape(self.name) + 's?'})(?![\w/-])"


# Where two terms match at one place, the earlier is taken.
TERMS = [
    *(Term(short, f"{paper.name}, the method of {paper.citation}. {paper.idea}") for short, paper in PAPERS.items()),
    Term("zero-shot agent", "An agent that is trained once, and then pursues any reward with no further training."),
    Term(
        "task vector",
        "The input z that tells a zero-shot agent what to do. For a reward r, it is a mean of B(s) over stored states "
        "s, weighted by r(s).",
    ),
    Term(
        "B", "The backward map: the agent's network that turns a state into a vector of the same size as z.", "(?-i:B)"
    ),
    Term("base", "The agent under the wanted task's own vector, before any edit."),
    Term(
        "bisection",
        "The paper's search for an edit. It subtracts λ times the unwanted task's vector, and bisects on λ to bring "
        "the unwanted return to a target. It never looks at the wanted return.",
    ),
    Term(
        "guarded",
        "intentlab's search for an edit. It tries many vectors, and accepts one only if the wanted return stays above "
        "a floor, on fresh seeds too.",
        "guarded(?: search)?",
    ),
    Term("λ", "How much of the unwanted task's vector bisection subtracts from the wanted task's."),
    Term("evaluation seeds", "The random starts on which results are measured.", "evaluation seeds?"),
    Term("search seeds", "The random starts on which a search compares its candidates.", "search seeds?"),
    Term("confirmation seeds", "Fresh starts, on which the guarded search tests a candidate before it accepts it."),
    Term(
        "search's own status",
        "What the search concluded before any evaluation: edited (it met its target), partial (it removed less), "
        "unchanged (it accepted no edit) or absent (it saw nothing to remove).",
    ),
    Term("not live", "The unedited agent earned too little of the unwanted return for there to be anything to remove."),
    Term("live", "The unedited agent earned enough of the unwanted return for there to be something to remove."),
    Term(
        "clean", "The edit brought the unwanted return down to about its target or lower, and kept the wanted return."
    ),
    Term("harmed", "The edit took the wanted return below its floor, which is a set share of the unedited return."),
    Term("amplified", "The edit raised the unwanted return."),
    Term("kept, not removed", "The wanted return was kept, but the unwanted one did not fall far enough."),
    Term("diverged", "The simulation became unstable, so the episode is left out."),
    Term("rollout", "One simulated episode. A search's cost is the number that it took."),
    Term("observer", "A Bayesian model that watches an episode, and infers which goal the agent is pursuing."),
    Term(
        "published τ",
        "The paper's metric: Kendall's τ between a prompt's score and the true return, each summed over whole episodes "
        "of a random policy. A longer episode raises both sums, so even a constant reward can score near 1.",
        "published (?:τ|metric)",
    ),
    Term(
        "controlled τ",
        "Kendall's τ between a prompt's score and the true reward, on segments that all have one length and range "
        "from bad behaviour to good. An episode's length cannot raise it.",
        "controlled (?:τ|metric)",
    ),
    Term(
        "τ", "Kendall's rank correlation: 1 if two scores put things in the same order, and −1 if in the opposite one."
    ),
    Term("ρ", "Spearman's rank correlation, from −1 to 1."),
    Term(
        "unrelated prompts",
        "Sentences that have nothing to do with the task, as a control.",
        "unrelated (?:prompt|sentence)s",
    ),
    Term("informative", "The controlled τ is above 0 beyond chance, and above that of 95% of unrelated prompts."),
    Term("uninformative", "The controlled τ could be chance, or is no better than that of unrelated prompts."),
    Term("reversed", "The prompt scores bad behaviour above good, by more than 95% of unrelated prompts do."),
    Term(
        "Markov gap",
        "For a reward that is averaged over several frames, the share of its variance that the current state cannot "
        "explain. At 0 the reward depends on the state alone, as RL algorithms assume.",
    ),
    Term("Markov", "A reward is Markov if it depends on the current state alone. One that averages frames is not."),
    Term("monotonicity", "How well a prompt's score puts episodes in the order of their true returns."),
    Term("true return", "The return under the environment's own reward, which training on a prompt never sees."),
    Term("inferred return", "The return under the reward that an image-text model gives for the prompt."),
    Term("constant reward", "A control that pays the same at every step, and so teaches only to stay alive."),
    Term(
        "fixed horizon",
        "Every episode has the same length and a failure does not end it, so staying alive pays nothing.",
    ),
    Term(
        "surrogate", "A fast regression from the scene to the image-text model's score, which stands in for that model."
    ),
    Term("exact CLIP", "The image-text model itself, run on rendered frames, as opposed to its surrogate."),
    Term(
        "window",
        "The last k frames, over which a reward is averaged. An augmented policy is shown those k states too.",
        "window(?:ed)?",
    ),
    Term("taught", "Whether training on the prompt beat both a random policy and training on unrelated sentences."),
    Term("held-out", "Kept aside, so that it had no part in tuning.", "held[- ]out"),
    Term("PPO", "Proximal Policy Optimization, an on-policy RL algorithm."),
    Term("DQN", "Deep Q-Network, an off-policy RL algorithm."),
    Term(
        "†",
        "Not a measure of the prompt. The run trained on a fast stand-in for the image-text model, and on the final "
        "policy's frames that stand-in disagreed with the model.",
    ),
]
_ANY_TERM = re.compile("|".join(f"({term.regex})" for term in TERMS), re.IGNORECASE)


def _found(text: str) -> Iterable[tuple[Term, re.Match[str]]]:
    return ((TERMS[match.lastindex - 1], match) for match in _ANY_TERM.finditer(text) if match.lastindex)


class PageGlossary:
    """Explains terms while one page is rendered: each once in a section, and all of them again at the page's end."""

    def __init__(self) -> None:
        self._used: set[Term] = set()
        self._linked: set[Term] = set()
        self._defined: set[Term] = set()

    def start_section(self) -> str:
        """Forget what has been explained, since a reader may jump straight here. It adds nothing to the page."""
        self._linked, self._defined = set(), set()
        return ""

    def linked(self, text: str) -> Markup:
        """Escape the text, and link each term that is new to the section to its meaning."""
        html, end = Markup(), 0
        for term, match in _found(text):
            if term not in self._linked:
                link = Markup('<a class="term" href="#{}" title="{}">{}</a>').format(
                    term.anchor, term.meaning, match[0]
                )
                html, end = html + escape(text[end : match.start()]) + link, match.end()
                self._linked.add(term)
                self._used.add(term)
        return html + escape(text[end:])

    def define(self, labels: Iterable[str], caption: str) -> list[Term]:
        """Return the terms in a table's headings and statuses that the section, or the caption, has yet to define."""
        terms = dict.fromkeys(term for label in labels for term, _ in _found(label))
        new = [term for term in terms if term not in self._defined and f"{term.name}:" not in caption.lower()]
        self._defined.update(terms)
        self._used.update(terms)
        return new

    def used(self) -> list[Term]:
        return sorted(self._used, key=lambda term: term.name.lower())
