"""Public data sets, fetched once into the cache folder and checked."""

from pathlib import Path

import pooch

from handful import progress
from handful.encoders.cache import cache_folder
from handful.errors import HandfulError


def data_folder(name: str) -> Path:
    folder = cache_folder() / "data" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fetch(url: str, checksum: str, folder: Path) -> Path:
    name = url.rpartition("/")[2]
    pooch.get_logger().setLevel("INFO" if progress.shown else "WARNING")
    try:
        return Path(pooch.retrieve(url, checksum, name, folder, progressbar=progress.shown))
    except ValueError as error:
        raise HandfulError(f"the download of {url} fails its checksum") from error
    except OSError as error:
        raise HandfulError(
            f"cannot download {url} ({type(error).__name__}). "
            "Check the connection, or give the folder of a local copy as --data."
        ) from error
