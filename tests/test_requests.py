"""Carrying out sentences, sequences and negations, and saying whether that worked."""

import json
import subprocess
import sys

import numpy as np
import pytest
from outside import REPLAY, Line, act, backward

import intentlab


def speeds(result):
    """Mean forward speed over each quarter of the episodes."""
    return result.episodes.states.qvel[..., 1].reshape(len(result.seeds), 4, -1).mean(axis=(0, 2))


def test_a_sequence_is_done_in_order_saved_and_replayed(cli, tmp_path):
    result = intentlab.rollout("text:walk, then sit down", seeds=[0], out=tmp_path / "first", video=False)
    assert speeds(result)[[1, 3]] == pytest.approx([1, 0], abs=0.2)
    assert result.episodes.body.measures(result.episodes.flat).pelvis_height[-1] < 0.2
    assert (result.did, result.achieved) == ("walking forward at 1 m/s, then sitting on the floor", True)
    reading = result.understood[result.goal].reading
    assert reading == "move-ego-0-1 then sitonground" and (intentlab.embed(reading) == result.vector).all()
    again = cli("rollout", tmp_path / "first" / "rollout.json", "--seeds", 0, "--no-video")
    assert (again["returns"], again["did"], again["achieved"]) == (result.returns, result.did, True)
    saved = json.loads((tmp_path / "first" / "rollout.json").read_text())
    for change, message in (
        ({"vector": saved["vector"][:1]}, "damaged"),
        ({"agent": {"name": "other", "identity": "0" * 64}}, "was made for the agent other"),
        ({"version": 1}, "roll out 'text:walk, then sit down' again"),
    ):
        (tmp_path / "changed.json").write_text(json.dumps(saved | change))
        assert message in cli("rollout", "changed.json", status=2)


def test_a_negation_is_an_edit():
    plain, edited = (intentlab.rollout(goal) for goal in ("text:crouch", "text:crouch without kneeling"))
    assert edited.achieved and edited.returns["kneel"] < 0.3 * plain.returns["kneel"]
    assert edited.did.startswith("crouching still") and "kneeling" not in edited.did
    assert edited.returns["move-ego-low-0-0"] > 0.85 * plain.returns["move-ego-low-0-0"]
    lying = intentlab.rollout("text:a person who is not standing", seeds=[0])
    assert lying.achieved and lying.episodes.body.measures(lying.episodes.flat).head_height[-1] < 0.5


@pytest.mark.parametrize(
    ("goal", "did"),
    [
        ("text:a person waving hello", "standing still"),
        ("text:get on all fours", "something that no task describes"),  # it earns half of that task's reward
        ("text:run at 8 m/s", "running forward at 4 m/s"),  # which earns 0.7 of that task's reward
        ("kneel then jump-2", "kneeling upright, then "),
    ],
)
def test_a_request_that_is_not_met_says_so(goal, did):
    result = intentlab.rollout(goal, seeds=[0])
    assert result.achieved is False and result.shortfalls and result.did.startswith(did)


def test_a_described_sentence_loads_no_image_model(tmp_path):
    run = (
        "import sys; from intentlab.cli.main import main; main(['rollout', 'text:a person running', '--seeds', '0', "
        "'--no-video', '--out', sys.argv[1]]); assert not {'torch', 'open_clip'} & set(sys.modules)"
    )
    said = subprocess.run([sys.executable, "-c", run, tmp_path], check=True, capture_output=True, text=True).stdout
    assert 'Read as "move-ego-0-3": running forward at 3 m/s.' in said and "Achieved: yes" in said


def test_a_plug_ins_described_tasks_are_understood():
    agent = intentlab.make_agent(Line, act=act, backward=backward, observations=REPLAY, name="told")
    intentlab.register_task("told", "east", lambda seen, _: seen[:, 0] > 0.7, "go to the right end and stay there")
    with pytest.raises(intentlab.InputError, match="sentences that mean no described task"):
        intentlab.rollout("text:go to the left end and stay there", agent=agent)
    intentlab.register_task("told", "west", lambda seen, _: seen[:, 0] < -0.7, "go to the left end")
    intentlab.register_task("told", "home", lambda seen, _: np.abs(seen[:, 0]) < 0.15, "do not leave the centre")
    for sentence, reading, ends in (
        ("move to the right end and remain there", "east", [1, 1]),
        ("never leave the center", "home", [0, 0]),
        ("don't leave the centre, then head for the left end", "home then west", [0, -1]),
    ):
        result = intentlab.rollout(f"text:{sentence}", agent=agent, seeds=[0])
        assert result.understood[result.goal].reading == reading and result.achieved
        assert result.episodes.states.observation[0, [19, 39], 0] == pytest.approx(ends, abs=0.25)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("edit", "text:walk, then sit", "--avoid", "kneel"), "is a sequence or has a negation (move-ego-0-1 then"),
        (("edit", "bow", "--avoid", "kneel then bow"), "one plain goal is needed"),
        (("edit", "bow", "--avoid", "text:waving"), "its arms and head do not move"),
        (("rollout", "kneel without kneel"), "both asked for and forbidden"),
        (("rollout", "kneel then bwo"), "the nearest valid choice is 'bow'"),
        (("rollout", "walk about then sit down"), "for a sentence write 'text:walk about then sit down'"),
        (("rollout", " then ".join(["bow"] * 9)), "at most 8 steps"),
    ],
)
def test_a_goal_that_cannot_be_used_gets_one_message(arguments, message, cli):
    assert message in cli(*arguments, status=2)
