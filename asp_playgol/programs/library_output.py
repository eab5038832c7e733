"""The file of `build --save-library`, which may also be the library that the build reads."""

import os
from pathlib import Path

from asp_playgol.io.inputs import InputSnapshot
from asp_playgol.io.output import check_output, is_same_output, open_output
from asp_playgol.programs.storage.formats import SavedLibrary


class LibraryOutput:
    """Writes a library to `path` at the end of a build."""

    def __init__(self, path: Path, source: object) -> None:
        """Raise InputError unless `path` can be written. `source` is the build's library, which is not yet read.

        If `source` is a path of the same file, that file is replaced only if it does not change in the meantime.
        """
        self._path = path
        is_in_place = isinstance(source, str | os.PathLike) and path.is_file() and is_same_output(path, source)
        self._snapshot = InputSnapshot(path) if is_in_place else None
        if is_in_place:
            with open_output(path, source=path) as output:
                output.discard_changes()
        else:
            check_output(path)

    def write_library(self, library: SavedLibrary) -> None:
        with open_output(self._path, source=self._path if self._snapshot else None) as output:
            if self._snapshot:
                self._snapshot.require_unchanged()
            library.save(output.stream)
