"""From what `--encoder` or `encoder=` says to an encoder."""

import functools
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from handful.encoders.backbones import backbone_encoder
from handful.encoders.base import Encoder
from handful.encoders.function import Function, FunctionEncoder
from handful.encoders.onnx import OnnxEncoder
from handful.errors import HandfulError, cause, needs_extra
from handful.files import PathLike, user_path
from handful.media.items import Item, main_kind
from handful.media.kinds import Kind

log = logging.getLogger(__name__)

EncoderChoice = PathLike | Encoder | Function | None

SOUND, MELODY, DRAWINGS, PHOTOS = "sound", "melody", "drawings", "photos"
SHIPPED = (SOUND, MELODY, DRAWINGS)
PHOTO_BACKBONE = "hf:facebook/dinov2-small"
WEIGHTS = Path(__file__).with_name("weights")
RUN_MODEL_NAME = "encoder.onnx"

_NAMED_KINDS: dict[str, Kind] = {
    SOUND: "sound",
    MELODY: "melody",
    DRAWINGS: "image",
    PHOTOS: "image",
}


@functools.cache
def shipped_encoder(name: str) -> OnnxEncoder:
    return OnnxEncoder(name, (WEIGHTS / f"{name}.onnx").read_bytes(), travels=False)


def kind_wanted(choice: EncoderChoice) -> Kind | None:
    """The kind that this choice reads, or None if that is told from the inputs."""
    if isinstance(choice, Encoder):
        return choice.kind
    if choice is None or callable(choice):
        return None
    if (name := os.fspath(choice)) in _NAMED_KINDS:
        return _NAMED_KINDS[name]
    return None if hub_name(name) else _trained_encoder(name).kind


def hub_name(choice: PathLike) -> str | None:
    """The model's name at Hugging Face, if the choice is one."""
    name = PHOTO_BACKBONE if choice == PHOTOS else os.fspath(choice)
    if name.startswith("timm:"):
        return "timm/" + name.removeprefix("timm:").removeprefix("timm/")
    return name.removeprefix("hf:") if name.startswith("hf:") else None


def default_encoder_name(items: Sequence[Item]) -> str:
    if (kind := main_kind(items)) != "image":
        return SOUND if kind == "sound" else MELODY
    from handful.encoders.image_features import are_drawings

    if are_drawings(items):
        log.info("These look like drawings, so the encoder is '%s'.", DRAWINGS)
        return DRAWINGS
    log.info("These look like photos, so the encoder is %s.", PHOTO_BACKBONE)
    return PHOTOS


def choose_encoder(choice: EncoderChoice, items: Sequence[Item] = ()) -> Encoder:
    """`items` decide what the choice leaves open."""
    choice = default_encoder_name(items) if choice is None else choice
    if isinstance(choice, Encoder):
        return choice
    kind = main_kind(items)
    if callable(choice):
        return FunctionEncoder(choice, kind)
    if choice in SHIPPED:
        return shipped_encoder(choice)
    if (name := hub_name(choice)) is None:
        return _trained_encoder(os.fspath(choice))
    if kind == "image" or choice == PHOTOS:
        return backbone_encoder(name)
    if kind == "melody":
        raise HandfulError(f"{choice} reads sounds or images, not melodies")
    with needs_extra("hub", f"--encoder {choice}"):
        from handful.encoders.hub_audio import HubAudioEncoder
    return HubAudioEncoder(name)


def _trained_encoder(name: str) -> OnnxEncoder:
    path = user_path(name)
    if not path.exists():
        raise HandfulError(
            f"no encoder {name!r}. Give {', '.join(_NAMED_KINDS)}, the folder of a training "
            "run, its .onnx file, hf:NAME or timm:NAME."
        )
    model = path / RUN_MODEL_NAME if path.is_dir() else path
    try:
        return _opened(name, model.read_bytes())
    except OSError as error:
        raise HandfulError(f"cannot read the encoder {model}: {cause(error)}") from error


# A command asks for the kind first, and for the encoder once it has found its inputs.
_opened = functools.lru_cache(maxsize=1)(OnnxEncoder)
