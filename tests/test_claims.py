"""Each claim's rule, on made-up results that should make it hold, fail, and stay open."""

from dataclasses import replace
from types import SimpleNamespace

import made_up
import numpy as np
import pandas as pd
import pytest
from made_up import AGENT, trained

from intentlab.analysis import edit_claims
from intentlab.analysis.audit_claims import diagnostic, judge_audits
from intentlab.analysis.cases import CaseResult
from intentlab.analysis.claims import CLAIMS, all_of, within
from intentlab.analysis.edits import MEASURES
from intentlab.analysis.intervals import Estimate
from intentlab.analysis.runs import Runs
from intentlab.analysis.training_claims import judge_training
from intentlab.settings.frames import Window
from intentlab.settings.rewards import Objective, Reward

STATUSES = ("holds", "fails", "inconclusive")
FIRE = {"env": "CartPole-FireWater", "prompt": "a cart under the fire, far from the water"}


def test_only_an_interval_that_is_clear_of_the_bar_decides():
    found = [Estimate(5, 1, 9), Estimate(-5, -9, -1), Estimate(-43, -314, 151), Estimate(5, 0, 9), Estimate(5)]
    assert [within(one, 0) for one in found] == [*STATUSES, "inconclusive", "inconclusive"]
    parts = [["holds", "holds"], ["holds", "inconclusive", "fails"], ["holds", "inconclusive"], []]
    assert list(map(all_of, parts)) == [*STATUSES, "inconclusive"]


@pytest.mark.parametrize("claim", ["no_drop", "reduced", "preserved"])
def test_the_shares_of_pairs(claim):
    def ruling(good, agent=AGENT):
        pairs = [[(200, 200, 100, 10)]] * good + [[(200, 10, 100, 100)]] * (40 - good)
        return edit_claims.judge_pairs(agent, made_up.edits(*pairs))[claim]

    assert tuple(ruling(good).status for good in (36, 8, 25)) == STATUSES
    other = ruling(36, replace(AGENT, papers=False))
    assert other.status == "not run" and "On our agent it holds: 36 of 40" in other.ours


def test_the_observer():
    def status(pairs, *beliefs):
        return edit_claims.observer(pd.DataFrame([beliefs] * pairs, columns=MEASURES)).status

    assert (status(40, 0.4, 0.9, 0.5, 0.1), status(40, 0.8, 0.4, 0.5, 0.1), status(3, 0.4, 0.9, 0.5, 0.1)) == STATUSES


def test_the_cases():
    def status(*cases):
        base = [[200, 100], [202, 101], [198, 99], [201, 98], [199, 102]]
        results = [CaseResult(None, SimpleNamespace(steps=None), base, [[kept, 5] for kept in case]) for case in cases]
        return edit_claims.judge_cases(AGENT, results)["cases"].status

    clean, harmed, erratic = [200] * 5, [20] * 5, [250, 250, 250, 250, 20]
    assert (status(clean, clean), status(clean, harmed), status(clean, erratic)) == STATUSES


@pytest.mark.parametrize(
    ("env", "prompt", "published"),
    [
        ("CartPole", "keep the pole upright.", 0.98),
        ("InvertedPendulum", "keep the pole upright.", 0.93),
        ("Walker2d", "A robot walking upright steadily.", 0.35),
        ("Ant", "A four-legged robot walking and balanced.", -0.4),
    ],
)
def test_each_environments_tau(env, prompt, published):
    def status(tau, width):
        return judge_audits([made_up.audit(env, {prompt: tau}, width=width)])[f"tau_{env}"].status

    assert (status(published, 0.02), status(published - 0.4, 0.3), status(published, 0.6)) == STATUSES
    assert status(None, 0) == "inconclusive"


def test_whether_the_metric_tells_prompts_from_a_constant():
    assert tuple(diagnostic([-0.5] * far + [0.01] * (12 - far)).status for far in (11, 1, 5)) == STATUSES
    assert judge_audits([made_up.audit("CartPole", {"a bowl of soup": 0.99})]) == {}


def matches_true(seeds, reached):
    others = (trained(seeds, reward=reward, measured={"true_return": 500}) for reward in ("constant", "true"))
    return [trained(seeds, measured={"true_return": reached}), *others]


def ppo_faster(seeds, steps):
    return [trained(seeds, **FIRE, algo=a, measured={"solved": s}) for a, s in (("ppo", steps), ("dqn", 30_000))]


def icons(seeds, position):
    control = trained(seeds, reward="constant", measured={"position": 0.5})
    return [trained(seeds, **FIRE, measured={"position": position}), control]


def walker_longer(seeds, length):
    others = (trained(seeds, "Walker2d", reward, measured={"length": 500}) for reward in ("constant", "true"))
    return [trained(seeds, "Walker2d", measured={"length": length}), *others]


def walker_backward(seeds, velocity):
    return [trained(seeds, "Walker2d", measured={"velocity": velocity})]


def ant_spins(seeds, rate):
    return [trained(seeds, "Ant", prompt="an ant spinning", measured={"yaw_rate": rate, "drift": 1})]


def markov(seeds, windowed):
    returns = {("ppo", 1): 200, ("dqn", 1): 200, ("ppo", 4): windowed[0], ("dqn", 4): windowed[1]}
    return [
        trained(seeds, algo=algo, horizon=200, window=Window(size), measured={"true_return": reached})
        for (algo, size), reached in returns.items()
    ]


def conditioned(seeds, position):
    """The cart goes to 1 m for one trained goal and to −1 m for the other."""
    old, opposed, new = (trained(seeds, **FIRE, measured={"position": place}) for place in (1.0, -1.0, position))
    return [
        [
            (
                replace(one, outcomes=[*one.outcomes, *two.outcomes, replace(other.outcomes[0], trained_on=False)]),
                folder,
            )
            for (one, folder), (two, _), (other, _) in zip(old, opposed, new, strict=True)
        ]
    ]


def conditioned_on_found(seeds, position):
    found = (Reward((Objective("a flame"),)),)
    (results,) = conditioned(seeds, position)
    return [[(replace(one, run=replace(one.run, prompts=found)), folder) for one, folder in results]]


def predicts(seeds, returns):
    return [trained(seeds, prompt=f"{at}", horizon=200, measured={"true_return": r}) for at, r in enumerate(returns)]


RISING = np.arange(10, 130, 10)
# The seeds, and the figure with which the claim should hold, fail, and lie on its bar.
TRAINING = {
    matches_true: (50, 500, 100, 450),
    ppo_faster: (5, 10_000, 50_000, 30_001),
    icons: (5, -1.6, 1.6, 0.5),
    walker_longer: (5, 900, 100, 500),
    walker_backward: (5, -1, 0.1, -0.202),
    ant_spins: (5, -3, 0.1, 1.015),
    markov: (20, (200, 10), (10, 200), (100, 100)),
    conditioned: (5, -1.1, 0.1, 1.508),
    conditioned_on_found: (5, -1.1, 0.1, 1.508),
    predicts: (3, RISING, RISING[::-1], abs(RISING - 64)),
}


def judged(study, seeds, figure, marked=False):
    runs = [run for group in study(seeds, figure) for run in group]
    runs += trained(seeds, reward="constant") * (study in (ppo_faster, conditioned, conditioned_on_found))
    runs[0] = replace(runs[0][0], measures_prompt=not marked), runs[0][1]
    audit = made_up.audit("CartPole", {f"{at}": at / 20 for at in range(12)})
    return judge_training(Runs(runs), [audit])[study.__name__]


@pytest.mark.parametrize("study", TRAINING)
def test_a_claim_about_training_can_get_each_status(study):
    seeds, *figures = TRAINING[study]
    assert tuple(judged(study, seeds, figure).status for figure in figures) == STATUSES


@pytest.mark.parametrize("study", TRAINING)
def test_one_seed_or_one_marked_run_decides_nothing(study):
    seeds, *clear, _ = TRAINING[study]
    for figure in clear:
        marked, lone = judged(study, seeds, figure, marked=True), judged(study, 1, figure)
        assert marked.status == lone.status == "inconclusive"
        assert "† not a measure of the prompt in 1 of" in marked.ours and "one seed" in lone.ours


def test_the_two_kinds_of_conditioned_policy_make_a_claim_each():
    for study in (conditioned, conditioned_on_found):
        runs = Runs([*study(5, -1.0)[0], *trained(5, reward="constant")])
        assert [name for name in judge_training(runs, []) if "conditioned" in name] == [study.__name__]


def test_every_claim_has_a_test_above():
    others = {*edit_claims.SHARES, "observer", "cases", "diagnostic", *(name for name in CLAIMS if "tau_" in name)}
    assert {study.__name__ for study in TRAINING} | others == set(CLAIMS)


def test_one_training_seed_gives_no_interval_however_its_episodes_vary():
    (group,) = Runs(trained(1, measured={"true_return": 400})).groups
    assert group.estimate().shown(0).isdigit()
