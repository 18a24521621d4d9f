"""Edits of strong pairs, and tuning of the weaker tasks, on any agent.

    python benchmarks/editing.py edits --seed 42 --pairs 40
    python benchmarks/editing.py tune

Each result is kept in a file of its own under --out, so a run that is stopped goes on where it was. Results are kept
apart by the agent's hashes and by the code, so stale ones are never used.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import intentlab
from intentlab import files
from intentlab.agents.protocol import Agent
from intentlab.api.workbench import goals_of
from intentlab.cache import key_of
from intentlab.editing.edit import Edit
from intentlab.editing.outcomes import NEARLY_GONE, Criteria, EditOutcome, count
from intentlab.editing.pairs import StrongPair, shuffled, strong_pairs
from intentlab.goals.names import goal_hashes
from intentlab.provenance.code import code_of
from intentlab.settings.editing import Embedding
from intentlab.settings.encoders import STEERING_MODEL

WEAK = 250 / 300  # of the highest return: a task under this is tuned


class Store:
    """Results on disk, by the function that makes them and its arguments."""

    def __init__(self, folder: Path, agent: Agent) -> None:
        self._folder, self._agent = folder, agent
        self._key = key_of(agent.hashes, goal_hashes(agent.tasks, agent.tasks.standard))

    def kept(self, function: str, arguments: Any, compute: Callable[[], Any]) -> Any:
        path = self._folder / f"{key_of(self._key, code_of([function]), arguments)[:16]}.json"
        if not path.exists():
            files.write_json(path, compute())
        return files.read_json(path)

    def edit(self, function: str, *goals: str, **settings: Any) -> dict[str, Any]:
        """Call `intentlab.edit` or `intentlab.tune`, and keep its returns and the processor time that it took."""

        def compute() -> dict[str, Any]:
            started = time.process_time()
            made: Edit = getattr(intentlab, function)(*goals, agent=self._agent, **settings)
            returns = [value for goal in (made.wanted, *made.unwanted) for value in (goal.base, goal.edited)]
            effort = {"rollouts": made.rollouts, "seconds": time.process_time() - started}
            return {"goals": goals, "status": made.status, "returns": returns, "showing": made.showing} | effort

        return self.kept(f"intentlab.api.steering.{function}", (goals, settings), compute)


def edits(agent: Agent, store: Store, seed: int, pairs: int, methods: list[str], kept_terms: list[str]) -> None:
    goals, criteria = goals_of(agent, STEERING_MODEL, Embedding()), Criteria(agent.body.episode_steps)
    found = store.kept("intentlab.editing.pairs.strong_pairs", (), lambda: strong_pairs(goals, agent.tasks.standard))
    found = [pair for pair in found if pair["wanted"].rpartition("~")[2] not in kept_terms]
    drawn = shuffled([StrongPair(**pair) for pair in found], seed)[:pairs]
    print(f"{len(drawn)} of {len(found)} strong pairs, drawn with seed {seed}")
    for method in methods:
        results = []
        for pair in drawn:
            results.append(one := store.edit("edit", pair.wanted, pair.unwanted, method=method, observer=False))
            returns = "wanted {:.0f} → {:.0f}, unwanted {:.0f} → {:.0f}".format(*one["returns"])
            outcome = f"{one['status']}, {EditOutcome(*one['returns'], criteria).summary}"
            print(f"  {pair.wanted} without {pair.unwanted}: {returns}; {outcome}; {one['seconds']:.1f} s", flush=True)
        outcomes = [EditOutcome(*one["returns"], criteria) for one in results]
        gone = sum(one.nearly_gone for one in outcomes)
        print(
            "{}: {clean} of {pairs} clean, {harmed} harmed, {amplified} amplified".format(method, **count(outcomes)),
            f"and {gone} clean with {NEARLY_GONE:.0%} or less left;",
            f"{sum(one['rollouts'] for one in results)} rollouts in {sum(one['seconds'] for one in results):.0f} s",
        )
        dropped = [pair.wanted.rpartition("~")[2] for pair in drawn]
        clean = Counter(term for term, outcome in zip(dropped, outcomes, strict=True) if outcome.clean)
        print("  clean, by the dropped term:", *(f"{t} {clean[t]} of {n};" for t, n in Counter(dropped).most_common()))


def tune(agent: Agent, store: Store, tasks: list[str]) -> None:
    best, results = agent.body.episode_steps, []
    for task in tasks:
        arguments = "intentlab.api.steering.rollout", task
        if store.kept(*arguments, lambda task=task: intentlab.rollout(task, agent=agent).returns[task]) < WEAK * best:
            results.append(one := store.edit("tune", task))
            print("  {}: {:.0f} → {:.0f}; {:.1f} s".format(task, *one["returns"], one["seconds"]), flush=True)
    if not results:
        print(f"no task is under {WEAK * best:.0f}")
        return
    base, tuned = np.transpose([one["returns"] for one in results])
    print(
        f"{len(results)} tasks under {WEAK * best:.0f}: tuning closed {(tuned - base).sum() / (best - base).sum():.1%}",
        f"of their summed gap to {best}, and {np.mean((tuned - base) / (best - base)):.1%} of a task's on average;",
        f"{(tuned < base).sum()} got worse; the longest took {max(one['seconds'] for one in results):.1f} s",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["edits", "tune"])
    parser.add_argument("--agent", default="walker")
    parser.add_argument("--seed", type=int, default=42, help="that draws the pairs; the search was developed on 1")
    parser.add_argument("--pairs", type=int, default=40)
    parser.add_argument("--methods", nargs="+", choices=["guarded", "bisection"], default=["guarded", "bisection"])
    parser.add_argument("--keep-terms", nargs="+", default=[], help="leave out the pairs that drop one of these")
    parser.add_argument("--tasks", nargs="+", help="to tune if they are weak (default: the standard ones)")
    parser.add_argument("--out", type=Path, default=Path("runs/editing-benchmark"))
    options = parser.parse_args()
    agent = intentlab.load_agent(options.agent)
    store = Store(options.out, agent)
    print("Times are of the processor, with no start-up, observer or video.")
    if options.part == "edits":
        edits(agent, store, options.seed, options.pairs, options.methods, options.keep_terms)
    else:
        tune(agent, store, options.tasks or list(agent.tasks.standard))


if __name__ == "__main__":
    main()
