import numpy as np
import pytest
from PIL import Image

from handful.encoders.framing import FILL, SIDE, framed


@pytest.mark.parametrize("shape", [(20, 20), (41, 42), (77, 30), (300, 451)])
def test_a_bold_drawing_is_scaled_as_pillow_would(shape):
    blocks = np.uint8([[255, 0, 255], [255, 255, 0], [0, 128, 255]])
    drawing = np.asarray(Image.fromarray(blocks).resize(shape, Image.Resampling.NEAREST))
    sheet = np.pad(drawing, 200)
    reach = max(shape) / FILL / 2
    y, x = np.divide(sheet.shape, 2)
    box = (x - reach, y - reach, x + reach, y + reach)
    scaled = Image.fromarray(sheet / np.float32(255)).resize(
        (SIDE, SIDE), Image.Resampling.BILINEAR, box
    )
    assert np.abs(framed(sheet) - np.asarray(scaled)).max() < 1e-3
