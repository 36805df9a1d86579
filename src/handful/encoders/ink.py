"""Finds the ink in a picture of a drawing, whatever its paper, light, colour, size and margin."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from handful.arrays import Floats, sliding
from handful.media.images import opaque

READ_SIDE = 400

Bytes = NDArray[np.uint8]

# Shading under which a picture is a drawing, and over which it is surely a photo.
DRAWING_SHADING, PHOTO_SHADING = 0.025, 0.06

_LEAST_CONTRAST = 14
_WORKING_SIDE = 1024


@dataclass(frozen=True)
class Ink:
    """`depth` is 0 on the paper. `shading` grows with the broad middle tones that photos have."""

    depth: Bytes
    shading: float


def find_ink(image: Image.Image) -> Ink:
    if max(image.size) > 2 * _WORKING_SIDE:
        image = image.reduce(max(image.size) // _WORKING_SIDE)
    image = opaque(image)
    grey = image if image.mode == "L" else image.convert("L")
    levels = np.asarray(grey)
    if (levels + 1).max() <= 1:  # Only black and white, which wraps round to 0.
        return Ink(~levels if _is_dark_on_light(levels, 128) else levels, 0.0)

    # Only a digital or a clipped background has one exact level all over.
    counts = np.array(grey.histogram())
    flat = bool(counts.max() > 0.3 * levels.size)
    if flat:
        darkest, lightest = np.flatnonzero(counts)[[0, -1]]
        dark_ink = _is_dark_on_light(levels, (darkest + lightest) / 2)
    else:
        dark_ink = _has_dark_details(grey)
    if image.mode == "RGB":
        # Yellow on white hardly shows in grey, but it does in one channel.
        red, green, blue = map(np.asarray, image.split())
        pick = np.minimum if dark_ink else np.maximum
        levels = max(levels, pick(pick(red, green), blue), key=lambda plane: plane[::4, ::4].std())
    page = levels if dark_ink else ~levels
    if flat:
        paper = np.uint8(np.percentile(_border(page), 75))
        depth = (paper - np.minimum(page, paper)).astype(np.float32)
    else:
        depth = _depth_under_uneven_light(page, dark_ink)
    deepest = float(depth.max() if flat else np.percentile(depth[depth >= depth.max() / 2], 80))
    if deepest < _LEAST_CONTRAST:
        return Ink(np.zeros_like(levels), 0.0)
    depth /= deepest
    floor = 0.1 if flat else 0.38
    inked = (255 * np.clip((depth - floor) / 0.35, 0, 1)).astype(np.uint8)
    return Ink(inked, _shading(depth, np.asarray(grey), flat))


def _shading(depth: Floats, grey: Bytes, flat: bool) -> float:
    middling = (depth > 0.16) & (depth < 0.7)
    broad = float(_spread(np.pad(middling, 1), 3, np.minimum).mean())
    if not flat:
        # A busy picture has marks all over, where a sheet of paper is mostly bare.
        return max(broad, 0.4 * (float((depth > 0.12).mean()) - 0.15))
    # A product on a white ground is solid like a blot of ink, but not of one tone.
    reach = max(2, max(depth.shape) // 50)
    solid = _spread(np.pad(depth > 0.06, reach), 2 * reach + 1, np.minimum)
    varied = solid.any() and np.ptp(np.percentile(grey[solid], [30, 70])) > _LEAST_CONTRAST
    return max(broad, float(solid.mean()) if varied else 0.0)


def _border(levels: Bytes) -> Bytes:
    return np.concatenate([levels[0], levels[-1], levels[:, 0], levels[:, -1]])


def _is_dark_on_light(levels: Bytes, middle: float) -> bool:
    """It is light on dark only if both the border and most of the picture are dark."""
    border = _border(levels)
    if np.count_nonzero(border > middle) > 0.5 * len(border):
        return True
    return bool((border > middle).mean() > 0.05 and (levels > middle).mean() > 0.6)


def _has_dark_details(grey: Image.Image) -> bool:
    """Whether what is too small to be light or shadow is mostly darker than its surroundings."""
    small = np.asarray(grey.resize((96, 96), Image.Resampling.BOX))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(small, 9, "edge"), (19, 19))
    surroundings = np.median(windows[:, :, ::3, ::3], axis=(2, 3))
    return bool(((small - surroundings) ** 3).sum() < 0)


def _depth_under_uneven_light(page: Bytes, dark_ink: bool) -> Floats:
    """Closing wipes out strokes and keeps shadows, which leaves the bare paper to compare with."""
    height, width = page.shape
    if min(height, width) > 150:
        padded = np.pad(page.astype(np.uint16), ((0, 1), (0, 1)), "edge")
        page = (padded[1:, 1:] + padded[1:, :-1] + padded[:-1, 1:] + padded[:-1, :-1] >> 2).astype(
            np.uint8
        )
    reach = max(height, width) // 4 | 1
    # What reaches the edge, such as the desk, goes on beyond it, and so is no stroke.
    wide = np.pad(page, reach - 1, "edge")
    paper = _spread(_spread(wide, reach, np.maximum), reach, np.minimum).astype(np.float32)
    depth = paper - page
    if dark_ink:
        # Ink absorbs a share of the light, so it is fainter in shadow.
        depth *= paper.mean() / np.maximum(paper, 0.5 * paper.mean() + 1)
    above_noise: Floats = np.maximum(depth - np.median(depth[::3, ::3]), 0)
    return above_noise


def _spread(values: np.ndarray, window: int, pick: np.ufunc) -> np.ndarray:
    """The largest or smallest value in each whole square window."""
    return sliding(pick, sliding(pick, values, window).T, window).T
