"""Small stand-ins for the inputs, which fit inside a page."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from handful.arrays import Floats
from handful.encoders.sound_features import onset
from handful.errors import UnreadableError
from handful.media.audio import read_audio
from handful.media.encode import encode_audio
from handful.media.images import opaque, read_image
from handful.media.items import Item
from handful.media.notation import read_score
from handful.parallel import in_order
from handful.progress import track

_EXCERPT_RATE, _EXCERPT_SECONDS, _OUTLINE_POINTS = 32_000, 4, 48
_THUMBNAIL_SIDE = 160
_MOST_NOTES, _TUNE_SECONDS = 600, 20


def previews(items: Sequence[Item]) -> list[dict[str, Any] | None]:
    """A `url` each: a thumbnail, or a sound's first seconds with their `outline` for drawing.

    A melody has `notes` instead, which the page draws and plays itself.
    """
    return list(track(in_order(_preview, items), len(items), "Writing the page"))


def _preview(item: Item) -> dict[str, Any] | None:
    try:
        if item.kind == "melody":
            return _notes(item)
        return _thumbnail(item) if item.kind == "image" else _excerpt(item)
    except UnreadableError:
        return None


def data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def sound_url(samples: Floats, rate: int) -> str:
    return data_url("audio/mpeg", encode_audio(samples, rate, "libmp3lame"))


def turned_up(samples: Floats, peak: float) -> Floats:
    """Sounds play at one level, but near-silence must not become a blast of noise."""
    return samples * min(30, 0.7 / peak)


def _thumbnail(item: Item) -> dict[str, Any]:
    image, buffer = opaque(read_image(item.file(), _THUMBNAIL_SIDE)), io.BytesIO()
    image.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    # The photo's own tags, with where it was taken, stay out of the page.
    image.info.clear()
    image.save(buffer, "JPEG", quality=80)
    return {"url": data_url("image/jpeg", buffer.getvalue())}


def _notes(item: Item) -> dict[str, Any] | None:
    score = read_score(item.file())
    if not len(score):
        return None
    score = score.only(slice(_MOST_NOTES))
    starts, ends = score.seconds_at(score.starts), score.seconds_at(score.starts + score.lengths)
    times = np.stack([starts - starts[0], np.minimum(ends - starts, 4)], axis=1)
    notes = np.column_stack(
        [np.rint(1000 * times), score.pitches, score.velocities, score.on_drums]
    )
    return {"notes": notes[times[:, 0] < _TUNE_SECONDS].astype(int).tolist()}


def _excerpt(item: Item) -> dict[str, Any] | None:
    samples = read_audio(item.open(), _EXCERPT_RATE)
    if not samples.any():
        return None
    samples = samples[max(0, onset(samples) - _EXCERPT_RATE // 50) :]
    samples = samples[: _EXCERPT_SECONDS * _EXCERPT_RATE]
    samples = turned_up(samples, float(np.abs(samples).max()))
    parts = np.array_split(np.abs(samples), _OUTLINE_POINTS)
    outline = [round(14 * float(part.max(initial=0))) for part in parts]
    return {"url": sound_url(samples, _EXCERPT_RATE), "outline": outline}
