"""Losses that make vectors of one class point the same way."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Proxies(nn.Module):
    """Cross-entropy over cosines with one learned direction per class.

    With a `margin`, the right class must lead by that much (Wang et al., CosFace, 2018).
    """

    def __init__(self, classes: int, width: int, sharpness: float = 16, margin: float = 0) -> None:
        super().__init__()
        self.directions = nn.Parameter(0.05 * torch.randn(classes, width))
        self._sharpness, self._margin = sharpness, margin

    def forward(self, vectors: Tensor, targets: Tensor) -> Tensor:
        cosines = (functional.normalize(vectors) @ functional.normalize(self.directions).T).float()
        handicap = cosines.new_full((len(targets), 1), -self._margin)
        logits = self._sharpness * cosines.scatter_add(1, targets[:, None], handicap)
        return functional.cross_entropy(logits, targets, label_smoothing=0.1)


def contrast(vectors: Tensor, sources: Tensor, sharpness: float) -> Tensor:
    """Each vector must pick out the others of its source (Khosla et al., SupCon, 2020)."""
    with torch.autocast(vectors.device.type, enabled=False):
        vectors = functional.normalize(vectors.float())
        logits = (sharpness * vectors @ vectors.T).fill_diagonal_(-1e4)
    mates = (sources[:, None] == sources).float().fill_diagonal_(0)
    return functional.cross_entropy(logits, mates / mates.sum(1, keepdim=True))


class Imitation(nn.Module):
    """A linear view of each vector must point where a teacher's vector does.

    The teacher's vectors are centred and half whitened on a `sample`, or their few strongest
    directions would be all that counts.
    """

    mean: Tensor
    axes: Tensor

    def __init__(self, width: int, sample: Tensor, directions: int = 256) -> None:
        super().__init__()
        self.register_buffer("mean", sample.mean(0))
        _, strengths, axes = torch.linalg.svd(sample - self.mean, full_matrices=False)
        self.register_buffer("axes", (axes.T / (strengths + 1e-6).sqrt())[:, :directions])
        self.project = nn.Linear(width, self.axes.shape[1])

    def forward(self, vectors: Tensor, taught: Tensor) -> Tensor:
        aims = (taught - self.mean) @ self.axes
        return 1 - functional.cosine_similarity(self.project(vectors).float(), aims.float()).mean()
