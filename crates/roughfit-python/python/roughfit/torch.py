"""Signatures and the MMD as differentiable functions of CPU tensors."""

from collections.abc import Callable
from typing import Any

import torch

from . import _kernel, _signature
from ._arrays import Array, Transforms

__all__ = ["log_signature", "mmd", "signature"]


def _array(tensor: torch.Tensor) -> Array:
    if tensor.device.type != "cpu":
        raise TypeError(f"expected a CPU tensor, not one on {tensor.device}")
    return tensor.detach().numpy()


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
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, cotangent: torch.Tensor) -> Any:
        return (
            torch.from_numpy(ctx.pull_back(_array(ctx.saved_tensors[0]), _array(cotangent))),
            None,
            None,
        )


class _Mmd(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: torch.Tensor, y: torch.Tensor, options: dict[str, Any]
    ) -> torch.Tensor:
        value, *gradients = _kernel.mmd_with_gradient(_array(x), _array(y), **options)
        ctx.save_for_backward(
            *[
                torch.from_numpy(gradient).to(own.dtype)
                for gradient, own in zip(gradients, (x, y), strict=True)
            ]
        )
        return torch.tensor(value, dtype=torch.promote_types(x.dtype, y.dtype))

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, cotangent: torch.Tensor) -> Any:
        return *[cotangent * gradient for gradient in ctx.saved_tensors], None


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
    if not (torch.is_grad_enabled() and (x.requires_grad or y.requires_grad)):
        dtype = torch.result_type(x, y) if x.is_floating_point() else torch.float64
        return torch.tensor(_kernel.mmd(_array(x), _array(y), tol, **options), dtype=dtype)
    value: torch.Tensor = _Mmd.apply(x, y, {"tol": tol, **options})
    return value
