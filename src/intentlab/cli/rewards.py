"""`audit` and `train`."""

from argparse import Namespace
from typing import Any

import intentlab
from intentlab import files
from intentlab.api.folders import new_folder
from intentlab.cli.answer import Answer, grid
from intentlab.cli.arguments import given
from intentlab.reporting.tables import Table
from intentlab.settings.rewards import Prompt, Window


def _prompt(text: str, options: Namespace) -> Prompt:
    return Prompt(text, options.contrast, options.baseline, options.projection, options.templates)


def audit(options: Namespace) -> Answer:
    prompts, out = [_prompt(text, options) for text in options.prompt], options.out or new_folder("audit")
    settings = given(options, "truth", "returns", "window", "seed", "episodes", "segments", "clip")
    if options.truth:
        settings["agent"] = intentlab.load_agent(options.agent, **given(options, "buffer", "xml", "start", "revision"))
    result = intentlab.audit(options.subject, prompts, out=out, **settings)
    rows: list[list[Any]] = [
        [p.rank or "-", p.verdict, p.published.tau.shown(), p.controlled.tau.shown(), p.label] for p in result.prompts
    ]
    rows.append(["-", "-", result.constant.tau.shown(), "undefined", "(a constant reward)"])
    lines: list[str | Table] = [grid(["rank", "verdict", "published τ", "controlled τ", "prompt"], rows)]
    lines += [f"{prompt.label}: {prompt.reason}" for prompt in result.prompts]
    lines.append(f"Wrote audit.json and each prompt's highest and lowest frames in {out}")
    return Answer(files.plain(result) | {"out": out}, lines)


def train(options: Namespace) -> Answer:
    settings = given(
        options, "algo", "steps", "seed", "horizon", "augmented", "scale", "scoring", "labels", "clip", "out"
    )
    if options.terminate:
        settings["horizon"] = None
    if options.try_on is not None:
        settings["tried_on"] = _prompt(options.try_on, options)
    prompts = [_prompt(text, options) for text in options.prompt]
    result = intentlab.train(options.env, prompts, window=Window(options.window, options.form), **settings)
    rows = [
        [
            outcome.true_return.shown(0),
            outcome.inferred_return.shown() if outcome.inferred_return else "",
            (outcome.prompt or "(a constant reward)") + " [not trained on]" * (not outcome.trained_on),
        ]
        for outcome in [*result.inferred.outcomes, *result.control.outcomes]
    ]
    lines: list[str | Table] = [grid(["true return", "inferred return, exact CLIP", "reward"], rows)]
    lines.append(
        "This is one training seed. The 95% intervals are over its policy's episodes, or their sampled frames."
    )
    if fidelity := result.fidelity:
        lines.append(
            f"Scored by a surrogate of {fidelity.labels} frames. On the policy's own frames r = "
            f"{fidelity.r:.2f}, and its error is {fidelity.relative_error:.0%} of the signal."
        )
    if not result.measures_prompt:
        lines.append(
            "That is too poor: this result is not a measure of the prompt. Try more --labels, or --scoring exact."
        )
    data = files.plain(result)
    for run in ("inferred", "control"):
        del data[run]["curve"]  # it is in training.json
    return Answer(data, [*lines, f"The policy is in {result.policy}"])
