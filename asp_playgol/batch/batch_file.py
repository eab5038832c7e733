"""Reads a batch file, which names a build file and a grid of settings, and expands the grid into cells."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from asp_playgol.config.build_file import BuildFile, read_build_file
from asp_playgol.config.task_files import MAX_FOLDS
from asp_playgol.errors import InputError, parse_mapping, quote_value
from asp_playgol.io.documents import DocumentValue, read_document
from asp_playgol.io.files import PathLike, parse_path
from asp_playgol.io.fingerprints import compute_digest, compute_release_digest

MEASURES = ("solved", "accuracy", "clauses", "seconds", "balanced_accuracy", "play_seconds")
PLOT_FORMATS = ("png", "svg", "pdf")
_MAX_CELLS = 10_000
_TRIAL_KEY = "trial"
_FOLD_KEY = "tasks.fold"

type GridPoint = Mapping[str, Any]
"""One value for each key of the grid."""


@dataclass(frozen=True)
class BatchCell:
    """One build of a batch."""

    point: GridPoint
    build_file: BuildFile
    key: str
    """A digest of all inputs that affect the cell's results."""
    task_provenance: Mapping[str, Any]
    """The task count, a digest of the tasks and the domain, and the overrides of `tasks`, for record.json."""


@dataclass(frozen=True)
class PlotSettings:
    """The `plot` section of a batch file."""

    x: str | None = None
    y: str | None = None
    title: str = ""
    compare: Mapping[str, Mapping[float, float]] = field(default_factory=dict)
    """Reference curves, by label."""
    format: str = PLOT_FORMATS[0]


@dataclass(frozen=True)
class BatchFile:
    """A validated batch. `cells` has one entry for each point of `grid`, in row-major order."""

    grid: Mapping[str, Sequence[Any]]
    cells: Sequence[BatchCell]
    plot: PlotSettings = field(default_factory=PlotSettings)


def is_trial_key(key: str) -> bool:
    """Return whether cells that differ only in the grid key `key` are trials of one experiment."""
    return key in (_TRIAL_KEY, _FOLD_KEY) or key.endswith(".seed")


def format_grid_value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def format_grid_point(point: GridPoint) -> str:
    return ", ".join(f"{key}={format_grid_value(value)}" for key, value in point.items())


def read_batch_file(path: PathLike, overrides: Mapping[str, Any] | None = None) -> BatchFile:
    """Return the batch in the file `path`, with every cell validated.

    `overrides` apply to every cell. Their keys are settings, such as "build.timeout", or "trials" or "folds".
    """
    path = parse_path("path", path)
    overrides = parse_mapping("overrides", overrides)
    document = read_document(path)
    sections = document.get_fields(["build", "set", "grid", "trials", "folds", "plot"], required=["build"])
    for key in overrides.keys() & {"trials", "folds"}:
        sections[key] = DocumentValue(overrides.pop(key), "override", path=key)
    set_entries = sections["set"].get_entries() if "set" in sections else {}
    fixed_settings = {key: value.raw for key, value in set_entries.items()}
    grid = _parse_grid(sections["grid"]) if "grid" in sections else {}
    grid |= {key: [DocumentValue(value, "override").to_data()] for key, value in overrides.items() if key in grid}
    if "trials" in sections:
        trial_count = _parse_count(sections["trials"], 1, _MAX_CELLS)
        if "play.seed" in grid:
            raise sections["trials"].make_error("trials set play.seed, so remove play.seed from the grid")
        grid[_TRIAL_KEY] = list(range(1, trial_count + 1))
    if "folds" in sections:
        fold_count = _parse_count(sections["folds"], 2, MAX_FOLDS)
        fixed_settings["tasks.folds"] = fold_count
        grid[_FOLD_KEY] = list(range(1, fold_count + 1))
    if (cell_count := math.prod(map(len, grid.values()))) > _MAX_CELLS:
        raise document.make_error(f"the grid has {cell_count:,} cells, above the limit of {_MAX_CELLS:,}")
    plot = _parse_plot_settings(sections["plot"], grid) if "plot" in sections else PlotSettings()
    factory = _CellFactory(path.parent / sections["build"].get_text(), {**fixed_settings, **overrides})
    cells = []
    for values in itertools.product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        try:
            cells.append(factory.create_cell(point))
        except InputError as error:
            location = f"{path}, with {format_grid_point(point)}" if point else path
            raise InputError(f"{location}: {str(error).removeprefix('override, ')}") from None
    return BatchFile(grid, cells, plot)


def _parse_count(value: DocumentValue, minimum: int, maximum: int) -> int:
    count: int = value.convert_to(int)
    if not minimum <= count <= maximum:
        raise value.make_mismatch_error(f"a whole number from {minimum} to {maximum:,}")
    return count


def _parse_grid(section: DocumentValue) -> dict[str, list[Any]]:
    grid = {}
    for key, axis in section.get_entries().items():
        if key == _TRIAL_KEY:
            raise axis.make_error("expected a setting of the build file. For ten trials, write `trials: 10`.")
        if not isinstance(axis.raw, list) or not axis.raw:
            raise axis.make_mismatch_error("a list of one value or more")
        value_by_text: dict[str, Any] = {}
        for item in axis.get_items():
            value = item.to_data()
            if (text := format_grid_value(value)) in value_by_text:
                raise item.make_error(f"duplicate value {quote_value(value)}")
            value_by_text[text] = value
        grid[key] = list(value_by_text.values())
    return grid


def _parse_plot_settings(section: DocumentValue, grid: Mapping[str, Sequence[Any]]) -> PlotSettings:
    entries = section.get_fields(["x", "y", "title", "compare", "format"])
    choices_by_key = {"x": [key for key in grid if not is_trial_key(key)], "y": MEASURES, "format": PLOT_FORMATS}
    for key, choices in choices_by_key.items():
        if key in entries and entries[key].get_text() not in choices:
            raise entries[key].make_mismatch_error(f"one of {quote_value(choices)}")
    curves = entries["compare"].get_entries() if "compare" in entries else {}
    return PlotSettings(
        **{key: entries[key].get_text() for key in ("x", "y", "title", "format") if key in entries},
        compare={
            label: {replace(y, raw=x).convert_to(float): y.convert_to(float) for x, y in curve.get_entries().items()}
            for label, curve in curves.items()
        },
    )


class _CellFactory:
    """Creates cells. Those that differ only in `play` and `build` settings share one copy of the domain and tasks."""

    def __init__(self, build_file_path: Path, fixed_settings: Mapping[str, Any]) -> None:
        self._build_file_path = build_file_path
        self._fixed_settings = fixed_settings
        self._problem_cache: dict[str, tuple[BuildFile, str]] = {}

    def create_cell(self, point: GridPoint) -> BatchCell:
        seeds = dict.fromkeys(("play.seed", "tasks.seed"), point[_TRIAL_KEY]) if _TRIAL_KEY in point else {}
        overrides = {**seeds, **self._fixed_settings, **{key: point[key] for key in point if key != _TRIAL_KEY}}
        cache_key = compute_digest(
            {key: value for key, value in overrides.items() if _get_section_name(key) not in ("play", "build")}
        )
        if cache_key not in self._problem_cache:
            self._problem_cache[cache_key] = self._read_problem(overrides)
        problem, problem_digest = self._problem_cache[cache_key]
        task_overrides = {
            key: DocumentValue(value, "").to_data()
            for key, value in overrides.items()
            if _get_section_name(key) == "tasks"
        }
        other_overrides = {key: value for key, value in overrides.items() if key not in task_overrides}
        settings = read_build_file(self._build_file_path, {**other_overrides, "tasks": []})
        cell_digest = compute_digest(
            [compute_release_digest(), problem_digest, _to_digest_data(settings.play), _to_digest_data(settings.build)]
        )
        return BatchCell(
            point,
            replace(problem, play=settings.play, build=settings.build),
            cell_digest[:16],
            {"count": len(problem.tasks), "digest": problem_digest, "overrides": task_overrides},
        )

    def _read_problem(self, overrides: Mapping[str, Any]) -> tuple[BuildFile, str]:
        """Return the build file with `overrides`, and a digest of its domain and tasks.

        The tasks are validated here, so that an invalid one does not abort the run hours later.
        """
        build_file = read_build_file(self._build_file_path, overrides)
        if not build_file.tasks:
            raise InputError(f"{self._build_file_path}: expected at least one task")
        build_file.check_tasks()
        # The digest covers a domain file's source and not its path, so that the project directory can move.
        domain = replace(build_file.domain, name=build_file.domain.label)
        return build_file, compute_digest([_to_digest_data(record) for record in (domain, *build_file.tasks)])


def _get_section_name(key: str) -> str:
    return key.partition(".")[0]


def _to_digest_data(value: Any) -> Any:
    """Return a dataclass as a dict, recursively, without the fields that equality ignores. Return others unchanged."""
    if not hasattr(value, "__dataclass_fields__"):
        return value
    return {member.name: _to_digest_data(getattr(value, member.name)) for member in fields(value) if member.compare}
