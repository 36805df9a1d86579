"""Pretrained image backbones. Each is exported to ONNX at its first use, and kept."""

import contextlib
import hashlib
import logging
from pathlib import Path

from handful.encoders.cache import cache_folder
from handful.encoders.onnx import OnnxEncoder
from handful.errors import HandfulError, needs_extra
from handful.files import atomic_write, user_path

log = logging.getLogger(__name__)

# It goes up whenever `hub_images` would export another model.
_EXPORT_VERSION = 1


def backbone_encoder(model_name: str) -> OnnxEncoder:
    name, file = f"hf:{model_name}", _kept_file(model_name)
    with contextlib.suppress(OSError, HandfulError):
        return OnnxEncoder(name, file.read_bytes(), travels=False)
    with needs_extra("hub", f"The encoder {name}"):
        from handful.encoders.hub_images import exported_backbone

        log.info("Preparing %s. This happens once.", model_name)
        model = exported_backbone(model_name)
    try:
        with atomic_write(file) as kept:
            kept.write(model)
    except HandfulError as error:
        log.warning("%s", error)
    return OnnxEncoder(name, model, travels=False)


def _kept_file(model_name: str) -> Path:
    # A model in a local folder may be replaced by a better one.
    local = sorted(path for path in user_path(model_name).glob("*") if path.is_file())
    state = [(str(path.resolve()), path.stat().st_mtime_ns) for path in local]
    digest = hashlib.sha256(ascii((_EXPORT_VERSION, model_name, state)).encode()).hexdigest()
    return cache_folder() / "models" / f"{digest[:24]}.onnx"
