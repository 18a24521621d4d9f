"""The InfeRL paper's claims about training, judged by whichever runs a study holds."""

from typing import Any

import numpy as np
from scipy import stats

from intentlab.analysis.intervals import mean_interval
from intentlab.envs.names import ICONS
from intentlab.reporting.claims import status
from intentlab.reporting.section import Section
from intentlab.reporting.study_data import FLAG, Group, Runs

SPINNING, IN_PLACE = 1.0, 2.0  # radians a second, and metres
MIN_PROMPTS = 5


def _flag(groups: list[Group]) -> str:
    poor, runs = sum(g.unfaithful for g in groups), sum(len(g.results) for g in groups)
    return f" ({FLAG} in {poor} of {runs} runs)" if poor else ""


def named_icon(group: Group) -> str | None:
    """The icon that a prompt of the paper asks the cart to stand under."""
    asked = group.label.lower().partition("under")[2].partition(",")[0]
    return next((icon for icon in ICONS.get(group.run["env"], {}) if icon in asked), None)


def _matches_true(section: Section, runs: Runs, groups: list[Group]) -> None:
    own = [
        (g, true)
        for g in groups
        if g.run["env"] in ("CartPole", "InvertedPendulum") and (true := runs.beside(g, "true"))
    ]
    if own:
        told = "; ".join(
            f"{g.run['env']} {g.estimate().mean:.0f} against {true.estimate().mean:.0f}, and a constant reward "
            f"{runs.control(g).estimate().mean:.0f}"
            for g, true in own
        )
        holds = all(g.estimate().mean >= 0.9 * true.estimate().mean for g, true in own)
        section.claim("matches_true", told + _flag([g for g, _ in own]), status(holds))


def _variants(section: Section, runs: Runs, groups: list[Group]) -> None:
    variants = [g for g in groups if ICONS.get(g.run["env"])]
    steps = {algo: [g.solving()[2] for g in variants if g.run["algo"] == algo] for algo in ("ppo", "dqn")}
    if steps["ppo"] and len(steps["ppo"]) == len(steps["dqn"]):
        shown = {
            algo: ", ".join(f"{s / 1000:.0f}K" if np.isfinite(s) else "unsolved" for s in own)
            for algo, own in steps.items()
        }
        holds = all(ppo < dqn for ppo, dqn in zip(steps["ppo"], steps["dqn"], strict=True))
        section.claim("ppo_faster", f"PPO {shown['ppo']}; DQN {shown['dqn']}{_flag(variants)}", status(holds))
    told, nearer = [], []
    for group in (g for g in variants if g.run["algo"] == "ppo"):
        if icon := named_icon(group):
            ours, control = (
                g.estimate("position", ICONS[group.run["env"]][icon]) for g in (group, runs.control(group))
            )
            told.append(f"{ours.mean:.2f} m from the {icon} (constant reward {control.mean:.2f})")
            nearer.append(ours.high < control.low)
    if told:
        section.claim(
            "icons", "; ".join(told) + _flag([g for g in variants if g.run["algo"] == "ppo"]), status(all(nearer))
        )


def _locomotion(section: Section, runs: Runs, groups: list[Group]) -> None:
    for group in groups:
        control, note = (
            runs.control(group),
            f", on {len(group.results)} seed{'s' * (len(group.results) > 1)}{group.flag}",
        )
        if group.run["env"] == "Walker2d":
            speed, length = group.estimate("velocity"), group.estimate("length").mean
            section.claim("walker_backward", f"{group.shown('velocity', 2)} m/s{note}", status(speed.high < -0.2))
            if true := runs.beside(group, "true"):
                reference = true.estimate("length").mean
                told = (
                    f"{length:.0f} steps against {reference:.0f}, and a constant reward "
                    f"{control.estimate('length').mean:.0f}"
                )
                section.claim("walker_longer", told + note, status(length > reference))
        elif group.run["env"] == "Ant" and "spin" in group.label:
            rate, drift = group.estimate("yaw_rate", 0).mean, group.estimate("drift").mean
            told = (
                f"{rate:.2f} rad/s with {drift:.1f} m of drift (the bar is {SPINNING:g} rad/s within "
                f"{IN_PLACE:g} m){note}"
            )
            section.claim("ant_spins", told, status(rate >= SPINNING and drift <= IN_PLACE))


def _markov(section: Section, runs: Runs) -> None:
    found = {(g.run["algo"], g.run["window"]["size"] > 1): g for g in runs.inferred if not g.run["augmented"]}
    if len(found) == 4:
        loss = {
            a: (found[a, False].values("true_return") - found[a, True].values("true_return")).mean(axis=1)
            for a in ("ppo", "dqn")
        }
        gap = mean_interval(loss["dqn"] - loss["ppo"])
        told = (
            f"The window costs PPO {loss['ppo'].mean():.0f} and DQN {loss['dqn'].mean():.0f} in true return; "
            f"the difference lies from {gap.low:.0f} to {gap.high:.0f}"
        )
        section.claim("markov", told + _flag(list(found.values())), status(gap.low > 0))


def _conditioned(section: Section, runs: Runs) -> None:
    """A policy that reads its goal at all puts the cart somewhere else for the new one than for an opposed one."""
    trained = [g for g in runs.inferred if g.outcomes[0]["trained_on"]]
    for new in (g for g in runs.inferred if not g.outcomes[0]["trained_on"] and ICONS.get(g.run["env"])):
        places = "; ".join(g.shown("position", 2) for g in trained)
        shifts = [mean_interval((new.values("position") - g.values("position")).mean(axis=1)) for g in trained]
        told = (
            f"The cart stands at {new.shown('position', 2)} m for the new prompt, and for the trained ones at {places}"
        )
        section.claim("conditioned", told + new.flag, status(any(s.low > 0.5 or s.high < -0.5 for s in shifts)))


def predicts(section: Section, points: list[tuple[Group, dict[str, Any]]]) -> None:
    """`points` pairs each group with the audit of its prompt."""
    if len(points) < MIN_PROMPTS:
        return
    returns, found = [group.estimate().mean for group, _ in points], {}
    for metric in ("published", "controlled"):
        found[metric] = stats.spearmanr([audit[metric]["kendall_tau"] or 0 for _, audit in points], returns)
    told = "; ".join(f"the {metric} τ has ρ = {rho:.2f} (p = {p:.2g})" for metric, (rho, p) in found.items())
    told = f"with the true return that {len(points)} prompts trained to, {told}{_flag([g for g, _ in points])}"
    section.claim(
        "predicts",
        told[0].upper() + told[1:],
        status(found["published"].statistic > 0 and found["published"].pvalue < 0.05),
    )
    section.findings.append(f"At a fixed horizon, {told}.")


def judge(section: Section, runs: Runs) -> None:
    published = [g for g in runs.inferred if g.run["horizon"] is None and len(g.run["prompts"]) == 1]
    _matches_true(section, runs, published)
    _variants(section, runs, published)
    _locomotion(section, runs, published)
    _markov(section, runs)
    _conditioned(section, runs)
