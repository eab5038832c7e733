"""The output directory of a batch. A cell is complete once its file is in cells/; the other files derive from those."""

import json
import platform
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from itertools import count
from pathlib import Path
from typing import Any

import filelock

from asp_playgol.api import Report
from asp_playgol.batch.batch_file import PLOT_FORMATS, BatchCell, BatchFile, PlotSettings
from asp_playgol.batch.csv_reports import TASK_COLUMNS
from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.atomic_write import TEMPORARY_FILE_GLOB
from asp_playgol.io.fingerprints import compute_release_digest
from asp_playgol.io.output import check_output, make_output_directory, write_text
from asp_playgol.logic.clauses import format_clause

_FORMAT_VERSION = 1
_RECORD_FORMAT = "asp-playgol batch"
_CELL_FORMAT = "asp-playgol batch cell"

type CellReport = Mapping[str, Any]
"""The output of `build --json`, with the key `tests` (the number of test examples) added to each task."""


class BatchDirectory:
    """Reads and writes the files in the output directory `path`."""

    def __init__(self, path: Path, plot_format: str = PlotSettings.format) -> None:
        self.results_path = path / "results.csv"
        self.summary_path = path / "summary.csv"
        self.plot_path = path / f"plot.{plot_format}"
        self._path = path
        self._record_path = path / "record.json"
        self._cells_path = path / "cells"
        self._plot_paths: list[Path] = []
        """The plots that a batch wrote here, or will write. A plot in another format is the user's file."""

    @contextmanager
    def lock_for_batch(self, batch: BatchFile) -> Iterator[None]:
        """Lock the directory, archive the reports of any other batch, and write the record of `batch`.

        The operating system releases the lock if this process is killed.
        """
        make_output_directory(self._path)
        with ExitStack() as stack:
            try:
                stack.enter_context(filelock.FileLock(self._path / ".lock", timeout=0))
            except filelock.Timeout:
                raise InputError(f"{self._path}: another batch is running in this directory") from None
            except OSError as error:
                raise InputError(f"{self._path}: cannot be locked: {error.strerror}") from None
            for path in (self.results_path, self.summary_path, self.plot_path, self._record_path):
                check_output(path)
            record = _create_record(batch)
            self._archive_previous_reports(record)
            record["plots"] = [path.name for path in self._plot_paths]
            make_output_directory(self._cells_path)
            for temporary_file in self._cells_path.glob(TEMPORARY_FILE_GLOB):
                temporary_file.unlink()
            _write_document(self._record_path, _RECORD_FORMAT, record)
            yield

    def delete_summary_and_plots(self) -> None:
        for path in filter(Path.is_file, (self.summary_path, *self._plot_paths)):
            path.unlink()

    def read_cell(self, cell: BatchCell) -> CellReport | None:
        """Return the stored report of `cell`, or None if it is missing or damaged."""
        report = read_cell_file(self._cells_path / f"{cell.key}.json")
        return report if report and len(report["tasks"]) == len(cell.build_file.tasks) else None

    def write_cell(self, cell: BatchCell, report: Report) -> CellReport:
        """Store the programs and results of `report`, and return the results in their stored form."""
        tasks = [
            {**result.to_json(), "tests": len(task.test) + len(task.test_negative)}
            for task, result in zip(cell.build_file.tasks, report.tasks, strict=True)
        ]
        cell_report = {"play": report.play.to_json(), "tasks": tasks}
        write_text(self._cells_path / f"{cell.key}.pl", _format_programs(report))
        content = {"settings": _serialize_settings(cell), **cell_report}
        _write_document(self._cells_path / f"{cell.key}.json", _CELL_FORMAT, content)
        return cell_report

    def _archive_previous_reports(self, record: Mapping[str, Any]) -> None:
        """Move the reports to the next free earlier/N, if they are of other cells than those of `record`."""
        previous_record = _read_document(self._record_path, _RECORD_FORMAT)
        recorded_plot_paths = self._list_recorded_plots(previous_record) if previous_record else []
        self._plot_paths = [*dict.fromkeys([*filter(Path.exists, recorded_plot_paths), self.plot_path])]
        # The record is archived last: without it, the files that a killed run leaves would seem to belong to the user.
        report_paths = (self.results_path, self.summary_path, *self._plot_paths, self._record_path)
        existing_paths = [path for path in report_paths if path.exists()]
        unrecorded_paths = [
            path
            for path in existing_paths
            if previous_record is None or (path == self.plot_path and path not in recorded_plot_paths)
        ]
        if unrecorded_paths:
            raise InputError(
                f"{unrecorded_paths[0]}: the file exists, and no valid record.json shows that a batch wrote it. "
                "Use another output directory."
            )
        if previous_record and previous_record.get("cells") != record["cells"]:
            candidates = (self._path / "earlier" / str(number) for number in count(1))
            archive_directory = next(path for path in candidates if not path.exists())
            make_output_directory(archive_directory)
            for path in existing_paths:
                path.rename(archive_directory / path.name)
            self._plot_paths = [self.plot_path]

    def _list_recorded_plots(self, record: Mapping[str, Any]) -> list[Path]:
        """Return the paths of the plots that `record` names. Earlier releases name none, and wrote plot.png."""
        names = record["plots"] if isinstance(record.get("plots"), list) else ["plot.png"]
        paths = (self.plot_path.with_suffix(f".{plot_format}") for plot_format in PLOT_FORMATS)
        return [path for path in paths if path.name in names]


def read_cell_file(path: Path) -> CellReport | None:
    """Return the cell report in the file `path`, or None if the file is missing or lacks a required key."""
    match report := _read_document(path, _CELL_FORMAT):
        case {"play": {"cut_short": bool(), "seconds": int() | float()}, "tasks": list(tasks)}:
            if all(isinstance(task, dict) and task.keys() >= {*TASK_COLUMNS} for task in tasks):
                return report
    return None


def _read_document(path: Path, expected_format: str) -> dict[str, Any] | None:
    """Return the JSON object in `path`, or None unless it has `expected_format`. A newer version is an error."""
    with suppress(OSError, ValueError):
        document: dict[str, Any] = json.loads(path.read_bytes())
        match document:
            case {"format": format_name, "version": int(format_version)} if format_name == expected_format:
                if format_version > _FORMAT_VERSION:
                    raise InputError(
                        f"{path}: version {format_version} is newer than this release reads. Upgrade asp-playgol."
                    )
                return document
    return None


def _write_document(path: Path, format_name: str, content: Mapping[str, Any]) -> None:
    document = {"format": format_name, "version": _FORMAT_VERSION, **content}
    write_text(path, json.dumps(document, indent=1, ensure_ascii=False, default=repr) + "\n")


def _create_record(batch: BatchFile) -> dict[str, Any]:
    """Return the content of record.json: the software versions, and the settings of each cell of `batch`."""
    versions = {name: version(name) for name in ("clingo", "numpy")}
    with suppress(PackageNotFoundError):  # a checkout that is not installed has only its code digest
        versions["asp-playgol"] = version("asp-playgol")
    return {
        "versions": {**versions, "python": platform.python_version(), "code": compute_release_digest()},
        "platform": platform.platform(),
        "grid": batch.grid,
        "cells": [{"cell": cell.key, "point": cell.point, **_serialize_settings(cell)} for cell in batch.cells],
    }


def _serialize_settings(cell: BatchCell) -> dict[str, Any]:
    build_file = cell.build_file
    return {
        "domain": build_file.domain.label,
        "options": build_file.domain.options,
        "play": build_file.play.to_json(),
        "build": build_file.build.to_json(),
        "tasks": cell.task_provenance,
    }


def _format_programs(report: Report) -> str:
    """Return Prolog text with the clauses of each task of `report`, and then each called library clause once."""
    lines = []
    for result in report.tasks:
        suffix = ", timed out" if result.solved and result.timed_out else ""
        lines.append(f"% {quote_value(result.name)}: {result.status}{suffix}")
        lines += map(format_clause, result.program[: result.clauses])
    task_clauses = {clause for result in report.tasks for clause in result.program[: result.clauses]}
    library_clauses = dict.fromkeys(
        clause for result in report.tasks for clause in result.program if clause not in task_clauses
    )
    if library_clauses:
        lines += ["", "% From the library", *map(format_clause, library_clauses)]
    return "\n".join(lines) + "\n"
