"""A small and a large input for each command and Python function, which benchmarks/commands.py times.

Each runs in a new folder with an empty cache. `{root}` stands for this repository.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    timed: str  # a shell command, or a Python statement
    before: str = ""  # in the same language, and not timed
    preset: str = ""  # one that this repository must have built. The case then runs in the repository.


POLE = '--prompt "a pole standing upright on a cart" --contrast "a pole leaning over on a cart"'
POINT_MASS = "{root}/examples/point_mass/plugin.py"
FIFTY_SEEDS = "$(seq 0 49)"
EDITS = "{root}/reports/default/edits_guarded.csv"

COMMANDS = {
    "--help": [Case("intentlab --help"), Case("intentlab train --help")],
    "tasks": [Case("intentlab tasks"), Case("intentlab tasks --agent metamotivo-S-1")],
    "rollout": [
        Case("intentlab rollout kneel --seeds 0 --no-video"),
        Case(f'intentlab rollout "move-ego-0-2 then bow then legsup" --seeds {FIFTY_SEEDS}'),
    ],
    "rollout, of a sentence": [
        Case('intentlab rollout "text:a person running"'),
        Case('intentlab rollout "looks:a person curled up in a ball"'),
    ],
    "edit": [
        Case("intentlab edit bow~bent_forward --avoid move-ego-0-0"),  # the README's first command
        Case(f"intentlab edit lieonground-up~dont_move --avoid lieonground-up --seeds {FIFTY_SEEDS}"),  # a long search
    ],
    "tune": [Case("intentlab tune crouch-0 --rounds 1 --no-video"), Case("intentlab tune move-ego-180-4 --rounds 20")],
    "pretrain": [Case("intentlab pretrain cheetah --updates 200"), Case("intentlab pretrain quadruped --updates 4000")],
    "tables": [
        Case(f"intentlab tables {EDITS}"),
        Case(
            "intentlab tables many.csv --out tables", before=f"(cat {EDITS}; tail -qn +2 {f'{EDITS} ' * 19}) > many.csv"
        ),
    ],
    "find": [
        Case(f"intentlab find CartPole {POLE} --frames 100"),
        Case("intentlab find Pendulum-v1 --prompts {root}/examples/sentences/pendulum.txt"),
    ],
    "audit": [
        Case('intentlab audit CartPole --prompt "keep the pole upright." --episodes 4 --segments 16'),
        Case('intentlab audit Walker2d --prompt "a robot walking" --prompt "a robot falling" --prompt soup'),
    ],
    "train": [
        Case(f"intentlab train CartPole {POLE} --steps 2000 --labels 64 --seed 0"),
        Case(f"intentlab train CartPole {POLE}"),
    ],
    "why": [
        Case("intentlab why reports/smoke/tables/agent_returns.md", preset="smoke"),
        Case("intentlab why reports/default/tables/claims.md", preset="default"),
    ],
    "verify": [
        Case("intentlab verify --preset smoke", preset="smoke"),
        Case("intentlab verify --preset default --recompute 3 --seed 0", preset="default"),
    ],
    "init": [Case("intentlab init study")],
    "upgrade": [
        Case("intentlab upgrade study", before="intentlab init study"),
        Case("intentlab upgrade study", before="intentlab init study && sed -i '1i# old' study/workflow/rules/*.smk"),
    ],
    "stages": [Case("intentlab stages", before="intentlab init .")],
    "doctor": [Case("intentlab doctor")],
}

# `from intentlab import NAME` and `import numpy as np` precede these, and are not timed.
UPRIGHT = "Prompt('a pole standing upright on a cart', 'a pole leaning over on a cart')"
LINEAR = """
def act(observations, z): return np.tanh(observations[:, :{actions}] + z[:, :{actions}])
def backward(observations): return observations
states = np.random.default_rng(0).normal(size=({states}, {size}))
"""
FRAMES = "frames = list(np.random.default_rng(0).integers(0, 256, (100, 224, 224, 3), np.uint8))"
AN_EDIT = "made = intentlab.edit('move-ego-low-0-0', 'kneel', observer=False, seeds=range({seeds}))"
A_REWARD = "reward = intentlab.Reward(tuple(intentlab.Objective(f'sentence {n}') for n in range({count})))"
A_POLICY = "made = intentlab.train('{env}', 'an upright pole', steps=2000, labels=64, seed=0)"


def once_and_often(statement: str, before: str = "") -> list[Case]:
    return [Case(f"for n in range({count}): {statement}", before) for count in (1, 1000)]


def with_each(statement: str, before: str, key: str, *values: object) -> list[Case]:
    return [Case(statement, before.replace(f"{{{key}}}", str(value))) for value in values]


FUNCTIONS = {
    "embed": [Case("embed('kneel')"), Case("embed('text:crouch without kneeling, then run, then lie down')")],
    "rollout": [Case("rollout('kneel', seeds=[0])"), Case("rollout('move-ego-0-2 then bow', seeds=range(100))")],
    "edit": [
        Case("edit('move-ego-low-0-0', 'kneel', observer=False)"),
        Case("edit('move-ego-0-2', ['move-ego-0-3', 'move-ego-0-1'], aim=0.01, seeds=range(50))"),
    ],
    "tune": [Case("tune('crouch-0', rounds=1)"), Case("tune('split-1.5', rounds=20, seeds=range(50))")],
    "pretrain": [
        Case("pretrain('cheetah', recipe=intentlab.Recipe(updates=200))"),
        Case("pretrain('walker', recipe=intentlab.Recipe(updates=4000))"),
    ],
    "save_edit": with_each("save_edit(made, 'edit.json')", AN_EDIT, "seeds", 1, 100),
    "load_edit": with_each(
        "load_edit('edit.json')", f"{AN_EDIT}; intentlab.save_edit(made, 'edit.json')", "seeds", 1, 100
    ),
    "find": [
        Case("find('CartPole', 'an upright pole', contrasts='a fallen pole', frames=100)"),
        Case("find('InvertedPendulum', ['a vertical stick', 'an upright pole'], contrasts=['a diagonal stick'])"),
    ],
    "audit": [
        Case("audit('CartPole', 'an upright pole', episodes=4, segments=16)"),
        Case("audit('Ant', ['a robot walking', 'a robot on its back'])"),
    ],
    "train": [
        Case(f"train('CartPole', intentlab.{UPRIGHT}, steps=2000, labels=64, seed=0)"),
        Case("train('InvertedPendulum', 'a vertical stick', seed=0)"),
    ],
    "load_policy": with_each("load_policy(made.policy)", A_POLICY, "env", "CartPole", "Ant"),
    "save_reward": with_each("save_reward(reward, 'reward.json')", A_REWARD, "count", 1, 6),
    "load_reward": with_each(
        "load_reward('r.json')", f"{A_REWARD}; intentlab.save_reward(reward, 'r.json')", "count", 1, 6
    ),
    "load_agent": [
        Case("load_agent().drawn(1000)"),
        Case("load_agent('point-mass').drawn(10_000)", f"intentlab.load_plugins('{POINT_MASS}')"),
    ],
    "make_agent": [
        Case("make_agent('Pendulum-v1', act, backward, states)", LINEAR.format(actions=1, states=1000, size=3)),
        Case("make_agent('Ant-v5', act, backward, states)", LINEAR.format(actions=8, states=500_000, size=105)),
    ],
    "load_body": [Case("load_body('walker')")],
    "make_env": [Case("make_env('CartPole').reset(seed=0)"), Case("make_env('Humanoid-v5').reset(seed=0)")],
    "load_encoder": [
        Case("load_encoder('ViT-B-32-quickgelu/openai').frames(frames[:1])", FRAMES),
        Case("load_encoder('ViT-B-16-SigLIP2/webli').frames(frames)", FRAMES),
    ],
    "load_plugins": [
        Case("load_plugins('empty.py')", "open('empty.py', 'w').close()"),
        Case(f"load_plugins('{POINT_MASS}')"),
    ],
    "register_agent": once_and_often("register_agent(f'agent-{n}', intentlab.load_agent)", "intentlab.load_agent"),
    "register_body": once_and_often("register_body(f'body-{n}', intentlab.load_body)"),
    "register_encoder": once_and_often("register_encoder(f'encoder-{n}', object)"),
    "register_task": once_and_often(
        "register_task('walker', f'task-{n}', low)", "def low(m): return m.head_height < 1"
    ),
    "register_truth": once_and_often("register_truth(f'truth-{n}', first)", "def first(o, a): return o[:, 0]"),
    "term": once_and_often("term(low)", "def low(m): return m.head_height < 1"),
    "use_device": [Case("use_device('cpu')"), Case("use_device('auto')")],
}
