"""Signatures and the MMD as differentiable functions of CPU tensors."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from . import _kernel, _signature
from ._arrays import Array, Transforms, narrowed

__all__ = ["log_signature", "mmd", "signature"]

_DOUBLE = np.dtype(np.float64)


def _array(tensor: torch.Tensor) -> Array:
    if tensor.device.type != "cpu":
        raise TypeError(f"expected a CPU tensor, not one on {tensor.device}")
    return tensor.detach().numpy()


class _FirstDerivative(torch.autograd.Function):
    """Ties a gradient to what it was computed from, so that differentiating it raises an error.

    Otherwise PyTorch would take it for a constant, whose derivative is zero.
    """

    @staticmethod
    def forward(ctx: Any, gradient: torch.Tensor, *sources: torch.Tensor) -> torch.Tensor:
        return gradient.clone()

    @staticmethod
    def backward(ctx: Any, cotangent: torch.Tensor) -> Any:
        raise NotImplementedError(
            "roughfit.torch has first derivatives only, so a gradient cannot be differentiated "
            "again, as a Hessian, a jvp or a gradient penalty would"
        )


def _final(gradient: torch.Tensor, *sources: torch.Tensor) -> torch.Tensor:
    if not torch.is_grad_enabled():
        return gradient
    tied: torch.Tensor = _FirstDerivative.apply(gradient, *sources)
    return tied


class _Rows(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        paths: torch.Tensor,
        rows: Callable[[Array], Array],
        vjp: Callable[[Array, Array], Array],
    ) -> torch.Tensor:
        ctx.save_for_backward(paths)
        ctx.pull_back = vjp
        return torch.from_numpy(rows(_array(paths)))

    @staticmethod
    def backward(ctx: Any, cotangent: torch.Tensor) -> Any:
        (paths,) = ctx.saved_tensors
        gradient = torch.from_numpy(ctx.pull_back(_array(paths), _array(cotangent)))
        return _final(gradient, paths, cotangent), None, None


def _tensor(values: Any, *like: Array) -> torch.Tensor:
    """A result in the precision of some inputs, which it must fit."""
    dtype = np.result_type(*like)
    return torch.from_numpy(narrowed(np.asarray(values), dtype if dtype.kind == "f" else _DOUBLE))


class _Mmd(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: torch.Tensor, y: torch.Tensor, options: dict[str, Any], with_gradient: bool
    ) -> torch.Tensor:
        first, second = _array(x), _array(y)
        if not with_gradient:
            return _tensor(_kernel.mmd(first, second, **options), first, second)
        value, of_x, of_y = _kernel.mmd_with_gradient(first, second, **options)
        ctx.save_for_backward(x, y, _tensor(of_x, first), _tensor(of_y, second))
        return _tensor(value, first, second)

    @staticmethod
    def backward(ctx: Any, cotangent: torch.Tensor) -> Any:
        x, y, *gradients = ctx.saved_tensors
        return *[cotangent * _final(gradient, x, y) for gradient in gradients], None, None


def signature(paths: torch.Tensor, depth: int, *, transforms: Transforms = ()) -> torch.Tensor:
    """As ``roughfit.signature``, on a tensor of shape (..., points, channels)."""
    rows: torch.Tensor = _Rows.apply(
        paths,
        lambda points: _signature.signature(points, depth, transforms=transforms),
        lambda points, weights: _signature.signature_vjp(
            points, depth, weights, transforms=transforms
        ),
    )
    return rows


def log_signature(
    paths: torch.Tensor, depth: int, basis: str = "words", *, transforms: Transforms = ()
) -> torch.Tensor:
    """As ``roughfit.log_signature``, on a tensor of shape (..., points, channels)."""
    rows: torch.Tensor = _Rows.apply(
        paths,
        lambda points: _signature.log_signature(points, depth, basis, transforms=transforms),
        lambda points, weights: _signature.log_signature_vjp(
            points, depth, weights, basis, transforms=transforms
        ),
    )
    return rows


def mmd(x: torch.Tensor, y: torch.Tensor, tol: float = 1e-6, **options: Any) -> torch.Tensor:
    """As ``roughfit.mmd``, on tensors of shape (paths, points, channels)."""
    with_gradient = torch.is_grad_enabled() and (x.requires_grad or y.requires_grad)
    value: torch.Tensor = _Mmd.apply(x, y, {"tol": tol, **options}, with_gradient)
    return value
