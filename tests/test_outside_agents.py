"""Agents from a user's own functions."""

import json
import random
import warnings
from functools import partial

import numpy as np
import pytest
import torch
from outside import CENTRES, REPLAY, Line, act, backward, far_right, line_agent, plain_loop, right

import intentlab
from intentlab import InputError, files
from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import roll
from intentlab.analysis.results import AgentInfo
from intentlab.steps.pair_files import write_returns
from intentlab.steps.tables import tables


@pytest.fixture(scope="module")
def agent():
    return line_agent()


def test_a_vector_is_equation_3_and_a_return_is_the_plain_loops(agent):
    result = intentlab.rollout(right, agent=agent, seeds=[3, 4], weighting="plain")
    z = right(REPLAY, None) @ backward(REPLAY)
    np.testing.assert_allclose(result.vector, z * np.sqrt(11) / np.linalg.norm(z), atol=1e-5)
    returns = [right(plain_loop(Line(), act, result.vector, seed), None).sum() for seed in (3, 4)]
    assert result.returns == {"right": pytest.approx(np.mean(returns), abs=1e-5)} and result.steps == 40


def test_successor_features_get_the_least_squares_vector():
    agent = line_agent(regression=True, project=lambda z: z)
    fitted = np.linalg.lstsq(backward(REPLAY), right(REPLAY, None))[0]
    np.testing.assert_allclose(intentlab.embed(right, agent=agent, weighting="plain"), fitted, atol=1e-4)


@pytest.mark.parametrize("method", ["guarded", "bisection"])
def test_an_edit_is_explained_observed_saved_and_replayed_without_a_video(agent, tmp_path, method):
    edit = intentlab.edit(right, avoid=far_right, agent=agent, method=method, out=tmp_path)
    assert edit.unwanted[0].base > 30 and edit.unwanted[0].edited == 0 and not edit.notes
    assert method == "bisection" or (edit.status == "edited" and edit.wanted.edited > 0.9 * edit.wanted.base)
    assert [belief.name for belief in edit.beliefs] == ["right", "far_right"] and len(edit.beliefs[0].base) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["edit.json"]
    replay = intentlab.rollout(tmp_path / "edit.json", agent=line_agent())
    assert (replay.episodes.states.observation == edit.after.states.observation).all()
    with pytest.raises(InputError, match="was made for the agent"):
        intentlab.load_edit(tmp_path / "edit.json", line_agent(observations=REPLAY[1:]))


def test_an_episode_that_ends_early_earns_nothing_afterwards(tmp_path):
    agent = line_agent(edge=0.55, episode_steps=1000)
    z = np.array([intentlab.embed(far_right, agent=agent), np.eye(11)[0]])
    episodes = roll(agent, z, [0, 0])
    assert episodes.lengths.tolist() == [len(plain_loop(Line(edge=0.55), act, z[0], 0)), 40]
    alive = intentlab.Task.of(intentlab.term(lambda m: np.ones(len(m.ctrl))))
    assert episodes.returns([alive])[:, 0].tolist() == episodes.lengths.tolist() and episodes.lengths[0] < 8
    episodes.save(tmp_path / "episodes.safetensors")
    loaded = Episodes.load(agent.body, tmp_path / "episodes.safetensors")
    assert (loaded.flat.observation == episodes.flat.observation).all()


@pytest.mark.parametrize(("steps", "absent"), [(12, False), (400, True)])
def test_what_is_live_scales_with_the_length_of_episodes(steps, absent):
    def on_the_way(observations, actions):
        return (observations[:, 0] > 0.1) & (observations[:, 0] < 0.3)

    # The limit is above either length, and the base crosses the unwanted stretch in two steps.
    agent = line_agent(steps=steps, episode_steps=500)
    edit = intentlab.edit(far_right, on_the_way, agent=agent, observer=False, rounds=0)
    assert edit.unwanted[0].base == 2 and (edit.status == "absent") == absent


class Networks(torch.nn.Module):
    def __init__(self, seed):
        super().__init__()
        torch.manual_seed(seed)
        self.actor = torch.nn.Sequential(torch.nn.Linear(5, 300), torch.nn.ReLU(), torch.nn.Linear(300, 1))
        self.b, self.calls = torch.nn.Linear(1, 4), 0

    def act(self, observations, z):
        self.calls += 1
        return self.actor(torch.cat([observations, z], dim=1)).tanh()


def torch_agent(networks):
    return line_agent(act=networks.act, backward=networks.b, observations=torch.tensor(REPLAY))


def test_torch_functions_work_and_no_episode_depends_on_its_batch():
    agent, z = torch_agent(Networks(0)), np.random.default_rng(0).normal(size=(37, 4))
    together = roll(agent, z, range(37)).states.observation
    assert all((roll(agent, z[row], [row]).states.observation[0] == together[row]).all() for row in (0, 17, 36))


def test_the_identity_is_that_of_the_weights_and_states():
    def closed_over(networks):
        return line_agent(act=lambda seen, z: networks.act(seen, z), backward=lambda seen: networks.b(seen))

    used, nudged = Networks(0), Networks(0)
    used.act(torch.zeros(1, 1), torch.zeros(1, 4))
    nudged.actor[0].weight.data[7, 2] += 1e-6
    assert torch_agent(Networks(0)).identity == torch_agent(used).identity == closed_over(used).identity
    assert len({torch_agent(used).identity, torch_agent(nudged).identity, closed_over(Networks(1)).identity}) == 3
    # Saved edits depend on this value, on every machine.
    assert line_agent().identity == "5b809372a25fe10c2f115e9d4880dff6fed3344b0159ca85ad908b376681153a"
    assert len({line_agent(act=lambda seen, z, k=k: k * z[:, :1] / 9).identity for k in (1, 2)}) == 2


def test_weights_that_train_on_are_not_mistaken_for_the_old_ones():
    agent = torch_agent(networks := Networks(0))
    intentlab.embed(right, agent=agent)
    networks.actor[0].weight.data += 1
    with pytest.raises(InputError, match=r"act 'act' has changed.*make_agent again"):
        intentlab.embed(right, agent=agent)


def test_a_reward_beyond_the_unit_range_is_rescaled_and_the_result_says_so(agent, tmp_path):
    def metres(observations, actions):
        return 7 * observations[:, 0]

    with pytest.warns(UserWarning, match=r"metres leaves \[0, 1\]"):
        edit = intentlab.edit(metres, far_right, agent=agent, floor=0.3, observer=False, out=tmp_path)
    (scale,) = json.loads((tmp_path / "edit.json").read_text())["evidence"]["scales"]
    own = np.mean([7 * plain_loop(Line(), act, edit.vector, seed).sum() for seed in range(5)])
    assert scale["own_returns"]["after"] == pytest.approx(own) and edit.status == "edited"
    assert edit.wanted.edited == pytest.approx(own / (7 * REPLAY.max()), rel=0.01)
    with pytest.warns(UserWarning, match=r"max\(r \+ 1\.4, 0\)"):
        near = intentlab.rollout(lambda seen, _: -np.abs(seen[:, 0] - 0.4), agent=agent)
    np.testing.assert_allclose(near.episodes.states.observation[:, -1], CENTRES[7], atol=1e-5)
    with warnings.catch_warnings(action="error"):
        assert not intentlab.rollout(right, agent=agent).scales


def test_the_floor_counts_a_rewards_negative_values():
    def steep(observations, actions):
        """Positive only beyond the agent's reach in eight steps."""
        return np.where(observations[:, 0] > 0.99, 1, observations[:, 0] - 2)

    agent = line_agent(episode_steps=8)
    with pytest.warns(UserWarning, match="steep leaves"):
        edit = intentlab.edit(steep, lambda seen, _: seen[:, 0] > 0.1, agent=agent, observer=False, floor=0.95)
    returns = edit.scales[0].own_returns
    assert edit.wanted.base == 0 and edit.unwanted[0].base > 5 and returns["after"] >= 1.05 * returns["before"]


@pytest.mark.parametrize("factor", [5, -1])
def test_a_term_beyond_the_unit_range_is_refused(factor):
    def tall(measures):
        return factor * measures.head_height

    intentlab.register_task("walker", "too-tall", intentlab.Task.of(intentlab.term(tall)))
    with pytest.raises(InputError, match=r"'tall' runs from .* \[0, 1\]"):
        intentlab.edit("too-tall", avoid="kneel")


def test_a_reward_of_actions_needs_none_to_be_given(agent):
    def pushing(observations, actions):
        return actions[:, 0] > 0.5

    assert intentlab.embed(pushing, agent=agent)[:5].sum() > intentlab.embed(pushing, agent=agent)[6:].sum()
    given = line_agent(actions=(REPLAY > 0.8) * 1.0)
    assert intentlab.embed(pushing, agent=given).argmax() >= 9


def too_wide(observations, z):
    return z


def undefined(observations, *_):
    return np.full((len(observations), 1), np.nan)


def raising(*_):
    return {}["lost"]


def noisy(observations, z):
    return np.random.default_rng().uniform(-1, 1, observations.shape)


class Unseeded(Line):
    def reset(self, *, seed=None, options=None):
        return super().reset()


class Fixed(Line):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=0)


class Broken(Line):
    def step(self, action):
        return 1 / 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"act": too_wide}, r"act 'too_wide' returned the shape \(32, 11\).*not \(32, 1\)"),
        ({"act": undefined}, "act 'undefined' returned NaN"),
        ({"act": raising}, r"act 'raising' raised KeyError \(test_outside_agents.py, line \d+\): 'lost'"),
        ({"act": noisy}, "act 'noisy' gives two answers"),
        ({"act": lambda seen, z: None}, "returned nothing"),
        ({"act": torch.nn.Linear(3, 1).forward}, "act 'forward' raised TypeError"),
        ({"backward": torch.nn.Linear(3, 1)}, "backward 'Linear' raised RuntimeError.*shapes cannot be multiplied"),
        ({"backward": undefined}, "backward 'undefined' returned NaN"),
        ({"backward": lambda seen: seen.T}, "backward '<lambda>' returned the shape"),
        ({"backward": torch.nn.BatchNorm1d(1)}, "backward 'BatchNorm1d' mixes the rows"),
        ({"backward": np.zeros_like}, "backward 'zeros_like' gives every inference state the same features"),
        ({"backward": REPLAY}, "backward must be a function"),
        ({"observations": np.zeros((9, 3))}, r"observations must have the shape \(states, 1\), not \(9, 3\)"),
        ({"observations": [[0], [np.inf]]}, "observations hold NaN or infinity, first in row 1"),
        ({"observations": None}, "needs observations"),
        ({"actions": REPLAY[:5]}, r"actions must have the shape \(2000, 1\)"),
        ({"env": Unseeded}, "Unseeded ignores its seed: the same seed"),
        ({"env": Fixed}, "Fixed ignores its seed: every seed"),
        ({"env": Broken}, "the environment Broken raised ZeroDivisionError"),
        ({"env": "Antt-v5"}, "'Ant-v5'"),
        ({"env": lambda: 3}, "not a int"),
        ({"gravity": 3}, "making the environment Line raised TypeError.*gravity"),
        ({"episode_steps": 0}, "episode_steps is 0"),
    ],
)
def test_a_fault_in_the_users_code_is_named_when_the_agent_is_made(changes, message):
    with pytest.raises(InputError, match=message):
        line_agent(**changes)


@pytest.mark.parametrize(
    ("reward", "message"),
    [
        (lambda seen, actions: np.ones((len(seen), 2)), "the reward '<lambda>' returned the shape"),
        (lambda seen, actions: 1.0, r"returned the shape \(\)"),
        (undefined, "the reward 'undefined' raised TypeError"),
        (lambda seen, actions: undefined(seen), "returned NaN"),
        (raising, "the reward 'raising' raised KeyError"),
        (lambda a, b, c: a, "must take"),
        (lambda m: m.head_height, "no attribute 'head_height'"),
        (lambda m: m.qpos[:, 0], "only observations are known"),
        ("text:a dot", "cannot render"),
        ("walk", "has no named tasks"),
        (3, "a goal is a name"),
    ],
)
def test_a_fault_in_a_reward_is_named_before_any_episode(agent, monkeypatch, reward, message):
    monkeypatch.setattr(agent.body, "simulate", None)
    with pytest.raises(InputError, match=message):
        intentlab.edit(right, avoid=[reward], agent=agent)


def test_an_edit_on_a_fixed_start_says_that_its_seeds_are_not_fresh():
    edit = intentlab.edit(right, far_right, agent=line_agent(Fixed, fixed_start=True), observer=False)
    assert edit.notes[0].startswith("10 of the 10 confirmation seeds start where the edit was chosen")


class Windy(Line):
    """Beyond `calm`, `gust` pushes it."""

    def __init__(self, gust, calm=-1.0, seeding=lambda seed: None):
        super().__init__()
        self.gust, self.calm, self.seeding = gust, calm, seeding

    def reset(self, *, seed=None, options=None):
        self.seeding(seed)
        return super().reset(seed=seed)

    def step(self, action):
        return super().step(action + (float(self.gust()) if self.x[0] > self.calm else 0))


SHARED = random.Random()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gust": np.random.normal, "seeding": np.random.seed}, "Windy draws from the global generator of np.random"),
        ({"gust": np.random.normal, "calm": 0.7}, "Windy, or else .* global generator of np.random"),
        ({"gust": random.random, "calm": 0.7}, "Windy, or else .* global generator of random"),
        ({"gust": lambda: torch.randn(()), "calm": 0.7}, "Windy, or else .* global generator of torch"),
        ({"gust": float, "seeding": lambda seed: seed == 11 and np.random.rand()}, "Windy draws from the global"),  # noqa: NPY002
        ({"gust": SHARED.random, "seeding": SHARED.seed}, "copies of the environment Windy share"),
    ],
)
def test_an_environment_whose_episodes_would_depend_on_the_batch_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        intentlab.rollout(right, agent=line_agent(Windy, episode_steps=20, **settings), seeds=[11])


def test_a_policy_may_draw_a_sample_that_it_does_not_use(agent):
    def mean_action(observations, z):
        torch.randn(1), random.random(), np.random.normal()  # noqa: NPY002
        return act(observations, z)

    assert intentlab.rollout(right, agent=line_agent(act=mean_action)) == intentlab.rollout(right, agent=agent)


def test_a_reset_may_use_a_global_generator_that_it_seeds():
    class Old(Line):
        def reset(self, *, seed=None, options=None):
            np.random.seed(seed)  # noqa: NPY002
            self.x, self.steps = np.random.uniform(-0.1, 0.1, 1), 0  # noqa: NPY002
            return self.x, {}

    played = roll(line_agent(Old), z := np.eye(11)[9], [3, 4])
    np.testing.assert_allclose(played.states.observation, [plain_loop(Old(), act, z, s) for s in (3, 4)], atol=1e-6)


def test_when_every_episode_fails_that_is_one_error_and_nothing_is_written(tmp_path):
    agent = line_agent(Windy, gust=lambda: np.nan, calm=0.7, episode_steps=20)
    for call in (intentlab.rollout, partial(intentlab.edit, avoid=far_right)):
        with pytest.raises(InputError, match=r"environment Windy gave NaN .* every episode .* step \d+ of seed 0"):
            call(right, agent=agent, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_replay_scores_the_given_functions_and_notes_another_environment(agent, tmp_path):
    edit = intentlab.edit(right, far_right, agent=agent, observer=False, out=tmp_path)
    replay = partial(intentlab.rollout, tmp_path / "edit.json")
    same = replay(agent=line_agent(), score=[right, far_right])
    assert same.returns == {"right": pytest.approx(edit.wanted.edited), "far_right": edit.unwanted[0].edited}
    assert same.achieved and not same.notes
    unnamed = replay(agent=agent, score=[lambda seen, _: seen[:, 0] > -1, lambda seen, _: seen[:, 0] > 2])
    assert unnamed.returns == {"<lambda> (1)": 40, "<lambda> (2)": 0} and unnamed.achieved is None
    assert "made on Line with other settings" in replay(agent=line_agent(edge=0.9)).notes[0]
    (note,) = intentlab.load_edit(tmp_path / "edit.json", line_agent(action_repeat=2)).notes
    assert "action_repeat of 1, and it is now 2" in note


def test_a_term_may_read_observations_and_actions(agent):
    def beyond(observations, actions, edge):
        return observations[:, 0] > edge

    plain = intentlab.embed(far_right, agent=agent)
    for term in (intentlab.term(far_right), intentlab.term(beyond, 0.5)):
        np.testing.assert_array_equal(intentlab.embed(intentlab.Task.of(term), agent=agent), plain)


def test_a_study_whose_every_episode_failed_gets_no_tables(tmp_path):
    files.write_json(tmp_path / "agent.json", AgentInfo("mine", "", "Windy", "", None, None, False, 0.1, 20))
    write_returns(tmp_path / "seed.csv", [(("near", "far"), "published", None)], 0)
    with pytest.raises(InputError, match=r"environment Windy gave NaN .* every pair"):
        tables(tmp_path / "agent.json", [tmp_path / "seed.csv"], [], tmp_path / "returns.csv")
    assert not (tmp_path / "returns.csv").exists()
