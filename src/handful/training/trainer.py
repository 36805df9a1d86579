"""The one Lightning trainer that every recipe runs on."""

import contextlib
import logging
import math
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.accelerators import CUDAAccelerator, MPSAccelerator
from lightning.pytorch.loggers import TensorBoardLogger
from lightning.pytorch.plugins import TorchCheckpointIO
from lightning.pytorch.profilers import SimpleProfiler

from handful.errors import HandfulError
from handful.files import atomic_write
from handful.training.learner import DivergedError, Learner

log = logging.getLogger(__name__)

BEST, LAST = "checkpoints/best.ckpt", "checkpoints/last.ckpt"

History = list[dict[str, float]]
Watcher = Callable[[History], bool]
"""Sees the history after each validation, and says whether to stop."""

_SAVE_SECONDS = 60


def kept_checkpoint(step: float) -> str:
    return f"checkpoints/step-{int(step)}.ckpt"


class _SafeCheckpoints(TorchCheckpointIO):
    """A kill leaves the previous checkpoint whole, and loading one runs no code from it."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        with atomic_write(path) as file:
            torch.save(checkpoint, file)

    def load_checkpoint(self, path: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            checkpoint: dict[str, Any] = torch.load(path, "cpu", weights_only=True)
        except Exception as error:  # PyTorch raises many kinds for a bad file.
            raise HandfulError(f"the checkpoint {path} is damaged or missing") from error
        return checkpoint


class _Milestones(Callback):
    """Validates at the start, at intervals and at the end, and keeps the best and last states."""

    def __init__(self, learner: Learner, folder: Path, watcher: Watcher | None) -> None:
        self.history: History = []
        self._losses: list[float] = []
        self._learner, self._folder, self._watcher = learner, folder, watcher
        self._started = self._saved = time.monotonic()

    def state_dict(self) -> dict[str, Any]:
        seconds = time.monotonic() - self._started
        return {"history": self.history, "seconds": seconds, "losses": self._losses}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history, self._losses = state_dict["history"], state_dict.get("losses", [])
        self._started -= state_dict["seconds"]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not self.history:
            self._validate(trainer)

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, *args: Any
    ) -> None:
        self._losses.append(float(outputs["loss"]))
        settings, step = self._learner.settings, trainer.global_step
        due = step % settings.validate_every == 0 or step == settings.steps
        if due:
            self._validate(trainer)
        if due or trainer.strategy.broadcast(time.monotonic() - self._saved > _SAVE_SECONDS):
            trainer.save_checkpoint(self._folder / LAST)
            self._saved = time.monotonic()
            if trainer.is_global_zero and not due:
                log.info("step %d of %d", step, settings.steps)

    def _validate(self, trainer: Trainer) -> None:
        learner, step = self._learner, trainer.global_step
        figures = {}
        if trainer.is_global_zero:
            learner.eval()
            with torch.no_grad():
                figures = learner.validation()
            learner.train()
        figures = trainer.strategy.broadcast(figures)
        if not all(map(math.isfinite, figures.values())):
            raise DivergedError("the network's output", step, learner.settings)
        if self._losses:
            figures["train_loss"] = sum(self._losses) / len(self._losses)
            self._losses = []
        reached = figures[learner.objective]
        best = all(reached > past[learner.objective] for past in self.history)
        self.history.append({"step": step, "seconds": time.monotonic() - self._started, **figures})
        trainer.should_stop = reached >= (learner.settings.stop_at or math.inf)
        if best:
            trainer.save_checkpoint(self._folder / BEST, weights_only=True)
        if learner.settings.keep_checkpoints and step:
            trainer.save_checkpoint(self._folder / kept_checkpoint(step), weights_only=True)
        if self._watcher and self._watcher(self.history):
            trainer.should_stop = True
        if trainer.is_global_zero:
            for logger in trainer.loggers:
                logger.log_metrics({f"validation/{k}": v for k, v in figures.items()}, step)
            shown = figure_text(learner.objective, reached) + (" (best)" if best and step else "")
            level = logging.DEBUG if self._watcher else logging.INFO
            log.log(level, "step %d of %d: validation %s", step, trainer.max_steps, shown)


def figure_text(name: str, value: float) -> str:
    return f"{value:.1%}" if name == "accuracy" else f"{name.upper()} {value:.3f}"


def fit(learner: Learner, folder: Path, watcher: Watcher | None = None) -> History:
    """Trains, from the last checkpoint if there is one. The learner ends in its best state."""
    settings = learner.settings
    accelerator = choose_accelerator(settings.accelerator)
    available = torch.cuda.device_count() if accelerator == "cuda" else 1
    devices = available if settings.devices == "auto" else settings.devices
    if accelerator != "cpu" and devices > available:
        raise HandfulError(f"devices is {devices}, but {accelerator} has {available}")
    milestones, checkpoints = _Milestones(learner, folder, watcher), _SafeCheckpoints()
    with _quiet_lightning():
        trainer = Trainer(
            accelerator=accelerator,
            devices=devices,
            strategy=learner.parallel_strategy if devices > 1 else "auto",
            precision=choose_precision(settings.precision, accelerator, learner.mixed_on_cpu),
            max_steps=settings.steps,
            logger=TensorBoardLogger(folder, "tensorboard", "", default_hp_metric=False),
            log_every_n_steps=min(10, settings.steps),
            profiler=SimpleProfiler(folder, "profile") if settings.profile else None,
            callbacks=[milestones],
            plugins=[checkpoints],
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
            use_distributed_sampler=False,
        )
        last = folder / LAST
        try:
            trainer.fit(learner, ckpt_path=last if last.exists() else None)
        except SystemExit as error:
            # Lightning turns Ctrl-C into an exit with status 1, which here means "done".
            raise KeyboardInterrupt from error
    load_weights(learner, folder / BEST)
    return milestones.history


def load_weights(learner: Learner, checkpoint: Path) -> None:
    learner.load_state_dict(_SafeCheckpoints().load_checkpoint(checkpoint)["state_dict"])
    learner.cpu().eval()


def choose_accelerator(wanted: str) -> str:
    present = {"cuda": CUDAAccelerator.is_available(), "mps": MPSAccelerator.is_available()}
    if wanted == "auto":
        return next((name for name, found in present.items() if found), "cpu")
    if not present.get(wanted, True):
        raise HandfulError(f"accelerator is {wanted!r}, but PyTorch finds no such device")
    return wanted


def choose_precision(wanted: str, accelerator: str, mixed_on_cpu: bool) -> Any:
    if wanted != "auto":
        return wanted
    if accelerator == "cuda":
        return "bf16-mixed" if torch.cuda.is_bf16_supported(False) else "16-mixed"
    # Without hardware for it, bfloat16 is slower than float32.
    if accelerator == "cpu" and mixed_on_cpu and torch.cpu._is_avx512_bf16_supported():
        return "bf16-mixed"
    return "32-true"


@contextlib.contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Its tips and warnings are about choices that are ours, not the user's."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"lightning\.|torch\.")
        yield
