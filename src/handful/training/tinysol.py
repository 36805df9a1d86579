"""The TinySOL data set (Cella et al., Ircam; CC BY 4.0): its download and its layout."""

import logging
import shutil
import tarfile
from pathlib import Path

from filelock import FileLock

from handful.library.downloads import data_folder, fetch
from handful.media.collection import Example, manifest_examples, read_collection

log = logging.getLogger(__name__)

NAME = "tinysol"
METADATA, ARCHIVE = "TinySOL_metadata.csv", "TinySOL.tar.gz"
SITE = "https://zenodo.org/record/3685367/files/"
CHECKSUMS = {
    METADATA: "md5:a86c9bb115f69e61f2f25872e397fc4a",
    ARCHIVE: "md5:36030a7fe389da86c3419e5ee48e3b7f",
}


def read_data(data: str) -> list[Example]:
    """`tinysol` downloads that set. A local copy of it, or any labelled collection, is read."""
    folder = download() if data == NAME else Path(data)
    for metadata in (folder / "annotation" / METADATA, folder / METADATA):
        if metadata.is_file():
            audio = (folder / name for name in ("audio", "TinySOL") if (folder / name).is_dir())
            return _present(manifest_examples(metadata, next(audio, folder)), metadata)
    return read_collection(data, "sound")


def _present(examples: list[Example], metadata: Path) -> list[Example]:
    present = [example for example in examples if example.item.path]
    if len(present) < len(examples):
        log.warning(
            "only %d of the %d files in %s are there", len(present), len(examples), metadata
        )
    return present


def download() -> Path:
    """Fetches, checks and unpacks the set into the cache folder, unless it is there."""
    folder = data_folder(NAME)
    with FileLock(folder / ".lock"):
        fetch(SITE + METADATA, CHECKSUMS[METADATA], folder / "annotation")
        if not (folder / "audio").is_dir():
            archive, draft = fetch(SITE + ARCHIVE, CHECKSUMS[ARCHIVE], folder), folder / "unpacking"
            shutil.rmtree(draft, ignore_errors=True)
            log.info("unpacking %s", archive)
            with tarfile.open(archive) as tar:
                tar.extractall(draft, filter="data")
            (draft / "TinySOL" if (draft / "TinySOL").is_dir() else draft).rename(folder / "audio")
            shutil.rmtree(draft, ignore_errors=True)
            archive.unlink()
    return folder
