"""The Omniglot data set (Lake, Salakhutdinov and Tenenbaum; MIT): its download and its layout."""

from pathlib import Path

from handful.library.downloads import data_folder, fetch
from handful.media.collection import Example, read_collection

NAME = "omniglot"
BACKGROUND, EVALUATION = "images_background", "images_evaluation"
SITE = "https://raw.githubusercontent.com/brendenlake/omniglot/master/python/"
CHECKSUMS = {
    BACKGROUND: "md5:68d2efa1b9178cc56df9314c21c6e718",
    EVALUATION: "md5:6b91aef0f799c5bb55b94e3f2daec811",
}


def read_part(data: str, part: str) -> list[Example] | None:
    """One half of the set, if `data` is `omniglot` or a folder with that half or its zip."""
    if data == NAME:
        return read_collection(
            fetch(f"{SITE}{part}.zip", CHECKSUMS[part], data_folder(NAME)), "image", 2
        )
    for path in (Path(data, part), Path(data, f"{part}.zip")):
        if path.exists():
            return read_collection(path, "image", 2)
    return None


def read_data(data: str) -> list[Example]:
    """The background alphabets, or any labelled collection of images."""
    return read_part(data, BACKGROUND) or read_collection(data, "image")
