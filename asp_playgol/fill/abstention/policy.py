"""The policy that decides which answers `fill` and `apply` withhold: those whose confidence is below a threshold."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import batched, chain, compress, count, filterfalse, islice, repeat
from operator import attrgetter

from asp_playgol.errors import make_argument_error
from asp_playgol.fill.abstention.conventions import ConventionTracker
from asp_playgol.fill.abstention.explanation import explain_estimate
from asp_playgol.fill.abstention.model_arguments import (
    DROPPED_SIGN,
    OMITTED_CELL,
    OUTSIDE_SCALE,
    UNTESTED_TOKEN,
    create_checks,
    create_confidence_model,
)
from asp_playgol.fill.abstention.prediction import AbstentionReason, Prediction, RowPrediction
from asp_playgol.fill.abstention.weights import DEFAULT_MIN_CONFIDENCE
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.fill.features.transformation import has_plural_after_one
from asp_playgol.io.tables.table import TableRow, list_input_texts
from asp_playgol.io.token_patterns import classify_texts
from asp_playgol.primitives.text import get_coarse_pattern, get_token_pattern
from asp_playgol.programs.runner import Runner
from asp_playgol.programs.storage.abstention_evidence import AbstentionEvidence
from asp_playgol.programs.storage.formats import SavedProgram

_MAX_CACHE_SIZE = 50_000
_BATCH_SIZE = 512
"""A verdict is reused only in later batches, so up to this many distinct inputs are each judged in full."""
_UNDECIDED = Prediction(None, AbstentionReason.NO_ANSWER)
"""The verdict for a signature whose rows must each be judged."""
_DIGIT_AND_WORD = re.compile(r"(?=.*[0-9]).*[A-Za-z]{2}", re.DOTALL)


def parse_min_confidence(value: object) -> float:
    """Return `value` as a probability, or the default for None. Raise InputError if it is neither."""
    if value is None:
        return DEFAULT_MIN_CONFIDENCE
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise make_argument_error("min_confidence", "a number from 0 to 1", value)
    return value


def list_alternative_programs(program: SavedProgram, evidence: AbstentionEvidence) -> list[SavedProgram]:
    """Return `program` with the clauses of each of the alternatives in `evidence`."""
    return [
        replace(program, predicate=str(alternative.clauses[0].head.predicate), clauses=alternative.clauses)
        for alternative in evidence.alternative_programs
    ]


class AbstentionPolicy:
    """Runs `program` and its alternatives, and withholds the answers with a confidence below `min_confidence`.

    An input in `labeled_inputs` is always accepted. Only `fill` has these, since they are never saved.
    """

    def __init__(
        self,
        program: SavedProgram,
        evidence: AbstentionEvidence,
        runner: Runner | None = None,
        labeled_inputs: Collection[str] = (),
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    ) -> None:
        self.features = ProgramFeatures.from_clauses(program.clauses)
        self.runner = runner or Runner(program)
        self.alternative_runners = list(map(Runner, list_alternative_programs(program, evidence)))
        self.model = create_confidence_model(self.features, evidence, self.runner)
        self.conventions = ConventionTracker(replace(program, abstention_evidence=evidence), self.features, self.runner)
        self._evidence = evidence
        self._labeled_inputs = set(labeled_inputs)
        self._min_confidence = min_confidence
        self._checks = create_checks(self.features, evidence, self.runner)
        self._coarse_patterns = set(map(get_coarse_pattern, evidence.input_patterns))
        self._predictions: dict[str, Prediction] = {}
        self._verdicts: dict[Hashable, Prediction] = {}
        """By signature: the prediction for its first row, or `_UNDECIDED` if its rows differ."""
        self._contradiction_count = self.conventions.contradiction_count

    def predict_rows(self, rows: Sequence[TableRow]) -> list[RowPrediction]:
        """Return the prediction for each of `rows`."""
        predictions = self.predict_texts(list_input_texts(rows))
        return [RowPrediction(row, *prediction) for row, prediction in zip(rows, predictions, strict=True)]

    def predict_texts(self, texts: Sequence[str]) -> list[Prediction]:
        """Return the prediction for each of `texts`, after observing the conventions of all of them."""
        cache = self._predictions
        new_texts = list(dict.fromkeys(filterfalse(cache.__contains__, texts)))
        self.conventions.observe_rows(new_texts)
        if self._contradiction_count != self.conventions.contradiction_count:
            self._contradiction_count = self.conventions.contradiction_count
            cache.clear()
            return self.predict_texts(texts)
        batches = batched(new_texts, _BATCH_SIZE, strict=False)
        predictions = list(chain.from_iterable(map(self._predict_batch, batches)))
        cache.update(islice(zip(new_texts, predictions, strict=True), _MAX_CACHE_SIZE - len(cache)))
        if len(new_texts) == len(texts):
            return predictions
        new_predictions = dict(zip(new_texts, predictions, strict=True))
        return [cache.get(text) or new_predictions[text] for text in texts]

    def compute_accepted_answers(self, texts: Sequence[str]) -> list[str | None]:
        """Return the answer to each of `texts`, or None where it is withheld."""
        return [None if item.abstention_reason else item.answer for item in self.predict_texts(texts)]

    def _predict_batch(self, texts: Sequence[str]) -> list[Prediction]:
        """Return the predictions for distinct `texts`. A row gets the verdict of earlier rows with its signature."""
        answers = self.runner.run_on_texts(texts)
        answer_lists = [runner.run_on_texts(texts) for runner in self.alternative_runners]
        signatures = self._compute_signatures(texts, answers, answer_lists)
        verdicts = list(map(self._verdicts.get, signatures, repeat(_UNDECIDED)))
        # An accepted row takes no Python call: `tuple.__new__` builds its prediction.
        confidences = map(attrgetter("confidence"), verdicts)
        fields = zip(answers, repeat(None), repeat(None), repeat(None), confidences, repeat(""), strict=False)
        predictions = list(map(tuple.__new__, repeat(Prediction), fields))
        for index in compress(count(), map(attrgetter("abstention_reason"), verdicts)):
            text, answer, verdict = texts[index], answers[index], verdicts[index]
            if verdict.answer is None:
                predictions[index] = self._make_prediction(text, answer, [column[index] for column in answer_lists])
                self._record_verdict(signatures[index], text, predictions[index])
            else:
                source = verdict.alternative_index
                alternative_answer = None if source is None else answer_lists[source][index]
                predictions[index] = verdict._replace(answer=answer, alternative_answer=alternative_answer)
        return predictions

    def _compute_signatures(
        self, texts: Sequence[str], answers: Sequence[str | None], answer_lists: Sequence[Sequence[str | None]]
    ) -> list[Hashable]:
        """Return for each row the character classes of its input and answers, and the result of each content check."""
        outputs = [answer or "" for answer in answers]
        columns: list[Iterable[Hashable]] = [classify_texts(texts), classify_texts(outputs)]
        for alternative_answers in answer_lists:
            pairs = zip(alternative_answers, answers, strict=True)
            columns.append(classify_texts(["" if other == answer else f"={other or ''}" for other, answer in pairs]))
        if self._labeled_inputs:
            columns.append(map(self._labeled_inputs.__contains__, texts))
        has_ones = "1 " in "".join(outputs)
        columns.append(map(has_plural_after_one, texts, outputs) if has_ones else repeat(False, len(texts)))
        if self.conventions.is_contradicted:
            columns.append(map(self.conventions.is_ambiguous, texts, outputs))
        content_checks = filter(None, map(self._checks.get, (UNTESTED_TOKEN, OUTSIDE_SCALE, OMITTED_CELL)))
        columns += [map(is_satisfied, texts, outputs) for is_satisfied in content_checks]
        return list(zip(*columns, strict=True))

    def _record_verdict(self, signature: Hashable, text: str, prediction: Prediction) -> None:
        """Cache `prediction` for its signature, unless a word beside a number in a new pattern may have decided it."""
        if len(self._verdicts) >= _MAX_CACHE_SIZE:
            return
        may_have_qualifier = (
            DROPPED_SIGN in self._checks
            and _DIGIT_AND_WORD.match(text)
            and get_coarse_pattern(self.features.mask_values(text)) not in self._coarse_patterns
        )
        verdict = self._verdicts.setdefault(signature, prediction)
        if may_have_qualifier or verdict.abstention_reason is not prediction.abstention_reason:
            self._verdicts[signature] = _UNDECIDED

    def _make_prediction(self, text: str, answer: str | None, alternative_answers: Sequence[str | None]) -> Prediction:
        """Return `answer` with its confidence, and with the reason if it is withheld."""
        if not answer or answer.isspace():
            is_expected = get_token_pattern(text) in self._evidence.no_answer_patterns
            return Prediction(None, AbstentionReason.LABELED_NO_ANSWER if is_expected else AbstentionReason.NO_ANSWER)
        if text in self._labeled_inputs:
            return Prediction(answer, confidence=1)
        if self.conventions.is_ambiguous(text, answer):
            return Prediction(answer, AbstentionReason.AMBIGUOUS)
        estimate = self.model.estimate_confidence(text, answer, alternative_answers)
        if estimate.confidence and estimate.confidence >= self._min_confidence:
            return Prediction(answer, confidence=estimate.confidence)
        reason, detail = explain_estimate(estimate, self._evidence, self.features.mask_values(text), answer)
        index = estimate.alternative_index
        alternative_answer = None if index is None else alternative_answers[index]
        return Prediction(answer, reason, alternative_answer, index, estimate.confidence, detail)
