"""Named edits, and steering with sentences."""

from dataclasses import replace
from pathlib import Path

from intentlab import files
from intentlab.agents.rollouts import stage_starts
from intentlab.analysis import words
from intentlab.analysis.cases import case_result
from intentlab.auditing.audit import save_extremes
from intentlab.auditing.postures import audit_postures
from intentlab.editing.edit import make_edit
from intentlab.reporting.films import Projector, write_edit, write_understood
from intentlab.settings.editing import CaseEdit, Embedding, Evaluation, PostureAudit, Trial, Video
from intentlab.steps.agents import open_goals, read_plans
from intentlab.vision.camera import SIZE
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
    agent: Path, pose_index: Path, result: Path, trial: Trial, embedding: Embedding, evaluation: Evaluation
) -> None:
    goals = open_goals(agent, pose_index, embedding)
    steered, performances = words.steer(goals, trial, sorted(evaluation.seeds))
    write_understood(goals, [sentence.understanding for sentence in steered.sentences], result.parent)
    steps = goals.agent.body.episode_steps
    for number, done in enumerate(performances if goals.agent.body.renders else []):
        ends = [start - 1 for start in (*stage_starts(steps, len(done.vectors))[1:], steps)]
        write_image(result.with_name(f"reached-{number}.jpg"), strip(done.episodes.frames(0, ends, SIZE)))
    files.write_json(result, steered)


def audit_posture(
    agent: Path, pose_index: Path, result: Path, audit: PostureAudit, seed: int, episodes: int, segments: int
) -> None:
    goals = open_goals(agent, pose_index)
    truth = goals.goal(audit.truth)
    found = audit_postures(goals.words, truth.task, audit.prompts, seed, episodes, segments)
    save_extremes(found, result.parent)
    files.write_json(result, replace(found, subject=f"{found.subject}, {goals.describe(truth)}"))
