"""Results of the workflow's steps with chosen numbers, for tests of the analyses and the report's sections."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from intentlab.analysis.edits import RETURN_COLUMNS, EditResults
from intentlab.analysis.intervals import Estimate
from intentlab.analysis.results import AgentInfo, Bisected, Evaluated, Guarded, Survey
from intentlab.auditing.monotonicity import Monotonicity
from intentlab.auditing.ranking import Audit, PromptAudit
from intentlab.editing.bisection import Trace
from intentlab.editing.explain import Account
from intentlab.editing.guarded import GuardedResult
from intentlab.envs.episodes import EpisodeSummary
from intentlab.reporting.edit_section import edit_section
from intentlab.reporting.pair_pages import PairStudy
from intentlab.settings.rewards import Prompt
from intentlab.training.results import GoalEvaluation, Solved, Training
from intentlab.training.spec import Run

AGENT = AgentInfo("an agent", "our agent", "a body", "0", None, None, True, 0.025, 300)
EPISODE = EpisodeSummary(true_return=0.0, length=1, position=0.0, velocity=0.0, yaw_rate=0.0, drift=0.0)


def edits(*pairs):
    """Each pair is its four returns on each seed, which both kinds of bisection get."""
    rows, bisected, evaluated = [], [], []
    for number, seeds in enumerate(pairs):
        names = f"wanted {number}", f"unwanted {number}"
        bisected.append(Bisected(*names, Trace(1.0, 0.5, [0.5], [0.5], "tolerance", 7)))
        for seed, returns in enumerate(seeds):
            rows += [[*names, method, seed, *returns] for method in ("published", "bisection")]
            accounts = tuple(Account(list(returns[when::2]), [{}, {}], {}, None) for when in (0, 1))
            evaluated.append(Evaluated(*names, seed, {"bisection": accounts}))
    return EditResults(pd.DataFrame(rows, columns=RETURN_COLUMNS), bisected, bisected, [], evaluated)


def guarded_edits(*pairs):
    """Each pair is bisection's four returns, the guarded search's, and that search's status and candidates."""
    results = edits(*([bisection] * 3 for bisection, *_ in pairs))
    rows, searches = [], []
    for one, (_, returns, status, candidates) in zip(results.held_out, pairs, strict=True):
        rows += [[one.wanted, one.unwanted, "guarded", seed, *returns] for seed in range(3)]
        chosen, z = candidates[0] if status == "edited" else None, np.zeros(2)
        found = GuardedResult(status, f"The search's reason for {status}.", z, chosen, candidates, 9, z, 5)
        searches.append(Guarded(one.wanted, one.unwanted, z, found, {}))
    for one in results.evaluated:
        one.accounts["guarded"] = one.accounts["bisection"]
    returns = pd.concat([results.returns, pd.DataFrame(rows, columns=RETURN_COLUMNS)], ignore_index=True)
    return replace(results, returns=returns, guarded=searches)


def edits_shown(out, results, criteria, video, agent=AGENT):
    """The report's section on those results, with the same video for every pair."""
    seeds = {"bisection": {"search": [70]}, "guarded": {"search": [80, 81, 82], "confirmation": [90, 91, 92, 93]}}
    videos = {(one.wanted, one.unwanted): video for one in results.held_out}
    study = PairStudy(replace(agent, episode_steps=criteria.steps), criteria, results, seeds, videos, {})
    return edit_section(out, study, [Survey(0, ["a", "b"], [20.0, 30.0], None)])


def trained(seeds, env="CartPole", reward="inferred", prompt="a prompt", measured=None, folder=Path(), **settings):
    """A run on each seed. `measured` has the means of its episodes' fields and of `solved`, and seeds vary a little."""
    prompts = (Prompt(prompt),) * (reward == "inferred")
    random, runs = np.random.default_rng(list(repr((reward, measured)).encode())), []
    for seed in range(seeds):
        run = Run(env, prompts, reward, seed=seed, **{"horizon": None} | settings)
        own = {name: mean * random.uniform(0.98, 1) for name, mean in (measured or {}).items()}
        solved = Solved(1, own.pop("solved")) if "solved" in own else None
        episodes = [replace(EPISODE, **own), replace(EPISODE, **{name: 0.99 * mean for name, mean in own.items()})]
        label = prompt if prompts else None
        outcome = GoalEvaluation(label, True, Estimate(1.0), Estimate(1.0), None, episodes, "video.mp4")
        curve = [(run.steps // 2, 10.0 * seed, 10), (run.steps, 100.0, 100)]
        runs.append((Training(run, [outcome], True, solved, [], curve), folder))
    return runs


def audit(subject, taus, constant=1.0, width=0.1):
    """`taus` has each prompt's τ, under both metrics."""

    def found(tau):
        return Monotonicity() if tau is None else Monotonicity(0.5, tau, tau, tau - width / 2, tau + width / 2)

    prompts = [
        PromptAudit(text, text, found(tau), found(tau), "uninformative", "", 0, 0, tau, 1, None, [], [], [0, 1])
        for text, tau in taus.items()
    ]
    return Audit(subject, 1, 4, found(constant), prompts, [0, 1])
