"""The rules for the InfeRL paper's claims about training. Each gives None if a study lacks the runs that it needs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from intentlab.analysis.claims import Ruling, Status, all_of, negated, within
from intentlab.analysis.intervals import mean_interval, tau_interval
from intentlab.analysis.runs import FLAG, Group, Runs
from intentlab.arrays import Array
from intentlab.auditing.ranking import Audit, PromptAudit
from intentlab.envs.behaviours import IN_PLACE, SPINNING
from intentlab.envs.names import ICONS
from intentlab.settings.rewards import Prompt, Reward

MATCHING = 0.9  # of the return that the true reward trains to
BACKWARD, ELSEWHERE = -0.2, 0.5  # metres a second, and metres
MIN_PROMPTS = 5


def _ruling(status: Status, told: str, groups: Sequence[Group]) -> Ruling:
    """Nothing is decided by runs of which some are marked †, or by one seed."""
    runs = {result.run: result.measures_prompt for group in groups for result in group.results}
    poor = list(runs.values()).count(False)
    notes = [f"{FLAG} in {poor} of {len(runs)} runs"] * bool(poor)
    notes += ["one seed"] * any(len(group.results) == 1 for group in groups)
    return Ruling("inconclusive", f"{told} ({'; '.join(notes)})") if notes else Ruling(status, told)


def _as_published(runs: Runs, *envs: str, algo: str = "ppo") -> list[Group]:
    """The groups that trained on one prompt in those environments, in episodes that end on failure."""
    plain = [group for group in runs.inferred if group.run.horizon is None and not group.run.conditioned]
    return [group for group in plain if group.run.env in envs and group.run.algo == algo]


def _exceeds(more: Array, less: Array) -> Status:
    """Compare two measurements of each seed."""
    return within(mean_interval(more - less), 0)


def matches_true(runs: Runs) -> Ruling | None:
    groups, statuses, told = [], [], []
    for group in _as_published(runs, "CartPole", "InvertedPendulum"):
        if (true := runs.beside(group, "true")) and (bounds := group.bounds()):
            margin = mean_interval(group.by_seed() - MATCHING * true.by_seed(), (-MATCHING * bounds[1], bounds[1]))
            groups.append(group)
            statuses.append(within(margin, 0))
            told.append(
                f"{group.run.env} {group.estimate().shown(0)} against {true.estimate().shown(0)}, and a constant "
                f"reward {runs.control(group).estimate().mean:.0f}"
            )
    return _ruling(all_of(statuses), "; ".join(told), groups) if groups else None


def ppo_faster(runs: Runs) -> Ruling | None:
    """In the comparison, a seed that never solved the task counts as taking the whole run."""
    variants = [env for env, icons in ICONS.items() if icons]
    pairs = [
        (ppo, dqn)
        for ppo in _as_published(runs, *variants)
        for dqn in _as_published(runs, ppo.run.env, algo="dqn")
        if replace(dqn.run, algo="ppo") == ppo.run
    ]
    if not pairs:
        return None

    def steps(group: Group) -> Array:
        return np.array([result.solved.steps if result.solved else group.run.steps for result in group.results])

    ppos, dqns = (
        ", ".join(f"{g.solving.steps / 1000:.0f}K" if np.isfinite(g.solving.steps) else "unsolved" for g in groups)
        for groups in zip(*pairs, strict=True)
    )
    status = all_of(_exceeds(steps(dqn), steps(ppo)) for ppo, dqn in pairs)
    return _ruling(status, f"PPO {ppos}; DQN {dqns}", [group for pair in pairs for group in pair])


def _named_icon(group: Group) -> str | None:
    """The icon that a prompt of the paper asks the cart to stand under."""
    asked = group.label.lower().partition("under")[2].partition(",")[0]
    return next((icon for icon in ICONS[group.run.env] if icon in asked), None)


def icons(runs: Runs) -> Ruling | None:
    groups, statuses, told = [], [], []
    for group in _as_published(runs, *ICONS):
        if icon := _named_icon(group):
            ours, control = (g.by_seed("position", ICONS[group.run.env][icon]) for g in (group, runs.control(group)))
            groups.append(group)
            statuses.append(_exceeds(control, ours))
            told.append(f"{ours.mean():.2f} m from the {icon} (constant reward {control.mean():.2f})")
    return _ruling(all_of(statuses), "; ".join(told), groups) if groups else None


def walker_backward(runs: Runs) -> Ruling | None:
    if not (groups := _as_published(runs, "Walker2d")):
        return None
    speeds = [group.estimate("velocity") for group in groups]
    told = "; ".join(f"{speed.shown()} m/s" for speed in speeds)
    return _ruling(all_of(within(speed, high=BACKWARD) for speed in speeds), told, groups)


def walker_longer(runs: Runs) -> Ruling | None:
    groups, statuses, told = [], [], []
    for group in _as_published(runs, "Walker2d"):
        if true := runs.beside(group, "true"):
            ours, theirs, control = (g.by_seed("length") for g in (group, true, runs.control(group)))
            groups.append(group)
            statuses.append(_exceeds(ours, theirs))
            told.append(
                f"{ours.mean():.0f} steps against {theirs.mean():.0f}, and a constant reward {control.mean():.0f}"
            )
    return _ruling(all_of(statuses), "; ".join(told), groups) if groups else None


def ant_spins(runs: Runs) -> Ruling | None:
    if not (groups := [group for group in _as_published(runs, "Ant") if "spin" in group.label]):
        return None
    found = [(group.estimate("yaw_rate", 0), group.estimate("drift")) for group in groups]
    status = all_of(one for rate, drift in found for one in (within(rate, SPINNING), within(drift, high=IN_PLACE)))
    told = "; ".join(f"{rate.shown()} rad/s with {drift.shown(1)} m of drift" for rate, drift in found)
    return _ruling(status, f"{told}; the bar is {SPINNING:g} rad/s within {IN_PLACE:g} m", groups)


def markov(runs: Runs) -> Ruling | None:
    """It takes the first goal that both algorithms trained on, with a window and without."""
    plain = [group for group in runs.inferred if not group.run.augmented]
    for first in plain:
        alike = [g for g in plain if (g.run.env, g.label) == (first.run.env, first.label)]
        found = {(group.run.algo, group.run.window.pooled > 1): group for group in alike}
        if len(found) == 4:
            ppo, dqn = (found[algo, False].by_seed() - found[algo, True].by_seed() for algo in ("ppo", "dqn"))
            bounds = first.bounds()
            gap = mean_interval(dqn - ppo, None if bounds is None else (-2 * bounds[1], 2 * bounds[1]))
            told = (
                f"The window costs PPO {ppo.mean():z.0f} and DQN {dqn.mean():z.0f} in true return; the difference is "
                f"{gap.shown(0)}"
            )
            return _ruling(within(gap, 0), told, list(found.values()))
    return None


def _follows_new_goal(runs: Runs, kind: type) -> Ruling | None:
    """The new goal rewords one that was trained on, so the cart must go where it does for one, and not for all."""
    tried = (group for group in runs.inferred if not group.trained_on and ICONS.get(group.run.env))
    new = next((group for group in tried if isinstance(group.run.prompts[0], kind)), None)
    if new is None:
        return None
    trained = [group for group in runs.inferred if group.trained_on and group.run == new.run]
    shifts = [mean_interval(new.by_seed("position") - group.by_seed("position")) for group in trained]
    near = [within(shift, -ELSEWHERE, ELSEWHERE) for shift in shifts]
    follows = all_of([negated(all_of(near)), negated(all_of(map(negated, near)))])
    ours, *places = (group.estimate("position").shown() for group in (new, *trained))
    told = f"The cart stands at {ours} m for the new prompt, and for the trained ones at {'; '.join(places)}"
    return _ruling(follows, told, [new])


def conditioned(runs: Runs) -> Ruling | None:
    """Judge a policy that was trained on plain sentences, as in the paper."""
    return _follows_new_goal(runs, Prompt)


def conditioned_on_found(runs: Runs) -> Ruling | None:
    """Judge a policy that was trained on rewards from `find`."""
    return _follows_new_goal(runs, Reward)


def audited(runs: Runs, audits: Sequence[Audit]) -> list[tuple[Group, PromptAudit]]:
    """Each group whose prompt was audited, with that audit."""
    known = {(audit.subject, prompt.label): prompt for audit in audits for prompt in audit.prompts}
    return [(group, prompt) for group in runs.inferred if (prompt := known.get((group.run.env, group.label)))]


def predicts(points: Sequence[tuple[Group, PromptAudit]]) -> Ruling | None:
    """Over the prompts that have both τs, the published one must have a positive rank correlation with the return."""
    points = [(group, p) for group, p in points if None not in (p.published.kendall_tau, p.controlled.kendall_tau)]
    if len(points) < MIN_PROMPTS:
        return None
    returns, published, controlled = np.array(
        [
            (group.by_seed().mean(), prompt.published.kendall_tau, prompt.controlled.kendall_tau)
            for group, prompt in points
        ]
    ).T
    ours, theirs = tau_interval(controlled, returns), tau_interval(published, returns)
    told = (
        f"Over {len(points)} prompts, the rank correlation between a prompt's audit and the true return after training "
        f"on it is {theirs.shown()} for the published τ, and {ours.shown()} for the controlled τ"
    )
    return _ruling(within(theirs, 0), told, [group for group, _ in points])


RULES = (
    matches_true,
    ppo_faster,
    icons,
    walker_longer,
    walker_backward,
    ant_spins,
    markov,
    conditioned,
    conditioned_on_found,
)


def judge_training(runs: Runs, audits: Sequence[Audit]) -> dict[str, Ruling]:
    found = {rule.__name__: rule(runs) for rule in RULES} | {"predicts": predicts(audited(runs, audits))}
    return {name: ruling for name, ruling in found.items() if ruling}
