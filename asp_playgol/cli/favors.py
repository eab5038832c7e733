"""`show --favors`: what the guidance of a library predicts for one task."""

from pathlib import Path

from asp_playgol.config.build_file import read_build_file
from asp_playgol.domain.callbacks import watch_callbacks
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import InputError, quote_value
from asp_playgol.learner import LearningRequest
from asp_playgol.programs.storage.formats import read_library
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.guidance.prediction import get_guide
from asp_playgol.synthesis.search.context import SearchContext
from asp_playgol.synthesis.task_runner import SynthesisTaskRunner
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground

_LISTED_FEATURE_COUNT = 2
_LISTED_CANDIDATE_COUNT = 15


def describe_favored_predicates(library_path: Path, build_path: Path, task_name: str) -> list[str]:
    """Return the lines that list the factor of each primitive, and the first library candidates, for one task."""
    build_file = read_build_file(build_path)
    library = read_library(library_path, build_file.domain)
    if not library.guidance:
        raise InputError(f"{library_path}: this library has no guidance. Run `play` again to train it")
    task = next((task for task in build_file.tasks if task.name == task_name), None)
    if task is None:
        raise InputError(f"{build_path}: --task: no task is named {quote_value(task_name)}")
    background = SynthesisBackground(DomainSpec.find(build_file.domain).load(), library)
    guide = get_guide(background)
    with watch_callbacks():
        problem = SynthesisTaskRunner(
            background, LearningRequest(task, task.name, build_file.build), ()
        ).create_problem()
        features = guide.extractor.extract_features(problem.guiding_examples)
        context = SearchContext(problem, Budget())
        candidate_ids = context.rank_library_steps()[:_LISTED_CANDIDATE_COUNT].tolist()

    lines = [f"Primitives for {quote_value(task_name)}: the factor on each probability, and the main reasons"]
    evidence_by_label = dict(zip(guide.model.labels, guide.model.predict_evidence(features).tolist(), strict=True))
    name_width = max(map(len, evidence_by_label))
    for label, evidence in sorted(evidence_by_label.items(), key=lambda item: -item[1]):
        weights = library.guidance[label]
        reasons = [feature for feature in features if weights.get(feature, 0) * evidence > 0]
        reasons.sort(key=lambda feature: -abs(weights[feature]))
        line = f"  {label:{name_width}}  {2**evidence:5.2f}  {'; '.join(reasons[:_LISTED_FEATURE_COUNT])}"
        lines.append(line.rstrip())
    lines.append("Library predicates that are offered first: the guided cost, and the cost")
    candidates = context.candidate_set
    lines += [
        f"  {context.guided_costs[index]:5.1f}  {candidates.costs[index]:3}  {candidates.get_call(index)}"
        for index in candidate_ids
    ]
    return lines
