"""Several finished `groove` runs as one drummer, which is surer than any of them.

python -m handful.training.band FOLDER RUN...
"""

import json
import sys
from pathlib import Path

import torch
from torch import Tensor, nn

from handful.errors import HandfulError
from handful.training.recipes.groove import GrooveLearner, GrooveSettings
from handful.training.run import CONFIG, SCRATCH
from handful.training.trainer import LAST, load_weights


class Band(nn.Module):
    def __init__(self, members: list[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, own: Tensor, example: Tensor, style: Tensor) -> tuple[Tensor, ...]:
        outputs = zip(*(member(own, example, style) for member in self.members), strict=True)
        strokes, *others = map(torch.stack, outputs)
        chances = strokes.softmax(-1).mean(0)
        return ((chances + 1e-30).log(), *(other.mean(0) for other in others))


def export_band(folder: Path, runs: list[Path]) -> None:
    """From each run's last state. The first run's threshold holds."""
    learners = []
    for run in runs:
        plan = json.loads((run / CONFIG).read_bytes())
        learners.append(
            GrooveLearner(GrooveSettings(**plan["settings"]), plan["data"], folder / SCRATCH)
        )
        load_weights(learners[-1], run / LAST)
    if any(learner.styles != learners[0].styles for learner in learners):
        raise HandfulError("the runs were trained on different styles")
    learners[0].export_network(Band([learner.network for learner in learners]), folder)


if __name__ == "__main__":
    export_band(Path(sys.argv[1]), [Path(run) for run in sys.argv[2:]])
