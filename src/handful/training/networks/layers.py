"""Layers that the shipped networks share."""

import copy
from typing import TypeVar

import torch
from torch import Tensor, nn

M = TypeVar("M", bound=nn.Module)


class Normed(nn.Module):
    """A layer and its batch norm, which `fold` merges into it."""

    def __init__(self, layer: nn.Conv2d | nn.Linear, gain: float = 1.0) -> None:
        super().__init__()
        self.layer = layer
        kind = nn.BatchNorm2d if isinstance(layer, nn.Conv2d) else nn.BatchNorm1d
        norm = kind(len(layer.weight))
        nn.init.constant_(norm.weight, gain)
        self.norm: nn.Module = norm

    def forward(self, x: Tensor) -> Tensor:
        normed: Tensor = self.norm(self.layer(x))
        return normed

    def fold(self) -> None:
        if isinstance(self.norm, nn.BatchNorm2d) and isinstance(self.layer, nn.Conv2d):
            self.layer = nn.utils.fuse_conv_bn_eval(self.layer, self.norm)
        elif isinstance(self.norm, nn.BatchNorm1d) and isinstance(self.layer, nn.Linear):
            self.layer = nn.utils.fuse_linear_bn_eval(self.layer, self.norm)
        self.norm = nn.Identity()


class Stage(nn.Module):
    """A convolution that shrinks the picture, then a residual one."""

    def __init__(self, shrink: nn.Conv2d, kernel: tuple[int, int]) -> None:
        super().__init__()
        width, padding = shrink.out_channels, (kernel[0] // 2, kernel[1] // 2)
        self.shrink = Normed(shrink)
        self.refine = Normed(nn.Conv2d(width, width, kernel, 1, padding, bias=False), 0.5)

    def forward(self, x: Tensor) -> Tensor:
        x = self.shrink(x).relu_()
        refined: Tensor = (x + self.refine(x)).relu_()
        return refined


def folded(network: M) -> M:
    """A copy for export: without batch norms, and with weights that 16 bits hold exactly."""
    network = copy.deepcopy(network).eval()
    for module in list(network.modules()):
        if isinstance(module, Normed):
            module.fold()
    return network.half().float()


def take_shapes(network: nn.Module, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    """A hook that sizes a network's layers to the weights that it is about to load."""
    for name, own in network.state_dict(prefix=prefix, keep_vars=True).items():
        if name in state and state[name].shape != own.shape:
            own.data = torch.empty_like(state[name], device=own.device, dtype=own.dtype)


def channels_last(network: M) -> M:
    """In the memory layout that convolutions train fastest in."""
    network.to(memory_format=torch.channels_last)
    return network
