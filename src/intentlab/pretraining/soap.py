"""One-sided SOAP (Vyas et al., 2024): Adam in the eigenbasis of each layer's inputs. Torch does not have it."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

MOMENTUM, SQUARES_DECAY, EPSILON = 0.9, 0.99, 1e-10
COVARIANCE_DECAY = 0.96


def _eigenvectors(covariance: Tensor) -> Tensor:
    scaled = covariance / covariance.trace().clamp(min=1e-30)
    return torch.linalg.eigh(scaled + 1e-8 * torch.eye(len(scaled), device=scaled.device)).eigenvectors


class Soap:
    """Matrices get SOAP with decoupled weight decay, and vectors plain Adam."""

    def __init__(self, parameters: Iterable[nn.Parameter], weight_decay: float) -> None:
        self._parameters, self._weight_decay = list(parameters), weight_decay
        self._steps = torch.zeros((), device=self._parameters[0].device)
        self._states = [{"mean": torch.zeros_like(p), "squares": torch.zeros_like(p)} for p in self._parameters]
        for weight, state in zip(self._parameters, self._states, strict=True):
            if weight.ndim == 2:
                state["basis"] = torch.eye(weight.shape[1], device=weight.device)
                state["covariance"] = torch.zeros_like(state["basis"])

    def tensors(self) -> dict[str, Tensor]:
        """Its whole state, as live tensors."""
        named = {f"{at}.{name}": tensor for at, state in enumerate(self._states) for name, tensor in state.items()}
        return named | {"steps": self._steps}

    def rebase(self) -> None:
        """Carry Adam's moments over to the eigenbasis of the gradients' covariance, as it has been tracked."""
        for state in self._states:
            if "basis" in state:
                basis = _eigenvectors(state["covariance"])
                turn = state["basis"].T @ basis
                state["mean"].copy_(state["mean"] @ turn)
                state["squares"].copy_(state["squares"] @ turn.square())
                state["basis"].copy_(basis)

    @torch.no_grad()
    def step(self, gradients: Iterable[Tensor], rate: Tensor, track: bool) -> None:
        """Take one step, and if `track`, add the gradients to their covariance. No value is read back from a GPU."""
        step, gradients = self._steps.add_(1), list(gradients)
        length = -rate * (1 - SQUARES_DECAY**step).sqrt() / (1 - MOMENTUM**step)
        kept = 1 - rate * self._weight_decay
        for at, state in enumerate(self._states):
            if "basis" in state:
                if track:
                    state["covariance"].addmm_(gradients[at].T, gradients[at], beta=COVARIANCE_DECAY)
                gradients[at] = gradients[at] @ state["basis"]
        means, squares = ([state[name] for state in self._states] for name in ("mean", "squares"))
        torch._foreach_lerp_(means, gradients, 1 - MOMENTUM)
        torch._foreach_mul_(squares, SQUARES_DECAY)
        torch._foreach_addcmul_(squares, gradients, gradients, 1 - SQUARES_DECAY)
        scales = torch._foreach_sqrt(squares)
        torch._foreach_add_(scales, EPSILON)
        changes = torch._foreach_div(means, scales)
        torch._foreach_mul_(changes, length)
        for weight, state, change in zip(self._parameters, self._states, changes, strict=True):
            if "basis" in state:
                weight.mul_(kept).addmm_(change, state["basis"].T)
            else:
                weight.add_(change)
