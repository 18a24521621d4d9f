"""Small networks evaluated and differentiated in NumPy, for Stable-Baselines3's algorithms to train.

At these sizes torch spends most of an update on dispatching operations and on recording them. Here a whole network
is one node of torch's graph and all its weights are one tensor, so the library's own loss and loop run as they are.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from intentlab.arrays import Array

ADAM_DEFAULTS = {"beta1": 0.9, "beta2": 0.999, "weight_decay": 0.0, "amsgrad": False, "maximize": False}


class _Node(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, outputs: Sequence[Array], gradient: Callable[..., Array]) -> Any:
        ctx.gradient = gradient
        return tuple(map(torch.from_numpy, outputs))

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor, None, None]:
        return torch.from_numpy(ctx.gradient(*(slope.numpy() for slope in slopes))), None, None


class FlatWeights:
    """All parameters of a module as one tensor, `flat`. They become views of it, so they save and load as before."""

    def __init__(self, module: nn.Module) -> None:
        parameters = list(nn.Module.parameters(module))
        self.flat = nn.Parameter(nn.utils.parameters_to_vector(parameters).detach())
        nn.utils.vector_to_parameters(self.flat.data, parameters)
        self._gradient = np.zeros(len(self.flat), np.float32)
        parts = np.split(self._gradient, np.cumsum([one.numel() for one in parameters])[:-1])
        self._gradients: dict[Tensor, Array] = {
            one: part.reshape(one.shape) for one, part in zip(parameters, parts, strict=True)
        }

    def arrays(self, parameter: Tensor) -> tuple[Array, Array]:
        """Return a view of a parameter, and the array in which a backward pass must leave its gradient."""
        return parameter.detach().numpy(), self._gradients[parameter]

    def tensors(self, outputs: Sequence[Array], backward: Callable[..., None]) -> tuple[Tensor, ...]:
        """Return `outputs` as differentiable tensors. `backward` is given the loss's gradient by each of them."""

        def gradient(*slopes: Array) -> Array:
            backward(*slopes)
            return self._gradient.copy()

        return _Node.apply(self.flat, outputs, gradient)


class NumpyMlp:
    """Linear layers with one kind of activation between them. Arrays have a column for each sample."""

    def __init__(self, modules: Sequence[nn.Module], weights: FlatWeights) -> None:
        (activation,) = {type(module) for module in modules[1::2]}
        self._tanh = {nn.Tanh: True, nn.ReLU: False}[activation]
        linears: Sequence[Any] = modules[::2]
        self._layers = [(*weights.arrays(layer.weight), *weights.arrays(layer.bias)) for layer in linears]

    def __call__(self, inputs: Array) -> list[Array]:
        """Return the input of each layer, and last the output."""
        values = [inputs]
        for weight, _, bias, _ in self._layers:
            if len(values) > 1:
                np.tanh(values[-1], out=values[-1]) if self._tanh else np.maximum(values[-1], 0, out=values[-1])
            values.append(weight @ values[-1])
            values[-1] += bias[:, None]
        return values

    def backward(self, values: Sequence[Array], slope: Array) -> None:
        """Set the weights' gradients, from a forward pass's `values` and the loss's gradient by its output."""
        ones = np.ones(slope.shape[1], np.float32)
        for depth in reversed(range(len(self._layers))):
            (weight, weight_gradient, _, bias_gradient), inputs = self._layers[depth], values[depth]
            np.dot(slope, inputs.T, out=weight_gradient)
            np.dot(slope, ones, out=bias_gradient)
            if depth:
                slope = np.dot(weight.T, slope)
                slope *= 1 - inputs * inputs if self._tanh else inputs > 0


class FlatAdam:
    """torch's fused Adam on one tensor. Its `Optimizer` class adds a second of imports, and hooks to every step."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, eps: float = 1e-8) -> None:
        (self._weights,) = parameters
        self.param_groups = [{"lr": lr, "eps": eps}]
        self._state = {name: torch.zeros_like(self._weights) for name in ("exp_avg", "exp_avg_sq")}
        self._state["step"] = torch.zeros(())

    def zero_grad(self) -> None:
        self._weights.grad = None

    def step(self) -> None:
        assert self._weights.grad is not None
        first, second, step = self._state.values()
        settings: dict[str, Any] = ADAM_DEFAULTS | self.param_groups[0]
        weights, gradient = self._weights.data, self._weights.grad
        adam([weights], [gradient], [first], [second], [], [step], fused=True, **settings)

    def state_dict(self) -> dict[str, Any]:
        return {"state": {0: self._state}}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """Load the moments of one tensor, or of the separate parameters that it joins."""
        if parts := [moments for _, moments in sorted(saved["state"].items())]:
            for name, tensor in self._state.items():
                tensor.copy_(parts[0][name] if name == "step" else torch.cat([part[name].ravel() for part in parts]))
