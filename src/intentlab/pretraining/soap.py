"""One-sided SOAP (Vyas et al., 2024): Adam in the eigenbasis of each layer's inputs. Torch does not have it."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

MOMENTUM, SQUARES_DECAY, EPSILON = 0.9, 0.99, 1e-10
STEPS_PER_COVARIANCE, COVARIANCE_DECAY, STEPS_PER_BASIS = 5, 0.96, 100


def _eigenvectors(covariance: Tensor) -> Tensor:
    scaled = covariance / covariance.trace().clamp(min=1e-30)
    return torch.linalg.eigh(scaled + 1e-8 * torch.eye(len(scaled), device=scaled.device)).eigenvectors


class Soap:
    """Matrices get SOAP with decoupled weight decay, and vectors plain Adam."""

    def __init__(self, parameters: Iterable[nn.Parameter], weight_decay: float) -> None:
        self._parameters, self._weight_decay, self._steps = list(parameters), weight_decay, torch.zeros(())
        self._states = [{"mean": torch.zeros_like(p), "squares": torch.zeros_like(p)} for p in self._parameters]
        for weight, state in zip(self._parameters, self._states, strict=True):
            if weight.ndim == 2:
                state["basis"] = torch.eye(weight.shape[1], device=weight.device)
                state["covariance"] = torch.zeros_like(state["basis"])

    def tensors(self) -> dict[str, Tensor]:
        """Its whole state, as live tensors."""
        named = {f"{at}.{name}": tensor for at, state in enumerate(self._states) for name, tensor in state.items()}
        return named | {"steps": self._steps}

    def _follow(self, state: dict[str, Tensor], gradient: Tensor, step: int) -> None:
        """Track the gradients' covariance, and now and then carry Adam's moments over to its new eigenbasis."""
        if step % STEPS_PER_COVARIANCE == 0:
            state["covariance"].addmm_(gradient.T, gradient, beta=COVARIANCE_DECAY)
        if step % STEPS_PER_BASIS == 0:
            basis = _eigenvectors(state["covariance"])
            turn = state["basis"].T @ basis
            state["mean"].copy_(state["mean"] @ turn)
            state["squares"].copy_(state["squares"] @ turn.square())
            state["basis"].copy_(basis)

    @torch.no_grad()
    def step(self, gradients: Iterable[Tensor], rate: float) -> None:
        step = int(self._steps.add_(1))
        unbiased = (1 - SQUARES_DECAY**step) ** 0.5 / (1 - MOMENTUM**step)
        for weight, state, gradient in zip(self._parameters, self._states, gradients, strict=True):
            if "basis" in state:
                self._follow(state, gradient, step)
                gradient = gradient @ state["basis"]
            state["mean"].lerp_(gradient, 1 - MOMENTUM)
            state["squares"].mul_(SQUARES_DECAY).addcmul_(gradient, gradient, value=1 - SQUARES_DECAY)
            change = state["mean"] / state["squares"].sqrt().add_(EPSILON)
            if "basis" in state:
                weight.addmm_(change, state["basis"].T, beta=1 - rate * self._weight_decay, alpha=-rate * unbiased)
            else:
                weight.add_(change, alpha=-rate * unbiased)
