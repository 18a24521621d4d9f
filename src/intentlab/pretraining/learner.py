"""A deterministic actor and a critic of the practice rewards, both conditioned on z."""

import copy
from itertools import pairwise

import torch
from torch import Tensor, nn

from intentlab.pretraining.soap import Soap
from intentlab.settings.pretraining import Recipe

LOWEST_VALUE, HIGHEST_VALUE = -0.3, 1.2  # values are means over time, so rewards have this range too
BIN_BLUR = 0.75  # the deviation, in bins, by which a target value is spread (Farebrother et al., 2024)
TARGET_NOISE_LIMIT = 0.3
ACTION_GAIN = 2.0  # so that the few action inputs are not lost among the critic's others


class Mlp(nn.Module):
    """Each hidden layer is linear, layer norm and ReLU. `agents.pretrained` runs the actor's weights without torch."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(sizes))
        self.norms = nn.ModuleList(nn.LayerNorm(size) for size in sizes[1:-1])

    def forward(self, x: Tensor) -> Tensor:
        for layer, norm in zip(self.layers, self.norms, strict=False):
            x = norm(layer(x)).relu_()
        return self.layers[-1](x)


class Learner:
    """Its methods take the networks' inputs, which hold the state and z. Actions lie in [−1, 1]."""

    def __init__(self, inputs: int, actions: int, recipe: Recipe, device: torch.device) -> None:
        self._recipe = recipe
        self.actor = Mlp(inputs, *[recipe.width] * recipe.depth, actions).to(device)
        self._critic = Mlp(inputs + actions, *[recipe.critic_width] * recipe.depth, recipe.value_bins).to(device)
        self._target = copy.deepcopy(self._critic).requires_grad_(False)
        self._actor_steps = Soap(self.actor.parameters(), recipe.weight_decay)
        self._critic_steps = Soap(self._critic.parameters(), recipe.weight_decay)
        self._values = torch.linspace(LOWEST_VALUE, HIGHEST_VALUE, recipe.value_bins, device=device)

    def tensors(self) -> dict[str, Tensor]:
        """Its whole state, as live tensors."""
        networks = {"actor": self.actor, "critic": self._critic, "target": self._target}
        parts = {name: network.state_dict() for name, network in networks.items()}
        parts |= {"actor_steps": self._actor_steps.tensors(), "critic_steps": self._critic_steps.tensors()}
        return {f"{part}.{name}": tensor for part, tensors in parts.items() for name, tensor in tensors.items()}

    def rebase(self) -> None:
        self._actor_steps.rebase()
        self._critic_steps.rebase()

    @torch.no_grad()
    def act(self, inputs: Tensor) -> Tensor:
        return self.actor(inputs).tanh()

    @staticmethod
    def _logits(critic: Mlp, inputs: Tensor, action: Tensor) -> Tensor:
        return critic(torch.cat([inputs, ACTION_GAIN * action], dim=1))

    @torch.no_grad()
    def value(self, inputs: Tensor) -> Tensor:
        """The mean reward that the critic expects of the actor from now on: (n,)."""
        return self._logits(self._critic, inputs, self.act(inputs)).softmax(dim=1) @ self._values

    def update_critic(
        self, inputs: Tensor, taken: Tensor, reward: Tensor, after: Tensor, rate: Tensor, track: bool
    ) -> None:
        """One step of temporal-difference learning, as a classification into the bins of value."""
        discount = self._recipe.discount
        with torch.no_grad():
            noise = (self._recipe.target_noise * torch.randn_like(taken)).clamp(-TARGET_NOISE_LIMIT, TARGET_NOISE_LIMIT)
            next_action = (self.actor(after).tanh() + noise).clamp(-1, 1)
            next_value = self._logits(self._target, after, next_action).softmax(dim=1) @ self._values
            value = (1 - discount) * reward + discount * next_value
            bins_away = (self._values - value[:, None]) / (self._values[1] - self._values[0])
            wanted = (-0.5 * (bins_away / BIN_BLUR).square()).clamp(min=-30).softmax(dim=1)
        loss = nn.functional.cross_entropy(self._logits(self._critic, inputs, taken), wanted)
        self._critic_steps.step(torch.autograd.grad(loss, list(self._critic.parameters())), rate, track)

    def update_actor(self, seen: Tensor, rate: Tensor, track: bool) -> None:
        """One step up the critic's slope. Steep slopes are flattened, so that a fall does not outweigh a fine pose."""
        drive = self.actor(seen)
        action = drive.tanh()
        tried = action.detach().requires_grad_()
        (slope,) = torch.autograd.grad((self._logits(self._critic, seen, tried).softmax(1) @ self._values).sum(), tried)
        steepness = slope.square().sum(dim=1, keepdim=True)
        uphill = slope / (steepness + steepness.median(dim=0).values + 1e-20).sqrt()
        loss = (self._recipe.drive_cost * drive.square() - uphill * action).mean()
        self._actor_steps.step(torch.autograd.grad(loss, list(self.actor.parameters())), rate, track)
        with torch.no_grad():
            followers, leaders = (list[Tensor](one.parameters()) for one in (self._target, self._critic))
            torch._foreach_lerp_(followers, leaders, self._recipe.target_rate)
