"""The files that `build --out` and `build --emit-lp` write for each task."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from asp_playgol.config.build_file import BuildFile
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import InputError
from asp_playgol.io.output import (
    check_output,
    check_output_directory,
    is_same_output,
    make_output_directory,
    rename_stale_file,
    write_text,
)
from asp_playgol.logic.names import create_file_stems
from asp_playgol.programs.storage.formats import SavedProgram
from asp_playgol.tasks import Result
lazy from asp_playgol.fill.stored_data import format_save_notes

_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[\d¹²³]", re.IGNORECASE)
_MAX_LISTED_PATHS = 5


class TaskOutputs:
    """Writes each task's program and encoding as soon as its result arrives."""

    def __init__(
        self,
        build_file: BuildFile,
        selected_tasks: Sequence[str],
        program_directory: Path | None,
        encoding_directory: Path | None,
        library_path: Path | None,
    ) -> None:
        """Validate all output paths, so that an invalid one is rejected before learning, and create the directories."""
        self._domain = build_file.domain
        self._stale_paths: list[Path] = []
        self._data_notes: dict[Path, list[str]] = {}
        directories = {
            suffix: directory
            for suffix, directory in ((".json", program_directory), (".lp", encoding_directory))
            if directory
        }
        stems = create_file_stems(task.name for task in build_file.tasks) if directories else {}
        self._pending_paths = {
            name: [directory / f"{_escape_device_name(stem)}{suffix}" for suffix, directory in directories.items()]
            for name, stem in stems.items()
            if not selected_tasks or name in selected_tasks
        }
        for directory in directories.values():
            check_output_directory(directory)
        if library_path and str(library_path) == "-":
            raise InputError("--save-library: expected a file, since the results go to standard output")
        for path in self._list_pending_paths():
            check_output(path)
            if library_path and is_same_output(path, library_path):
                raise InputError(f"--save-library: {path} is also the output file of a task. Choose another path.")
        for directory in directories.values():
            make_output_directory(directory)

    def save_result(self, result: Result) -> None:
        """Write the files of `result`. An existing file for which it has no content is renamed as stale."""
        for path in self._pending_paths.get(result.name, ()):
            if path.suffix == ".json" and result.solved:
                self._save_program(result, path)
            elif path.suffix == ".lp" and result.encoding:
                write_text(path, result.encoding)
            elif stale_path := rename_stale_file(path):
                self._stale_paths.append(stale_path)
        self._pending_paths.pop(result.name, None)

    def list_notes(self) -> Iterator[str]:
        """Yield notes on the data in the saved programs, and on the files of earlier runs."""
        for path in sorted(self._data_notes):
            yield from self._data_notes[path]
        if self._stale_paths:
            yield f"Earlier results of tasks that are now unsolved were renamed: {_format_paths(self._stale_paths)}."
        if outdated_paths := [path for path in self._list_pending_paths() if path.is_file()]:
            yield f"These are from an earlier run, as their tasks did not finish: {_format_paths(outdated_paths)}."

    def _save_program(self, result: Result, path: Path) -> None:
        program = SavedProgram.of(result, self._domain)
        program.save(path)
        # Only the primitives of a text domain hold look-up tables and texts.
        if isinstance(self._domain, DomainSpec) and self._domain.load().writes_text:
            self._data_notes[path] = format_save_notes(program, path)

    def _list_pending_paths(self) -> list[Path]:
        return [path for paths in self._pending_paths.values() for path in paths]


def _escape_device_name(stem: str) -> str:
    """Return `stem`, with a leading underscore if Windows reserves it for a device. No other stem starts with one."""
    return f"_{stem}" if sys.platform == "win32" and _WINDOWS_DEVICE.fullmatch(stem) else stem


def _format_paths(paths: Sequence[Path]) -> str:
    """Return the first of the sorted `paths`, and the number of the others."""
    listing = ", ".join(map(str, sorted(paths)[:_MAX_LISTED_PATHS]))
    return f"{listing} and {len(paths) - _MAX_LISTED_PATHS:,} more" if len(paths) > _MAX_LISTED_PATHS else listing
