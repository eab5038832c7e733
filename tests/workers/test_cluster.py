"""A stock `dask scheduler` and `dask worker`, on loopback."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from batch_support import COUNTER_DOMAIN_SOURCE, have_all_exited, perform_action, wait_until, write_files

from asp_playgol import (
    BuildFile,
    Domain,
    InputError,
    PlaySettings,
    Task,
    build,
    learn,
    open_executor,
    play,
    read_build_file,
)
from asp_playgol.workers import cluster as cluster_module

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
BUILD = "{domain: counter.py, play: {tasks: 20, sampler: uniform, max_clauses: 2}, tasks: {generate: 12}}"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A cluster whose workers have their own directory and cache, so they see none of a test's files."""
    from distributed import Client

    directory, processes = tmp_path_factory.mktemp("cluster"), []
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]), "XDG_CACHE_HOME": str(directory)}

    def start_dask(*args):
        command = [sys.executable, "-m", "dask", *args, *LOOPBACK, "--scheduler-file", "scheduler.json"]
        processes.append(
            psutil.Popen(command, cwd=directory, env=env, stderr=subprocess.DEVNULL, start_new_session=True)
        )

    def read_address():
        with suppress(OSError, ValueError):
            return json.loads((directory / "scheduler.json").read_text())["address"]

    try:
        start_dask("scheduler", "--port", "0")
        start_dask("worker", "--nworkers", "2", "--nthreads", "1")
        with Client(wait_until(read_address), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield SimpleNamespace(address=read_address(), client=client, processes=processes)
    finally:
        for process in processes:
            os.killpg(process.pid, 9)
            process.wait()


@pytest.fixture
def remote(cluster):
    with open_executor(scheduler=cluster.address) as executor:
        yield executor


@pytest.mark.slow
def test_cluster_listens_on_loopback_only(cluster):
    processes = [process for parent in cluster.processes for process in (parent, *parent.children(recursive=True))]
    hosts = {
        connection.laddr.ip
        for process in processes
        for connection in process.net_connections()
        if connection.status == "LISTEN"
    }
    assert hosts == {"127.0.0.1"}


@pytest.mark.slow
def test_timeout_and_crash_fail_only_their_items(remote):
    outcomes = dict(remote.map(perform_action, [], ["ground", "die", 1, 2], [0.1, 120, 120, 120]))
    assert (outcomes[0].timed_out, outcomes[1].timed_out, outcomes[2], outcomes[3]) == (True, False, 1, 2)


def test_shared_argument_is_sent_once_per_worker(remote, cluster):
    counts = [count for _, count in remote.map(perform_action, [], ["count"] * 60, [120] * 60)]
    assert len(counts) == 60
    assert counts.count(1) <= 2
    assert not cluster.client.list_datasets()


def test_exception_reaches_caller(remote):
    with pytest.raises(ValueError, match="from the worker"):
        list(remote.map(perform_action, [], ["raise"], [120]))


def test_threads_and_callbacks_that_share_a_scheduler_get_their_own_results(remote):
    def learn_twice(stride):
        domain = Domain(steps={"up": lambda number: number + stride if number < 30 else None})
        answers = []

        def learn_again(result):
            inner = learn([[0, stride]], result.answers, domain=domain, play=PlaySettings(0), jobs=remote)
            answers.extend(inner.answers)

        file = BuildFile(domain, [Task("f", [[0, stride]], query=[10])], PlaySettings(0))
        build(file, jobs=remote, on_result=learn_again)
        return answers

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(learn_twice, [1, 2, 3])) == [[12], [14], [16]]


def test_worker_with_another_release_is_rejected(remote, monkeypatch):
    monkeypatch.setattr(cluster_module, "compute_release_digest", lambda: "another release")
    with pytest.raises(InputError, match="runs other code"):
        list(remote.map(perform_action, [], [1], [120]))


@pytest.mark.slow
def test_commands_use_the_scheduler(cluster, cli, tmp_path):
    write_files(tmp_path, counter_py=COUNTER_DOMAIN_SOURCE, build_yaml=BUILD, batch_yaml="{build: build.yaml}")
    commands = ("play build.yaml -o library.json", "build build.yaml", "batch batch.yaml --out out")
    for seed, command in enumerate(commands, 100):
        before = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
        run = cli(
            *command.split(), "--set", f"play.seed={seed}", "--set", "play.tasks=4", "--scheduler", cluster.address
        )
        assert run.returncode == 0, run.stderr
        assert cluster.client.run(lambda dask_worker: dask_worker.state.executed_count) != before


@pytest.mark.parametrize("kill", [False, True])
@pytest.mark.slow
def test_library_and_programs_match_a_local_run(kill, cluster, remote, workers, tmp_path, monkeypatch):
    write_files(tmp_path, counter_py=COUNTER_DOMAIN_SOURCE, build_yaml=BUILD)
    file = read_build_file(tmp_path / "build.yaml")
    (tmp_path / "counter.py").unlink()
    killed_worker = psutil.Process(min(cluster.client.run(os.getpid).values()))
    killed_processes, calls = [], []

    def kill_midway(*_):
        calls.append(None)
        if kill and len(calls) == 10:
            killed_processes.extend([killed_worker, *killed_worker.children(recursive=True)])
            killed_worker.kill()

    def play_and_build(executor, cache, **options):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / cache))
        library, statistics = play(file, jobs=executor, **options)
        assert library.costs and (statistics.source, statistics.cut_short) == ("played", False)
        return library, [result.program for result in build(file, library=library, jobs=executor).tasks]

    assert play_and_build(remote, "remote", progress=kill_midway) == play_and_build(workers, "local")
    assert bool(killed_processes) == kill
    assert wait_until(lambda: have_all_exited(killed_processes))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheduler": " "}, "expected the address"),
        ({"scheduler": "carrier-pigeon://127.0.0.1:1"}, "cannot reach"),
        ({"scheduler": "tcp://127.0.0.1:1", "jobs": 2}, "not both"),
    ],
)
def test_invalid_arguments_are_rejected(options, message):
    with pytest.raises(InputError, match=message):
        open_executor(**options)


def test_unresponsive_scheduler_times_out(cluster, remote, monkeypatch):
    monkeypatch.setattr(cluster_module, "RESPONSE_TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(cluster_module, "_POLL_SECONDS", 0.2)
    cluster.processes[0].suspend()
    try:
        with pytest.raises(InputError, match=r"lost the Dask scheduler .* no answer"):
            list(remote.map(perform_action, [], [1], [120]))
    finally:
        cluster.processes[0].resume()


@pytest.mark.slow
def test_lost_scheduler_prints_finished_tasks_and_one_error_line(cluster, start, tmp_path):
    """This ends the cluster, so it comes last."""
    write_files(tmp_path, build_yaml="{domain: robots, play: {tasks: 0}, tasks: {generate: 3000}}")
    process = start("-m", "asp_playgol", "build", "build.yaml", "--out", "out", "--scheduler", cluster.address)
    wait_until(lambda: any(tmp_path.glob("out/*.json")))
    cluster.client.close()
    cluster.processes[0].kill()
    output, messages = process.communicate(timeout=120)
    assert (process.returncode, "of 3,000 tasks." in output) == (2, True)
    assert re.fullmatch("Error: lost the Dask scheduler .*\n", messages)
