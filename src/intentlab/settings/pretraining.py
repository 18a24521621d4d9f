"""The recipe by which a zero-shot agent is trained."""

from typing import Annotated, Any

from pydantic import Field

from intentlab.settings.base import Seed, settings

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Size = Annotated[int, Field(ge=8, le=8192)]
Count = Annotated[int, Field(ge=512, le=20_000_000)]

LARGE: dict[str, Any] = {
    "updates": 160_000,
    "round": 800,
    "width": 384,
    "critic_width": 768,
    "batch": 4096,
    "learning_rate": 1.5e-3,
    "discount": 0.98,
    "environments": 1536,
    "updates_per_step": 16,
    "episode_decisions": 100,
    "warm_up_steps": 100,
    "replay": 4_000_000,
    "practice_rewards": 65_536,
    "new_rewards": 512,
    "embedded_rewards": 512,
}


@settings
class Recipe:
    """Every hyperparameter of `pretrain`. The defaults suit one processor core, and `Recipe.large` a GPU."""

    seed: Seed = 0
    updates: Annotated[int, Field(ge=1, le=100_000_000)] = 110_000
    round: Annotated[int, Field(ge=1)] = 200  # updates between two draws of new practice rewards

    knots: Annotated[int, Field(ge=3, le=33)] = 9  # dimensions of z for each summary feature
    width: Size = 256  # of each of the actor's hidden layers
    critic_width: Size = 256
    depth: Annotated[int, Field(ge=1, le=8)] = 3  # hidden layers
    value_bins: Size = 64  # the critic predicts a histogram over values

    batch: Size = 256
    learning_rate: Positive = 1e-3
    decay_start: Share = 0.2  # the part of training after which it falls in a straight line
    final_learning_rate: Positive = 3e-5
    weight_decay: Annotated[float, Field(ge=0)] = 0.03
    discount: Annotated[float, Field(gt=0, lt=1)] = 0.97  # for each decision
    target_rate: Annotated[float, Field(gt=0, le=1)] = 0.03  # at which the target critic follows, at an actor's update
    target_noise: Share = 0.1  # on the next action
    updates_per_actor_update: Annotated[int, Field(ge=1, le=10)] = 2
    steps_per_basis: Annotated[int, Field(ge=1)] = 25  # of the environments, after which the optimiser's is renewed
    drive_cost: Share = 0.01  # on the square of the actor's output before its tanh, which keeps that from saturating
    own_reward_share: Share = 0.5  # of replayed transitions that keep the reward that they practised
    edit_share: Share = 0.1  # of them that are learnt on z₁ − λz₂, as edits use it

    environments: Size = 64
    updates_per_step: Annotated[int, Field(ge=1, le=256)] = 4  # of all the environments
    decision_seconds: Positive = 0.04  # for which an action is held, to the nearest control step
    cubic_share: Share = 0.3  # of the map from actions to torques, which makes small torques finer
    episode_decisions: Annotated[int, Field(ge=2)] = 70  # on average
    warm_up_steps: Annotated[int, Field(ge=16)] = 200  # of random actions, before the first update
    # Each environment explores with its own deviation, between these two.
    least_noise: Annotated[float, Field(gt=0, le=1)] = 0.04
    most_noise: Annotated[float, Field(gt=0, le=1)] = 0.5
    shove_rate: Share = 0.15  # the chance, at first, of a push towards the practised speed before a step
    final_shove_rate: Share = 0.02
    replay: Count = 800_000  # transitions

    practice_rewards: Count = 16_384  # that are held at a time
    new_rewards: Size = 32  # in each round
    embedded_rewards: Size = 384  # whose z is brought up to date in each round
    embedding_states: Count = 16_384  # over which they are
    moving_share: Share = 0.45  # of practice rewards that ask for a speed, and not for rest
    effort_at_rest: Share = 0.25  # the part of such a reward that full torque forfeits
    effort_in_motion: Share = 0.08

    inference_states: Count = 80_000  # that the agent keeps
    resting_share: Share = 0.4  # of them. States at rest are crowded, but they make a posture's vector exact.

    @classmethod
    def large(cls, **changes: Any) -> "Recipe":
        """Return the recipe of the built-in agents, with those changes. It is meant for a GPU and 16 cores."""
        return cls(**LARGE | changes)

    def __post_init__(self) -> None:
        for whole, part in ("updates", "round"), ("round", "updates_per_step"):
            if (count := getattr(self, whole)) % (size := getattr(self, part)):
                raise ValueError(f"{whole} is {count}, but must be a multiple of {size}, which is the recipe's {part}")
