"""Taking back a sort."""

import contextlib
import errno
import os
from dataclasses import dataclass
from pathlib import Path

from handful.errors import HandfulError, cause
from handful.files import PathLike, user_path
from handful.library.journal import JOURNAL_NAME, Journal, Step, exclusive
from handful.library.placing import move_file, same_content
from handful.progress import track


@dataclass(frozen=True)
class Undone:
    """How many files were taken back, and those that were `kept`, each with the reason."""

    count: int
    kept: dict[str, str]


def undo_sort(folder: PathLike) -> Undone:
    """Takes back the latest sort into `folder`. Call it again for the one before.

    A copy that was edited since, or whose original is gone, is kept.

    Example:
        handful.undo_sort("sorted/")
    """
    root = user_path(folder)
    if not (root / JOURNAL_NAME).is_file():
        raise HandfulError(f"there is no sort to undo in {root}")
    with exclusive(root):
        journal = Journal(root)
        steps = next((run for run in reversed(journal.runs) if run), [])
        count, kept, blocked = 0, {}, list[Step]()
        for step in track(reversed(steps), len(steps), "Undoing"):
            try:
                count += _reverse(step, root)
            except OSError as error:
                kept[str(root / step.target)] = cause(error)
                # Only the journal knows where a moved file belongs, so it stays for another try.
                blocked += [step] if step.action == "move" else []
        journal.replace_last_run(blocked[::-1])
        for name in {Path(step.target).parent for step in steps}:
            with contextlib.suppress(OSError):
                (root / name).rmdir()
    return Undone(count, kept)


def _reverse(step: Step, root: Path) -> bool:
    origin, target = Path(step.origin), root / step.target
    if not os.path.lexists(target):
        return False
    if step.action == "link" and not step.earlier:
        if not target.is_symlink():
            raise OSError(errno.EINVAL, "it is no longer a link")
        target.unlink()
        return True
    home = root / step.earlier if step.earlier else origin
    # A link at home that points here would pass for a second copy.
    if same_content(home, target) and home.resolve() != target.resolve():
        target.unlink()
    elif step.earlier or step.action == "move":
        home.parent.mkdir(parents=True, exist_ok=True)
        move_file(target, home)
    else:
        raise OSError(errno.EINVAL, "it differs from its original, or the original is gone")
    return True
