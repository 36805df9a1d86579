"""What the two drum recipes share: their data, and scoring on the sixteenth grid."""

import functools
from abc import abstractmethod
from pathlib import Path

import numpy as np

from handful.arrays import Floats
from handful.grooves.dataset import DrumData, Window
from handful.grooves.grid import on_grid
from handful.grooves.metrics import groove_figures
from handful.training.learner import Learner
from handful.training.settings import Settings


class Prepared:
    """The data with its windows and their grids, each made when first asked for."""

    def __init__(self, data: str) -> None:
        self.data = DrumData(data)
        self.windows = functools.cache(self.data.windows)
        self.grids = functools.cache(
            lambda split: np.stack([on_grid(window.hits) for window in self.windows(split)])
        )


@functools.lru_cache(maxsize=1)
def prepared(data: str, scratch: Path) -> Prepared:
    """The runs of a sweep share their `scratch`, and so this work."""
    return Prepared(data)


class DrumLearner(Learner):
    objective = "f1"
    option = "--model"

    def __init__(self, settings: Settings, data: str, scratch: Path) -> None:
        super().__init__(settings, data, scratch)
        self.drums = prepared(data, scratch)
        self.skipped = self.drums.data.skipped
        self.validated: list[Window] = self.drums.windows("validation")

    @abstractmethod
    def played(self, split: str) -> Floats:
        """The network's drums for each window of the split, on the grid."""

    def validation(self) -> dict[str, float]:
        return groove_figures(self.played("validation"), self.drums.grids("validation"))

    def test_figures(self) -> dict[str, float]:
        return groove_figures(self.played("test"), self.drums.grids("test"))
