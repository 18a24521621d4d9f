"""`audit` and `train`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import intentlab
from intentlab import files
from intentlab.api.folders import new_folder
from intentlab.auditing.ranking import Audit
from intentlab.auditing.scores import extreme_path
from intentlab.bodies.registry import BODIES
from intentlab.cli.answer import Answer, grid
from intentlab.cli.arguments import given
from intentlab.errors import InputError
from intentlab.reporting.tables import Table
from intentlab.settings.frames import View, Window
from intentlab.settings.rewards import Prompt, Reward, load_reward

INTERVALS = "Brackets hold 95% intervals."
TAUS = (
    f"τ is Kendall's rank correlation with the true return: 1 is the same order, and −1 the reverse. {INTERVALS}",
    "The published τ is the InfeRL paper's, over whole episodes. Longer ones earn more, so a constant can pass it.",
    "The controlled τ is over segments of equal length. The verdict compares it with unrelated sentences'.",
)
TRAINED_ON = {
    "inferred": "the prompt",
    "unrelated": "unrelated sentences",
    "true": "the true reward",
    "constant": "a constant reward",
    "random": "nothing (random actions)",
}


def _prompt(text: str, options: Namespace) -> Prompt:
    return Prompt(text, options.contrast, options.baseline, options.projection, options.templates)


def _prompts(options: Namespace) -> list[Prompt | Reward]:
    if not (options.prompt or options.reward):
        raise InputError("give a sentence with --prompt, or a file from `intentlab find` with --reward")
    if not options.prompt and (options.contrast is not None or options.baseline is not None or options.templates):
        raise InputError("--contrast, --baseline and --templates change a --prompt, and not a --reward")
    return [*(_prompt(text, options) for text in options.prompt), *map(load_reward, options.reward)]


def view_of(options: Namespace) -> View:
    return View(options.crop, options.mask)


def _framing(options: Namespace) -> dict[str, Any]:
    return {"window": Window(options.window, options.form), "view": view_of(options)}


def _verdicts(result: Audit) -> list[str | Table]:
    """Return the table of verdicts, and what its columns mean."""
    if not result.truths:
        timed = [[p.rank or "-", p.verdict, p.progress and p.progress.shown(), p.label] for p in result.prompts]
        return [grid(["rank", "verdict", "rank correlation with time", "prompt"], timed), INTERVALS]
    rows: list[list[Any]] = [
        [p.rank or "-", p.verdict, p.published.tau.shown(), p.controlled.tau.shown(), p.label] for p in result.prompts
    ]
    rows.append(["-", "-", result.constant.tau.shown(), "undefined", "(a constant reward)"])
    lines: list[str | Table] = [grid(["rank", "verdict", "published τ", "controlled τ", "prompt"], rows), *TAUS]
    if result.window > 1 and (gaps := [f"{p.markov_gap:.2f}" for p in result.prompts if p.markov_gap is not None]):
        lines.append(
            f"The Markov gap is the share of a windowed reward's variance that the current state does not explain, so "
            f"0 is best. For these prompts it is {', '.join(gaps)}."
        )
    return lines


def audit(options: Namespace) -> Answer:
    prompts, out = _prompts(options), Path(options.out or new_folder("audit"))
    settings = given(options, "truth", "returns", "seed", "episodes", "segments", "frames", "compare", "clip")
    if options.truth and options.subject in BODIES:
        settings["agent"] = intentlab.load_agent(options.agent, **given(options, "buffer", "xml", "start", "revision"))
    result = intentlab.audit(options.subject, prompts, out=out, **_framing(options), **settings)
    lines = [*_verdicts(result), "", *(f"{prompt.label}: {prompt.reason}" for prompt in result.prompts)]
    lines.append(
        f"All figures are in {out / 'audit.json'}. Open {extreme_path(out, 'highest', 0)} to see the frames that the "
        "first prompt scores highest."
    )
    return Answer(files.plain(result) | {"out": out}, lines)


def train(options: Namespace) -> Answer:
    settings = given(options, "algo", "steps", "seed", "seeds", "horizon", "augmented", "truth", "discount")
    settings |= given(options, "scale", "scoring", "labels", "clip", "out")
    if options.terminate:
        settings["horizon"] = None
    if options.try_on is not None:
        settings["tried_on"] = _prompt(options.try_on, options)
    result = intentlab.train(options.env, _prompts(options), **_framing(options), **settings)
    by_seed = [
        [TRAINED_ON[name], sum(returns) / len(returns), ", ".join(f"{one:.0f}" for one in returns)]
        for name, returns in result.returns.items()
    ]
    goals = [
        [
            o.true_return.shown(0),
            o.inferred_return and o.inferred_return.shown(),
            f"{o.prompt}" + " [not trained on]" * (not o.trained_on),
        ]
        for o in result.inferred.outcomes
    ]
    lines: list[str | Table] = [
        str(result),
        grid(["trained on", "mean true return", "each seed"], by_seed),
        f"The policy of seed {result.seeds[0]}, with 95% intervals over its episodes or their sampled frames:",
        grid(["true return", "inferred return", "prompt"], goals),
        "The true return is the sum of the true reward. The inferred return is the sum of the prompt's scores.",
    ]
    if fidelity := result.fidelity:
        lines.append(
            f"Training used a surrogate: a regression on {fidelity.labels} frames that stands in for the image-text "
            f"model. On the policy's own frames the two correlate at {fidelity.r:.2f}, and its error is "
            f"{fidelity.relative_error:.0%} of the score's deviation over random play."
        )
    if result.unfaithful_seeds:
        lines.append(
            f"On {result.unfaithful_seeds} of {len(result.seeds)} seeds the surrogate was too poor: their results are "
            "not a measure of the prompt. Try more --labels, or --scoring exact."
        )
    data = files.plain(result)
    for run in ("inferred", "control"):
        del data[run]["curve"]  # it is in training.json
    last = f"The policy is in {result.policy}, and its learning curves in {result.curves}. Watch {result.video}"
    return Answer(data, [*lines, last])
