"""Named edits, and steering with sentences."""

from dataclasses import replace
from pathlib import Path

from intentlab import files
from intentlab.agents.rollouts import roll_distinct
from intentlab.analysis.cases import case_result
from intentlab.analysis.results import Steered, SteeredSentence
from intentlab.auditing.audit import save_extremes
from intentlab.auditing.postures import audit_postures
from intentlab.editing.edit import make_edit
from intentlab.goals.names import TEXT
from intentlab.reporting.films import Projector, write_edit, write_understood
from intentlab.settings.editing import CaseEdit, Embedding, Evaluation, Posture, PostureAudit, Video
from intentlab.steps.agents import open_goals, read_plans
from intentlab.vision.video import strip, write_image


def case(
    agent: Path,
    pose_index: Path | None,
    plans: Path | None,
    result: Path,
    edit: CaseEdit,
    embedding: Embedding,
    evaluation: Evaluation,
    video: Video,
) -> None:
    goals, asked, method = open_goals(agent, pose_index, embedding), edit.case, edit.guarded or edit.bisection
    assert method is not None
    made = make_edit(goals, asked.wanted, asked.avoid, method, sorted(evaluation.seeds), read_plans(plans))
    write_edit(made, goals, result.parent, Projector(goals.agent.body, video.size, video.stride), animation=True)
    files.write_json(result, case_result(asked, made, goals))


def steer(
    agent: Path, pose_index: Path, result: Path, posture: Posture, embedding: Embedding, evaluation: Evaluation
) -> None:
    goals = open_goals(agent, pose_index, embedding)
    phrasings = [(text, split) for split in ("tuning", "held_out") for text in getattr(posture, split)]
    truth, *sentences = named = [goals.goal(posture.task), *(goals.goal(TEXT + text) for text, _ in phrasings)]
    episodes, rows = roll_distinct(goals.agent, goals.vectors(named), sorted(evaluation.seeds))
    reference, *returns = episodes.returns([truth.task])[rows, 0].tolist()
    understood = [goal.reading.understanding for goal in sentences if goal.reading]
    write_understood(goals, understood, result.parent)
    for number, row in enumerate(rows[1:, 0]):
        ends = (episodes.frames(one, [episodes.lengths[one]], 224)[0] for one in (rows[0, 0], row))
        write_image(result.with_name(f"reached-{number}.jpg"), strip(ends))
    steered = [SteeredSentence(*one, own, how) for one, own, how in zip(phrasings, returns, understood, strict=True)]
    files.write_json(result, Steered(posture.task, reference, steered))


def audit_posture(
    agent: Path, pose_index: Path, result: Path, audit: PostureAudit, seed: int, episodes: int, segments: int
) -> None:
    goals = open_goals(agent, pose_index)
    found = audit_postures(goals.words, goals.goal(audit.truth).task, audit.prompts, seed, episodes, segments)
    save_extremes(found, result.parent)
    files.write_json(result, replace(found, subject=f"{found.subject}, {audit.truth}"))
