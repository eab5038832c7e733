"""The limits of play: its work, its timeout, and resuming after an interrupt."""

from dataclasses import replace

import pytest

from asp_playgol import BuildFile, DomainSpec, PlaySettings, play
from asp_playgol.cli import progress as progress_module
from asp_playgol.cli.report import format_play_summary
from asp_playgol.synthesis.play import rounds
from asp_playgol.synthesis.play.metering import StepMeter

ROBOTS = BuildFile(DomainSpec.find("robots", {"size": 4}), [], PlaySettings(tasks=30, max_clauses=3))
ENDLESS_DOMAIN = """
import time
from asp_playgol import Domain

def count_up(number):
    time.sleep(0.01)
    return number + 1

domain = Domain(steps={"up": count_up}, sample_input=lambda random: 0)
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


class CountingExecutor:
    """Passes each call to `executor`, and counts its items."""

    def __init__(self, executor):
        self._executor = executor
        self.item_count = 0

    def map(self, function, shared, items, timeouts):
        self.item_count += len(items)
        return self._executor.map(function, shared, items, timeouts)


def test_the_timeout_interrupts_the_enumeration_of_states(workers):
    file = BuildFile(DomainSpec("endless.py", {}, ENDLESS_DOMAIN), [], PlaySettings(timeout=0.2))
    library, statistics = play(file, jobs=workers)
    assert (library.costs, statistics.timed_out, statistics.to_json()["timed_out"]) == ({}, True, True)
    assert "play.timeout" in format_play_summary(statistics)


@pytest.mark.slow
def test_the_timeout_leaves_the_solved_tasks_in_the_library_and_play_resumes(workers, monkeypatch):
    meters = []
    monkeypatch.setattr(rounds, "StepMeter", lambda *arguments: meters.append(StepMeter(*arguments)) or meters[-1])

    def expire_deadline(phase, solved_count, total_count):
        if solved_count == 10:
            meters[-1].deadline -= meters[-1].remaining_seconds

    library, statistics = play(ROBOTS, jobs=workers, progress=expire_deadline)
    assert statistics.timed_out
    assert 10 <= len(library.costs) == statistics.solved < 30
    executor = CountingExecutor(workers)
    _, statistics = play(ROBOTS, jobs=executor)
    assert (executor.item_count, statistics.solved, statistics.timed_out) == (30 - len(library.costs), 30, False)
    assert play(replace(ROBOTS, play=replace(ROBOTS.play, timeout=5)), jobs=workers)[1].source == "cache"


@pytest.mark.slow
def test_interrupted_play_resumes_to_the_same_library(workers, tmp_path, monkeypatch):
    def interrupt_play(phase, solved_count, total_count):
        if solved_count == 15:
            raise KeyboardInterrupt

    file = BuildFile(DomainSpec.find("strings"), [], PlaySettings(tasks=25))
    with pytest.raises(KeyboardInterrupt):
        play(file, jobs=workers, progress=interrupt_play)
    executor = CountingExecutor(workers)
    library, _ = play(file, jobs=executor)
    assert (executor.item_count, list(tmp_path.glob("*/*.checkpoint"))) == (10, [])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    assert play(file, jobs=workers)[0] == library


@pytest.mark.parametrize("limit", ["_SAMPLING_WORK_PER_TASK", "_SOLVING_WORK_PER_TASK"])
@pytest.mark.slow
def test_a_work_limit_ends_play_at_the_same_task_for_any_number_of_workers(workers, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(rounds, limit, 30)
    library, statistics = play(ROBOTS, jobs=workers)
    assert 0 < statistics.tasks < ROBOTS.play.tasks
    assert not statistics.cut_short
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    assert play(ROBOTS, jobs=1)[0] == library


def test_a_pipe_gets_the_progress_of_play(workers, capsys, monkeypatch):
    monkeypatch.setattr(progress_module, "_LOG_INTERVAL_SECONDS", 0)
    with progress_module.show_progress() as progress:
        play(ROBOTS, jobs=workers, progress=progress)
    assert capsys.readouterr().err.splitlines()[-1] == "Playing: 30 of at most 30 tasks solved."
