"""Images to what image networks read, in training and in use."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from handful.arrays import Floats
from handful.encoders import ink
from handful.encoders.framing import framed
from handful.encoders.preparing import Step
from handful.errors import UnreadableError
from handful.media.images import opaque, read_image
from handful.media.items import Item

_MOST_INSPECTED = 60
_PHOTOS_TOLERATED = 0.2
_CROP_MARGIN = 1.15


def ink_steps(side: int) -> list[Step]:
    """To a drawing's framed ink, shaped 1 x side x side, or to None for a blank page."""

    def square(found: ink.Ink) -> Floats | None:
        if found.shading > ink.PHOTO_SHADING:
            raise UnreadableError("it looks like a photo, and the encoder is one for drawings")
        drawing = framed(found.depth, side)
        return None if drawing is None else drawing[None]

    return [_page, ink.find_ink, square]


def _page(item: Item) -> Image.Image:
    return read_image(item.file(), ink.READ_SIDE)


def photo_square(item: Item, side: int) -> Floats:
    """The whole photo squeezed to a square: 3 x side x side, from 0 to 1."""
    return colours(rgb(item, side).resize((side, side), Image.Resampling.BICUBIC))


def centre_crop(item: Item, side: int) -> Floats:
    """The easyfsl tutorial's input in testing."""
    return cropped_centre(rgb(item, 8 * side), side)


def cropped_centre(image: Image.Image, side: int) -> Floats:
    larger = int(side * _CROP_MARGIN)
    start = round((larger - side) / 2)
    resized = colours(image.resize((larger, larger), Image.Resampling.BILINEAR))
    return resized[:, start : start + side, start : start + side]


def rgb(item: Item, side: int) -> Image.Image:
    return opaque(read_image(item.file(), side)).convert("RGB")


def colours(image: Image.Image) -> Floats:
    return np.asarray(image, np.float32).transpose(2, 0, 1) / 255


def are_drawings(items: Sequence[Item]) -> bool:
    """Judged on a sample from all over the items."""
    images = [item for item in items if item.kind == "image"]
    shadings = []
    for item in images[:: 1 + len(images) // _MOST_INSPECTED]:
        try:
            shadings.append(ink.find_ink(_page(item)).shading)
        except UnreadableError:
            continue  # It is named when it is embedded.
    photos = sum(shading > ink.DRAWING_SHADING for shading in shadings)
    return photos <= _PHOTOS_TOLERATED * len(shadings)
