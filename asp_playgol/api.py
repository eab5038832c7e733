"""The functions `play`, `build`, `learn` and `encode`. The command line is a thin layer over them."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from asp_playgol import limits
from asp_playgol.config.build_file import BuildFile, read_build_file
from asp_playgol.domain.loading import DomainLike, DomainObjectSpec, DomainSpec, find_domain_spec
from asp_playgol.errors import InputError, check_callable, check_type, parse_boolean, parse_integer, parse_strings
from asp_playgol.ilp.classes import ClassOutcome, ClassPrediction, predict_classes
from asp_playgol.ilp.learner import RelationLearner
from asp_playgol.ilp.library import extend_relation_library
from asp_playgol.ilp.spec import Relations
from asp_playgol.io.files import PathLike, parse_path
from asp_playgol.io.inputs import track_inputs
from asp_playgol.learner import Learner, LearningRequest
from asp_playgol.logic.library import Library
from asp_playgol.scheduler import learn_tasks
from asp_playgol.settings import BuildSettings, PlaySettings
from asp_playgol.solver.user_rules import check_constraint_names
from asp_playgol.synthesis.learner import SynthesisLearner
from asp_playgol.synthesis.play.statistics import PlayStatistics
from asp_playgol.tasks import Result, Task
from asp_playgol.workers.executor import (
    Executor,
    ProgressCallback,
    Workers,
    check_jobs,
    ensure_executor,
    ignore_progress,
)
lazy from asp_playgol.domain.by_value import ByValueExecutor  # loads cloudpickle
lazy from asp_playgol.programs.library_output import LibraryOutput
lazy from asp_playgol.programs.storage.formats import SavedLibrary, read_library
lazy from asp_playgol.synthesis.play.cache import LibraryCacheEntry  # builds without play start faster without it
lazy from asp_playgol.synthesis.play.lifelong import extend_library
lazy from asp_playgol.synthesis.play.rounds import play_library  # loads NumPy and clingo
lazy from asp_playgol.synthesis.search.schedules import STAGE_AND_RULE_NAMES  # loads NumPy and clingo


@dataclass(frozen=True)
class Report:
    """The results of a build."""

    play: PlayStatistics
    tasks: Sequence[Result]
    """The results, in the order of the build file."""
    unfinished: Sequence[str] = ()
    """The names of the tasks that have no result, because the build was interrupted or aborted."""
    saved_library: Library | None = None
    """The library that was written to `save_library`, if any."""
    predictions: Sequence[ClassPrediction] | None = None
    """If the tasks are the classes of a table's column, and some have a program: the class of each unlabeled row."""

    def to_json(self) -> Mapping[str, Any]:
        tasks = [result.to_json() for result in self.tasks]
        document = {"play": self.play.to_json(), "tasks": tasks, "unfinished": list(self.unfinished)}
        return document if self.predictions is None else {**document, "predictions": list(map(list, self.predictions))}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a build. `report` holds the tasks that had finished."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


class Aborted(InputError):
    """A lost scheduler or a full disk ended a build. `report` holds the tasks that had finished."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def play(
    file: BuildFile | PathLike, *, jobs: Workers = None, progress: ProgressCallback = ignore_progress
) -> tuple[Library, PlayStatistics]:
    """Return the library for the build file `file` and its statistics. Play only if the library is not cached."""
    file = _parse_build_file(file)
    check_jobs(jobs)
    check_callable("progress", progress)
    start_time = time.monotonic()
    spec = DomainSpec.find(file.domain)
    domain = spec.load()
    file.check_tasks()
    has_sampler = domain.sample_input or domain.sample_task
    inputs = [] if has_sampler else [input_value for task in file.tasks for input_value, _ in task.train]
    if not file.play.tasks or not (has_sampler or inputs):
        return Library(), PlayStatistics("none")
    # No digest covers all that the functions of a Domain object depend on, so its library is not cached.
    cache_entry = None if isinstance(spec, DomainObjectSpec) else LibraryCacheEntry(spec, file.play, inputs)
    library = cache_entry.read_library() if cache_entry else None
    statistics = PlayStatistics("cache")
    if library is None:
        with _open_executor_for(file, jobs) as executor:
            library, statistics = play_library(spec, file.play, inputs, executor, progress, cache_entry)
    statistics = replace(statistics, seconds=round(time.monotonic() - start_time, 3))
    return library, _add_library_size(statistics, library)


@track_inputs()
def build(
    file: BuildFile | PathLike,
    *,
    library: Library | SavedLibrary | PathLike | None = None,
    save_library: PathLike | None = None,
    only: str | Iterable[str] | None = None,
    jobs: Workers = None,
    keep_encodings: bool = False,
    progress: ProgressCallback = ignore_progress,
    on_result: Callable[[Result], None] = lambda result: None,
    show_best: bool = False,
) -> Report:
    """Learn the tasks of a build file, or `only` those named. Without a `library`, play first.

    `save_library` is a path for the library with the solved tasks added. It may be the path that `library` gives.
    With `show_best`, a relation's best program so far is printed on standard error, if that is a terminal.
    """
    file, only = _parse_build_file(file), parse_strings("only", only)
    library_output = None if save_library is None else LibraryOutput(parse_path("save_library", save_library), library)
    library = _parse_library(library, file)
    check_callable("progress", progress)
    check_callable("on_result", on_result)
    keep_encodings, show_best = parse_boolean("keep_encodings", keep_encodings), parse_boolean("show_best", show_best)
    tasks = (file.select_tasks(only) if only else file).tasks
    statistics, results = PlayStatistics("none"), dict[int, Result]()

    def make_report() -> Report:
        unfinished = [task.name for index, task in enumerate(tasks) if index not in results]
        return Report(statistics, [results[index] for index in sorted(results)], unfinished)

    try:
        with _open_executor_for(file, jobs) as executor:
            learner, statistics = _create_learner(file, library, executor, progress, show_best=show_best)
            progress("build", 0, len(tasks))
            for index, result in learn_tasks(learner, tasks, file.build, executor, keep_encodings=keep_encodings):
                results[index] = result
                progress("build", len(results), len(tasks))
                on_result(result)
        if library_output and isinstance(learner, RelationLearner):
            report = make_report()
            library = Library(relations=extend_relation_library(library.relations if library else (), report.tasks))
            library_output.write_library(SavedLibrary(file.domain.label, {}, library))
            return replace(report, saved_library=library, predictions=_predict_classes(file, tasks, report.tasks))
        if library_output and isinstance(learner, SynthesisLearner):
            solutions = [(task, results[index]) for index, task in enumerate(tasks) if results[index].solved]
            spec = learner.domain
            library = extend_library(spec.load(), learner.library, solutions, higher_order=file.play.higher_order)
            library_output.write_library(SavedLibrary(spec.label, spec.options, library))
            return replace(make_report(), saved_library=library)
    except KeyboardInterrupt:
        raise Interrupted(make_report()) from None
    except InputError as error:
        if results:
            raise Aborted(str(error), make_report()) from None
        raise
    return replace(make_report(), predictions=_predict_classes(file, tasks, make_report().tasks))


def _predict_classes(file: BuildFile, tasks: Sequence[Task], results: Sequence[Result]) -> list[ClassPrediction] | None:
    """Return the class of each unlabeled row, if `tasks` are all the classes of a table's column."""
    labels = dict(file.domain.background.classes) if isinstance(file.domain, Relations) else {}
    if list(labels) != [task.name for task in tasks]:
        return None
    return predict_classes(list(map(ClassOutcome, labels.values(), tasks, results)))


def learn(
    train: Iterable[Sequence[Any]] | Mapping[Any, Any],
    query: Any = (),
    *,
    domain: DomainLike = "strings",
    name: str = "f",
    play: PlaySettings | None = None,
    settings: BuildSettings | None = None,
    jobs: Workers = None,
) -> Result:
    """Learn one program from `[input, output]` pairs or a mapping of them, and answer the queries with it.

    `query` is an iterable of inputs. A string, a mapping or a scalar is a single input.
    """
    check_type("play", play, PlaySettings | None, "a PlaySettings, such as PlaySettings(tasks=0)")
    check_type("settings", settings, BuildSettings | None, "a BuildSettings, such as BuildSettings(timeout=30)")
    if not isinstance(query, Iterable):
        query = () if query is None else [query]
    task = Task(name, train, query=query)  # type: ignore[arg-type]
    file = BuildFile(find_domain_spec(domain), [task], play or PlaySettings(), settings or BuildSettings())
    return build(file, jobs=jobs).tasks[0]


def encode(
    file: BuildFile | PathLike,
    task: str,
    clauses: int,
    *,
    composition: bool = False,
    library: Library | SavedLibrary | PathLike | None = None,
    jobs: Workers = None,
    progress: ProgressCallback = ignore_progress,
) -> str:
    """Return a stand-alone ASP program that is satisfiable exactly if at most `clauses` clauses fit `task`.

    With `composition`, return a much smaller program that asks for a chain of exactly `clauses` clauses.
    """
    file, clauses = _parse_build_file(file), parse_integer("clauses", clauses, (1, limits.MAX_CLAUSES))
    library, composition = _parse_library(library, file), parse_boolean("composition", composition)
    check_type("task", task, str, "the name of a task")
    check_callable("progress", progress)
    selected_task = file.select_tasks(task).tasks[0]
    settings = replace(file.build, max_clauses=clauses, timeout=limits.MAX_TIMEOUT_SECONDS)
    with _open_executor_for(file, jobs) as executor:
        learner, _ = _create_learner(file, library, executor, progress)
    [predicate] = learner.name_targets([selected_task])
    return learner.encode_task(LearningRequest(selected_task, predicate, settings), composition=composition)


def _parse_build_file(file: BuildFile | PathLike) -> BuildFile:
    check_type("file", file, BuildFile | str | os.PathLike, "a BuildFile or the path of a build file")
    return file if isinstance(file, BuildFile) else read_build_file(file)


def _parse_library(library: Library | SavedLibrary | PathLike | None, file: BuildFile) -> Library | None:
    if library is None or isinstance(library, Library):
        return library
    if isinstance(library, str | os.PathLike):
        return read_library(library, file.domain)
    check_type("library", library, SavedLibrary, "a Library, which is the first value that play returns, or its path")
    return library.library


@contextmanager
def _open_executor_for(file: BuildFile, jobs: Workers) -> Iterator[Executor]:
    """Yield an executor that can send the file's domain to its workers."""
    with ensure_executor(jobs) as executor:
        needs_wrapper = isinstance(file.domain, DomainObjectSpec) and not isinstance(executor, ByValueExecutor)
        yield ByValueExecutor(executor) if needs_wrapper else executor


def _create_learner(
    file: BuildFile, library: Library | None, executor: Executor, progress: ProgressCallback, *, show_best: bool = False
) -> tuple[Learner, PlayStatistics]:
    """Return the learner for the kind of `file.domain`, after any play, and the statistics of that play."""
    if isinstance(file.domain, Relations):
        return _create_relation_learner(file.domain, file, library, executor, show_best)
    return _create_synthesis_learner(file, library, executor, progress)


def _create_relation_learner(
    spec: Relations, file: BuildFile, library: Library | None, executor: Executor, show_best: bool
) -> tuple[Learner, PlayStatistics]:
    """Ground the background of `spec`, and add `library` or, if play was requested, its predicates."""
    file.check_tasks()
    start_time = time.monotonic()
    learner = replace(RelationLearner.from_spec(spec, file.tasks, executor, file.build), show_progress=show_best)
    if library:
        learner = learner.add_library(library.relations)
    background_names = [name for name, _ in learner.background.signatures]
    check_constraint_names(file.build.constraints, background_names, learner.name_targets(file.tasks))
    if library:
        predicate_count = len({clause.head.predicate for clause in learner.library})
        return learner, PlayStatistics("file", predicates=predicate_count)
    # The default settings are for state domains.
    is_play_requested = file.play.tasks and file.play != PlaySettings(timeout=file.play.timeout)
    if not is_play_requested or learner.grounding_failure:
        return learner, PlayStatistics("none")
    play_start_time = time.monotonic()
    timeout = min(file.build.timeout, file.play.timeout)
    learner = learner.play_library(file.play, file.tasks, executor, timeout)
    end_time = time.monotonic()
    invented_count = len({clause.head.predicate for clause in learner.library})
    return learner, PlayStatistics(
        "played",
        tasks=invented_count,
        solved=invented_count,
        predicates=invented_count,
        seconds=end_time - start_time,
        cut_short=end_time - play_start_time >= timeout,
        timed_out=end_time - play_start_time >= file.play.timeout,
    )


def _create_synthesis_learner(
    file: BuildFile, library: Library | None, executor: Executor, progress: ProgressCallback
) -> tuple[Learner, PlayStatistics]:
    """Return the learner for a state domain, with `library`, or if that is None with a played one."""
    if file.build.without:
        file.build.check_without(STAGE_AND_RULE_NAMES)
    if library is None:
        library, statistics = play(file, jobs=executor, progress=progress)
    else:
        file.check_tasks()
        statistics = _add_library_size(PlayStatistics("file"), library)
    spec = DomainSpec.find(file.domain)
    domain = spec.load()
    check_constraint_names(file.build.constraints, [*domain.steps, *domain.tests], library.definitions, domain.curried)
    return SynthesisLearner(spec, library), statistics


def _add_library_size(statistics: PlayStatistics, library: Library) -> PlayStatistics:
    return replace(statistics, predicates=len(library.costs), hidden=len(library.definitions) - len(library.costs))
