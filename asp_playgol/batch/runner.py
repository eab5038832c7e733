"""Runs the incomplete cells of a batch, and writes its reports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from asp_playgol import api
from asp_playgol.batch.batch_file import BatchCell, BatchFile, PlotSettings, format_grid_point, read_batch_file
from asp_playgol.batch.csv_reports import format_result_rows, format_results_header, format_summary
from asp_playgol.batch.interruptions import CellInterruptions, count_interruptions
from asp_playgol.batch.output_directory import BatchDirectory, CellReport
from asp_playgol.batch.summary import CellScores, TrialGroup, compute_cell_scores, summarize_trials
from asp_playgol.errors import InputError, check_callable
from asp_playgol.io.files import PathLike, parse_path
from asp_playgol.io.output import append_text, encode_text, open_output, write_text
from asp_playgol.workers.executor import ProgressCallback, WorkerFailure, Workers, ensure_executor, ignore_progress
lazy from asp_playgol.batch.plot import render_plot  # loads matplotlib

_PLOT_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class BatchReport:
    """The result of `run_batch`."""

    groups: Sequence[TrialGroup]
    """The rows of summary.csv."""
    executed_cell_count: int
    """The number of cells that this run built. The others were already complete."""
    warnings: Sequence[str]

    @property
    def all_solved(self) -> bool:
        return all(group.estimates["solved"].mean == 1 for group in self.groups)


def run_batch(
    batch: BatchFile | PathLike,
    out: PathLike,
    *,
    jobs: Workers = None,
    progress: ProgressCallback = ignore_progress,
    retry: bool = False,
) -> BatchReport:
    """Run the cells of `batch` that the directory `out` does not contain yet, and return a summary of all cells.

    `batch` may be the path of a batch file. Cells share played libraries through the cache. With `retry`, a cell also
    runs if one of its tasks timed out or ended in an error, or if its play ended early. It keeps its stored results
    until it has new ones.
    """
    if not isinstance(batch, BatchFile):
        batch = read_batch_file(parse_path("batch", batch))
    check_callable("progress", progress)
    directory = BatchDirectory(parse_path("out", out), batch.plot.format)
    results = _ResultsWriter(batch, directory)
    cell_count = len(batch.cells)
    with directory.lock_for_batch(batch), results.report_progress_on_interrupt(), ensure_executor(jobs) as executor:
        pending_cells = results.rewrite_results(retry=retry)
        if pending_cells:  # a stale summary or plot must not be mistaken for that of the new results
            directory.delete_summary_and_plots()
        stored_count = cell_count - len(pending_cells)
        executed_keys: set[str] = set()
        for completed_count, cell in enumerate(pending_cells, stored_count):
            progress("cells", completed_count, cell_count)
            # Grid points that resolve to the same settings share one cell file.
            if cell.key not in executed_keys or (report := directory.read_cell(cell)) is None:
                report = directory.write_cell(cell, api.build(cell.build_file, jobs=executor, progress=progress))
                executed_keys.add(cell.key)
            results.append_cell(cell, report)
        progress("cells", cell_count, cell_count)
        if pending_cells != list(batch.cells[stored_count:]):
            results.rewrite_results()  # restores the order of the grid
        groups = summarize_trials(
            (cell.point, results.scores[cell.key], results.interruptions[cell.key]) for cell in batch.cells
        )
        write_text(directory.summary_path, format_summary(groups))

        [(_, image)] = executor.map(_render_plot_in_worker, batch.plot, [groups], [_PLOT_TIMEOUT_SECONDS])
        if isinstance(image, WorkerFailure):
            raise InputError(f"{directory.plot_path}: the worker that renders the plot failed. Run the batch again.")
        with open_output(directory.plot_path) as output:
            output.stream.write(image)
    return BatchReport(groups, len(executed_keys), list(results.warnings.values()))


def _render_plot_in_worker(settings: PlotSettings, groups: Sequence[TrialGroup]) -> bytes:
    """Return the image. With this wrapper, only the worker resolves the lazy import of matplotlib."""
    return render_plot(groups, settings)


class _ResultsWriter:
    """Writes results.csv and collects statistics by cell key. Only one cell's rows are in memory at a time."""

    def __init__(self, batch: BatchFile, directory: BatchDirectory) -> None:
        self._batch = batch
        self._directory = directory
        self.scores: dict[str, CellScores] = {}
        self.interruptions: dict[str, CellInterruptions] = {}
        self.warnings: dict[str, str] = {}

    @contextmanager
    def report_progress_on_interrupt(self) -> Iterator[None]:
        """Put the number of completed cells into the message of a `KeyboardInterrupt`."""
        try:
            yield
        except KeyboardInterrupt as interrupt:
            cells = self._batch.cells
            completed_count = sum(cell.key in self.scores for cell in cells)
            interrupt.args = (f"Finished {completed_count:,} of {len(cells):,} cells. Run it again to resume.",)
            raise

    def rewrite_results(self, *, retry: bool = False) -> list[BatchCell]:
        """Write the rows of the complete cells, and return the other cells. `retry` is as in `run_batch`."""
        pending_cells = []
        with open_output(self._directory.results_path) as output:
            output.stream.write(encode_text(format_results_header(self._batch)))
            for cell in self._batch.cells:
                report = self._directory.read_cell(cell)
                if report and not (retry and count_interruptions(report).is_retryable):
                    self._record_statistics(cell, report)
                    output.stream.write(encode_text(format_result_rows(cell, report)))
                else:
                    pending_cells.append(cell)
        return pending_cells

    def append_cell(self, cell: BatchCell, report: CellReport) -> None:
        self._record_statistics(cell, report)
        append_text(self._directory.results_path, format_result_rows(cell, report))

    def _record_statistics(self, cell: BatchCell, report: CellReport) -> None:
        self.scores[cell.key] = compute_cell_scores(report)
        interruptions = self.interruptions[cell.key] = count_interruptions(report)
        if any(interruptions):
            advice = " --retry runs such cells again." if interruptions.is_retryable else ""
            cell_name = format_grid_point(cell.point) or "the only cell"
            self.warnings[cell.key] = f"In cells/{cell.key}.json ({cell_name}), {interruptions}.{advice}"
