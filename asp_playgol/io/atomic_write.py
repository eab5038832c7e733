"""Replaces the content of a regular file, atomically where possible, and preserves its owner, mode and links."""

import errno
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from asp_playgol.io.signals import defer_stop_signals, suspend_stop_signals

TEMPORARY_FILE_GLOB = ".*.tmp"
"""Matches the file that remains if the process is killed between copying and renaming."""
_RENAME_ERRNOS = (errno.EPERM, errno.EINVAL, errno.ENOTSUP, errno.EACCES, errno.EROFS, errno.EBUSY)
"""The file's owner or mode cannot be copied, its directory is not writable, or it is a mount point."""


def open_temporary_file(target: Path) -> BinaryIO:
    """Return a temporary file on the file system of `target`. It is deleted even if the process is killed."""
    try:
        return _open_anonymous_file(
            next((directory for directory in target.parents if directory.exists()), target.parent)
        )
    except OSError:
        if target.is_file():  # it can still be overwritten in place
            return _open_anonymous_file(Path(tempfile.gettempdir()))
        raise


def _open_anonymous_file(directory: Path) -> BinaryIO:
    if sys.platform == "win32":  # there, tempfile retries for hours if the directory is not writable
        flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_BINARY | os.O_TEMPORARY
        return os.fdopen(os.open(_make_temporary_path(directory), flags), "w+b")
    return tempfile.TemporaryFile(dir=directory)


def _make_temporary_path(directory: Path) -> Path:
    return directory / TEMPORARY_FILE_GLOB.replace("*", os.urandom(8).hex())


def replace_content(target: Path, content: BinaryIO) -> None:
    """Give `target` the bytes of `content`: by renaming, or in place if that would break a hard link or fail."""
    with suspend_stop_signals():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            _replace_by_rename(target, content)
        elif target.stat().st_nlink > 1:
            _overwrite_in_place(target, content)
        else:
            try:
                _replace_by_rename(target, content)
            except OSError as error:
                if error.errno not in _RENAME_ERRNOS:
                    raise
                _overwrite_in_place(target, content)


def _replace_by_rename(target: Path, content: BinaryIO) -> None:
    """Copy `content` to a new file beside `target`, with the same permissions, and rename it to `target`."""
    temporary_path = _make_temporary_path(target.parent)
    try:
        with temporary_path.open("xb") as file:
            if target.exists():
                _copy_permissions(target, temporary_path)
            content.seek(0)
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())  # on Windows, this requires a writable handle
        temporary_path.replace(target)  # on Windows, only a closed file can be renamed
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _copy_permissions(target: Path, temporary_path: Path) -> None:
    target_status, temporary_status = target.stat(), temporary_path.stat()
    if sys.platform != "win32" and (target_status.st_uid, target_status.st_gid) != (
        temporary_status.st_uid,
        temporary_status.st_gid,
    ):
        os.chown(temporary_path, target_status.st_uid, target_status.st_gid)
    shutil.copystat(target, temporary_path)  # the mode, and on Linux the access control lists
    os.utime(temporary_path)


@defer_stop_signals()  # even in a caller's process: unlike a rename, an interrupted copy loses both contents
def _overwrite_in_place(target: Path, content: BinaryIO) -> None:
    """Copy `content` into `target`. The file is extended first, so a full disk leaves the old content intact."""
    size = target.stat().st_size
    try:
        _copy_from_offset(size, content, target)
    except OSError:
        with suppress(OSError):
            os.truncate(target, size)
        raise
    _copy_from_offset(0, content, target)
    os.truncate(target, content.tell())


def _copy_from_offset(offset: int, content: BinaryIO, target: Path) -> None:
    with target.open("r+b") as file:
        content.seek(offset)
        file.seek(offset)
        shutil.copyfileobj(content, file)
        file.flush()
        os.fsync(file.fileno())
