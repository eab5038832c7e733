"""Distributes the tasks of a build to the workers: once, or in rounds for dependent learning."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from asp_playgol import limits
from asp_playgol.learner import Learner, LearningRequest
from asp_playgol.settings import BuildSettings
from asp_playgol.solver import messages
from asp_playgol.tasks import Result, Task
from asp_playgol.workers.executor import Executor, WorkerFailure

_MEMORY_LIMIT_DESCRIPTION = f"the limit of {limits.MAX_WORKER_BYTES // 2**30} GiB for a worker"
_TRANSFER_SECONDS_PER_EXAMPLE = 1e-5


def learn_tasks(
    learner: Learner,
    tasks: Sequence[Task],
    settings: BuildSettings,
    executor: Executor,
    *,
    keep_encodings: bool = False,
) -> Iterator[tuple[int, Result]]:
    """Yield each task's index and final result, in order of completion.

    With `settings.dependent`, unsolved tasks are retried at each level of the learner's deepening schedule. When a
    round solves a task, its program joins the background knowledge and the schedule restarts at the first level.
    """
    predicates = learner.name_targets(tasks)
    levels = learner.get_deepening_schedule(settings) if settings.dependent else [settings]
    level = 0
    search_seconds = dict.fromkeys(range(len(tasks)), 0.0)  # holds only the unfinished tasks
    scoring_seconds = dict.fromkeys(search_seconds, 0.0)
    failed: dict[int, Result] = {}
    while search_seconds and level < len(levels):
        is_last_level = level == len(levels) - 1
        # A task that timed out saves its remaining time for the last level, or for a restart.
        indices = [
            index for index in search_seconds if level == 0 or is_last_level or failed[index].status != "timeout"
        ]
        # Every attempt of a dependent build leaves time for another, in case more tasks are solved.
        is_final_attempt = not settings.dependent or (len(search_seconds) == 1 and is_last_level)
        time_fraction = 1 if is_final_attempt else 0.5
        timeouts = {index: max(0.001, (settings.timeout - search_seconds[index]) * time_fraction) for index in indices}
        requests = [
            LearningRequest(
                tasks[index],
                predicates[index],
                _adapt_settings(levels[level], tasks[index], timeout),
                keep_encodings,
                task_timeout=settings.timeout,
                score_unsolved=is_last_level,
            )
            for index, timeout in timeouts.items()
        ]
        kill_timeouts = [_compute_kill_timeout(request) for request in requests]
        solved: dict[int, Result] = {}
        shared = learner, frozenset(predicates)
        for request_index, outcome in executor.map(_run_request, shared, requests, kill_timeouts):
            index, request = indices[request_index], requests[request_index]
            result = _make_failure_result(request, outcome) if isinstance(outcome, WorkerFailure) else outcome
            search_seconds[index] += result.seconds - result.scoring_seconds
            scoring_seconds[index] += result.scoring_seconds
            total_seconds = search_seconds[index] + scoring_seconds[index]
            result = replace(result, seconds=total_seconds, scoring_seconds=scoring_seconds[index])
            if result.solved or result.status == "error" or not settings.dependent:
                del search_seconds[index]
                yield index, result
            (solved if result.solved else failed)[index] = result
        if solved and search_seconds:
            learner = learner.add_solutions([solved[index] for index in sorted(solved)])
        level = 0 if solved else level + 1
    yield from ((index, failed[index]) for index in search_seconds)


def _compute_kill_timeout(request: LearningRequest) -> float:
    """Return the seconds after which the worker is killed: the search's timeout, plus that of any scoring."""
    task = request.task
    scored_count = len(task.test) + len(task.test_negative) + len(task.query)
    if not scored_count:
        return request.settings.timeout
    return request.settings.timeout + request.configured_timeout + scored_count * _TRANSFER_SECONDS_PER_EXAMPLE


def _adapt_settings(settings: BuildSettings, task: Task, timeout: float) -> BuildSettings:
    """Return `settings` with this `timeout`, and `noise` below the number of examples of `task`.

    In a state domain, `noise: auto` allows errors on up to a third of the examples.
    """
    example_count = len(task.train) + len(task.negative)
    noise = example_count // 3 if settings.auto_noise else min(settings.noise, example_count - 1)
    return replace(settings, timeout=timeout, noise=min(noise, limits.MAX_NOISE))


def _run_request(shared: tuple[Learner, frozenset[str]], request: LearningRequest) -> Result:
    """Run `request` in a worker, and return its result with the elapsed time."""
    learner, reserved = shared
    start_time = time.monotonic()
    try:
        result = learner.learn_task(request, reserved)
    except MemoryError:
        result = request.make_unsolved_result(
            "error", f"The search passed {_MEMORY_LIMIT_DESCRIPTION}. Use shorter examples or less background."
        )
    return replace(result, seconds=time.monotonic() - start_time)


def _make_failure_result(request: LearningRequest, failure: WorkerFailure) -> Result:
    if failure.timed_out:
        result = request.make_unsolved_result("timeout", messages.describe_timeout(None, request.configured_timeout))
    else:
        result = request.make_unsolved_result(
            "error",
            f"The worker died: it was killed, crashed or passed {_MEMORY_LIMIT_DESCRIPTION}. Run the task again.",
        )
    return replace(result, seconds=failure.seconds)
