"""Steer with sentences, and audit them."""

from intentlab.agents.rollouts import roll_distinct
from intentlab.auditing.audit import save_extremes
from intentlab.auditing.postures import audit_postures
from intentlab.goals.names import TEXT
from intentlab.stages.agents import goals_for
from intentlab.stages.context import Context
from intentlab.vision.video import strip, write_image


def steer(job: Context) -> None:
    goals, p = goals_for(job), job.params
    phrasings = [(text, split) for split in ("tuning", "held_out") for text in p[split]]
    truth, *sentences = named = [goals.goal(p["task"]), *(goals.goal(TEXT + text) for text, _ in phrasings)]
    episodes, rows = roll_distinct(goals.agent, goals.vectors(named), p["seeds"])
    reference, *returns = episodes.returns([truth.task])[rows, 0]
    results = []
    for number, ((text, split), goal) in enumerate(zip(phrasings, sentences, strict=True)):
        assert goal.reading is not None
        understanding = goal.reading.understanding
        write_image(job.out / f"understood-{number}.jpg", strip(goals.words.best_frames(understanding)))
        reached = episodes.states.qpos[rows[[0, number + 1], 0], -1]
        write_image(job.out / f"reached-{number}.jpg", strip(map(goals.agent.body.picture, reached)))  # type: ignore[attr-defined]
        results.append({"text": text, "split": split, "returns": returns[number], "understanding": understanding})
    job.save({"task": p["task"], "reference": reference, "sentences": results})


def audit_posture(job: Context) -> None:
    goals, p = goals_for(job), job.params
    result = audit_postures(goals.words, goals.goal(p["truth"]).task, p["prompts"], **p["amount"])
    save_extremes(result, job.out)
    job.save(vars(result) | {"subject": f"{result.subject}, {p['truth']}", "frame": None})
