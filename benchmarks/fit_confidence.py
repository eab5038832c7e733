"""Fit the weights of `fill`'s confidence model, set its default threshold, and draw its reliability diagram.

Usage: python benchmarks/fit_confidence.py --fit TASKS.jsonl[:ROWS]... --heldout TASKS.jsonl[:ROWS]... --cache DIRECTORY

Each task becomes a table with its training pairs, or the first ROWS of them, labeled. The weights maximize the
likelihood of the answers in the tables of --fit, where each table counts equally. The threshold and the diagram come
from the tables of --heldout. The result of each search is stored in --cache, so a new feature needs no search.
"""

import argparse
import hashlib
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from fill import iter_nonblank_pairs
from harness import print_table_header, print_table_row, read_tasks
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from asp_playgol import BuildFile, Columns, DomainSpec, play, read_library
from asp_playgol.fill.abstention import weights as weights_module
from asp_playgol.fill.abstention.confidence import CellFeatures
from asp_playgol.fill.abstention.policy import AbstentionPolicy
from asp_playgol.fill.column_learner import FILL_DOMAIN, ColumnData, learn_columns
from asp_playgol.io.tables.table import TableRow
from asp_playgol.synthesis.learner import SynthesisLearner

DIAGRAM_PATH = Path(__file__).parents[1] / "docs" / "reliability.svg"
TARGET_PRECISION = 0.99
THRESHOLDS = np.arange(50, 100) / 100
BIN_EDGES = (0, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1)
L2_PENALTY = 0.005
SIGNED_FEATURES = ("text: alternative", "value: alternative", "alternative fails")
"""Every other feature can only lower the confidence, or the odds of an alternative."""


class Cell(NamedTuple):
    """An unlabeled cell that has an answer."""

    share: float
    """Its weight: the inverse of the number of cells in its table that can be answered."""
    is_right: bool
    confidence: float | None
    """The confidence if it does not depend on the weights."""
    features: CellFeatures
    alternative_answers: Sequence[str | None]


class CachingExecutor:
    """Runs searches in this process, and stores their results in `directory`."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._directory = directory

    def map(
        self, function: Callable, learner: Any, problems: Sequence, timeouts: Sequence
    ) -> Iterator[tuple[int, Any]]:
        for index, problem in enumerate(problems):
            path = self._directory / hashlib.sha256(repr(problem[:-1]).encode()).hexdigest()
            if not path.exists():
                path.write_bytes(pickle.dumps(function(learner, problem)))
            yield index, pickle.loads(path.read_bytes())


def iter_tables(source: str) -> Iterator[tuple[ColumnData, list[str | None]]]:
    """Yield each table of `source`, which is `PATH` or `PATH:ROWS`, with the answers to its unlabeled rows."""
    path, _, row_count = source.partition(":")
    for task in read_tasks(Path(path)):
        training_pairs = list(iter_nonblank_pairs(task["train"]))
        pairs = [*training_pairs, *iter_nonblank_pairs(task["test"])]
        labeled_count = len(training_pairs[: int(row_count) if row_count else None])
        expected_outputs = [output for _, output in pairs[labeled_count:]]
        if labeled_count and any(expected_outputs):
            columns = Columns([f"in{index}" for index in range(len(pairs[0][0]))], "out")
            rows = [
                TableRow(index, cells, output if index < labeled_count else "")
                for index, (cells, output) in enumerate(pairs)
            ]
            yield ColumnData(columns, rows), expected_outputs


def iter_cells(
    policy: AbstentionPolicy, texts: Sequence[str], expected_outputs: Sequence[str | None]
) -> Iterator[Cell]:
    """Yield the cell of each of the inputs `texts` that has an answer."""
    share = 1 / sum(output is not None for output in expected_outputs)
    for text, expected_output, prediction in zip(texts, expected_outputs, policy.predict_texts(texts), strict=True):
        if answer := prediction.answer:
            other_answers = [runner.run_on_texts([text])[0] for runner in policy.alternative_runners]
            confidence = prediction.confidence or 0
            fixed_confidence = confidence if confidence in (0, 1) else None
            features = policy.model.extract_features(text, answer, other_answers)
            yield Cell(share, answer == expected_output, fixed_confidence, features, other_answers)


class Dataset:
    """The `cells` as matrices with a column for each of the feature `names`."""

    def __init__(self, cells: Sequence[Cell], names: Sequence[str]) -> None:
        def create_matrix(rows: Sequence[dict[str, float]]) -> csr_array:
            return csr_array(
                np.array([[row.get(name, 0) for name in names] for row in rows], float).reshape(-1, len(names))
            )

        self.shares = np.array([cell.share for cell in cells])
        self.is_right = np.array([cell.is_right for cell in cells])
        self._fixed_confidences = np.array([cell.confidence for cell in cells], float)
        self._risks = create_matrix([cell.features.risks for cell in cells])
        self._alternatives = create_matrix([row for cell in cells for row in cell.features.alternatives.values()])
        keys = [
            (row, cell.alternative_answers[index])
            for row, cell in enumerate(cells)
            for index in cell.features.alternatives
        ]
        answer_indices = {key: index for index, key in enumerate(dict.fromkeys(keys))}
        self._answer_indices = np.array([answer_indices[key] for key in keys], int)
        self._cell_indices = np.array([row for row, _ in keys], int)

    def _compute_odds(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the odds of each alternative, 0 unless it is the best for its answer, and their sum by cell."""
        odds = np.exp(-np.clip(self._alternatives @ weights, -50, 50))
        best_odds = np.zeros(len(odds))
        np.maximum.at(best_odds, self._answer_indices, odds)
        is_best = odds == best_odds[self._answer_indices]
        odds *= is_best / np.bincount(self._answer_indices, is_best)[self._answer_indices]
        return odds, np.bincount(self._cell_indices, odds, len(self.shares))

    def compute_confidences(self, weights: np.ndarray) -> np.ndarray:
        """Return what `ConfidenceModel.estimate_confidence` gives for each cell."""
        confidences = expit(-self._risks @ weights) / (1 + self._compute_odds(weights)[1])
        return np.where(np.isnan(self._fixed_confidences), confidences, self._fixed_confidences)

    def compute_loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the penalized negative log-likelihood of `weights`, and its gradient."""
        shares = self.shares * np.isnan(self._fixed_confidences)
        confidences = self.compute_confidences(weights).clip(1e-9, 1 - 1e-9)
        odds, dissent = self._compute_odds(weights)
        loss = -shares @ np.log(np.where(self.is_right, confidences, 1 - confidences))
        slopes = shares * np.where(self.is_right, -1, confidences / (1 - confidences))  # by the log of the confidence
        gradient = self._alternatives.T @ ((slopes / (1 + dissent))[self._cell_indices] * odds)
        gradient -= self._risks.T @ (slopes * expit(self._risks @ weights))
        return loss + L2_PENALTY * weights @ weights, gradient + 2 * L2_PENALTY * weights

    def measure_written_cells(self, weights: np.ndarray, threshold: float) -> tuple[float, float]:
        """Return the total share of the right cells with a confidence of at least `threshold`, and their precision."""
        shares = self.shares * (self.compute_confidences(weights) >= threshold)
        return shares @ self.is_right, shares @ self.is_right / (shares.sum() or 1)


def fit_weights(dataset: Dataset, names: Sequence[str]) -> np.ndarray:
    bounds = [(None if name in SIGNED_FEATURES else 0, None) for name in names]
    return minimize(dataset.compute_loss, np.full(len(names), 0.1), jac=True, bounds=bounds).x.round(2)


def write_weights(names: Sequence[str], weights: np.ndarray, threshold: float) -> None:
    lines = [
        '"""The parameters of the confidence model. benchmarks/fit_confidence.py writes this file."""\n',
        f"DEFAULT_MIN_CONFIDENCE = {threshold}",
        "WEIGHTS = {",
        *(f'    "{name}": {weight},' for name, weight in zip(names, weights, strict=True) if weight),
        "}\n",
    ]
    Path(weights_module.__file__).write_text("\n".join(lines))


def report_reliability(dataset: Dataset, weights: np.ndarray) -> None:
    """Print the mean confidence and the accuracy in each bin of confidences, and draw them at `DIAGRAM_PATH`."""
    confidences = dataset.compute_confidences(weights)
    bin_indices = np.digitize(confidences, BIN_EDGES[1:-1])
    print_table_header("Confidence", "Cells", "Mean confidence", "Right")
    points = []
    for index in np.unique(bin_indices):
        shares = dataset.shares * (bin_indices == index)
        mean, accuracy = (np.average(values, weights=shares) for values in (confidences, dataset.is_right))
        interval = f"{BIN_EDGES[index]:.0%} to {BIN_EDGES[index + 1]:.0%}"
        print_table_row(interval, f"{np.count_nonzero(shares):,}", f"{mean:.1%}", f"{accuracy:.1%}")
        points.append(f'<circle cx="{100 * mean:.1f}" cy="{100 - 100 * accuracy:.1f}" r="1.5" fill="#1f6feb"/>')
    labels = [
        f'<text x="{tick}" y="107">{tick}%</text><text x="-8" y="{101 - tick}">{tick}%</text>' for tick in (0, 50, 100)
    ]
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-22 -6 132 124" width="396" font-family="sans-serif"',
        ' font-size="4" text-anchor="middle"><rect x="-22" y="-6" width="132" height="124" fill="white"/>',
        '<path d="M0 0V100H100M0 100L100 0" fill="none" stroke="gray" stroke-width="0.3"/>',
        '<text x="50" y="114">Confidence</text><text transform="translate(-16 50) rotate(-90)">Right</text>',
    ]
    DIAGRAM_PATH.write_text("\n".join([*lines, *labels, *points, "</svg>\n"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fit", nargs="+", required=True)
    parser.add_argument("--heldout", nargs="+", required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--library", type=Path)
    parser.add_argument("--timeout", type=float, default=5, help="CPU seconds for each search")
    args = parser.parse_args()
    domain, executor = DomainSpec.find(FILL_DOMAIN), CachingExecutor(args.cache)
    library = read_library(args.library, domain) if args.library else play(BuildFile(domain, []))[0]
    learner = SynthesisLearner(domain, library)
    time.monotonic = time.process_time

    cells: dict[str, list[Cell]] = {source: [] for source in (*args.fit, *args.heldout)}
    table_counts = dict.fromkeys(cells, 0)
    for source in cells:
        for column, expected_outputs in iter_tables(source):
            table_counts[source] += 1
            if policy := learn_columns([column], learner, executor, args.timeout)[0].policy:
                texts = [row.input_text for row in column.rows if not row.expected_output]
                cells[source] += iter_cells(policy, texts, expected_outputs)

    fit_cells, heldout_cells = (
        [cell for source in group for cell in cells[source]] for group in (args.fit, args.heldout)
    )
    rows = (row for cell in fit_cells for row in (cell.features.risks, *cell.features.alternatives.values()))
    names = sorted({name for row in rows for name in row})
    weights, heldout = fit_weights(Dataset(fit_cells, names), names), Dataset(heldout_cells, names)
    is_precise = [heldout.measure_written_cells(weights, threshold)[1] >= TARGET_PRECISION for threshold in THRESHOLDS]
    threshold = THRESHOLDS[is_precise.index(True)] if any(is_precise) else THRESHOLDS[-1]
    write_weights(names, weights, threshold)
    report_reliability(heldout, weights)
    print(f"\nThe default threshold is {threshold}.\n")
    print_table_header("Threshold", "Right", "Precision")
    for candidate in THRESHOLDS[::5]:
        right_share, precision = heldout.measure_written_cells(weights, candidate)
        print_table_row(
            f"{candidate:.2f}", f"{right_share / sum(map(table_counts.get, args.heldout)):.1%}", f"{precision:.1%}"
        )
    print()
    print_table_header("Tables", "Count", "Right", "Precision")
    for source, table_count in table_counts.items():
        right_share, precision = Dataset(cells[source], names).measure_written_cells(weights, threshold)
        print_table_row(Path(source).name, table_count, f"{right_share / table_count:.1%}", f"{precision:.1%}")


if __name__ == "__main__":
    main()
