import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import zmq

from asp_playgol import Teacher

SPELL, SHOUT = ("spell {a}", "{a:spell}"), ("shout {a}", "{a:upper}")


@pytest.fixture
def connection(tmp_path):
    """Yield an environment socket on loopback, and the `agent` process that is connected to it."""
    with zmq.Context() as context, context.socket(zmq.PAIR) as environment:
        environment.linger, environment.rcvtimeo = 0, 120_000
        port = environment.bind_to_random_port("tcp://127.0.0.1")
        command = [sys.executable, "-m", "asp_playgol", "agent", "--skills", "skills.json", str(port), "ignored"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                assert environment.recv() == b"hello"
                yield environment, process
            finally:
                process.kill()


def create_remote_step(environment, reward_messages=("0", "1", "-1")):
    def run_step(reward, char):
        environment.send_string(reward_messages[reward])
        environment.send_string(char)
        return environment.recv_string()

    return run_step


def test_agent_learns_over_a_socket_and_exits_on_disconnection(connection, create_curriculum):
    environment, process = connection
    assert all(
        outcome.passed for outcome in Teacher(create_curriculum(SPELL, SHOUT)).teach(create_remote_step(environment))
    )
    environment.close()
    assert "went away" in process.communicate(timeout=60)[1]
    assert process.returncode == 0


def test_skill_file_is_saved_on_sigint(connection, create_curriculum, cli):
    environment, process = connection
    assert all(
        outcome.passed
        for outcome in Teacher(create_curriculum(SHOUT)).teach(create_remote_step(environment, ("0", "True", "False")))
    )
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert "upper1" in cli("show", "skills.json").stdout


def test_invalid_reward_message_is_quoted_in_the_error(connection):
    environment, process = connection
    environment.send(b"maybe")
    assert 'expected a reward (0, 1, -1, True or False) from the environment, found "maybe"' in process.stderr.read()
    assert process.wait(60) == 2


@pytest.mark.slow
def test_unresponsive_environment_exits_with_status_2(cli):
    with socket.socket() as silent_socket:
        silent_socket.bind(("127.0.0.1", 0))
        result = cli("agent", "--wait", 1, silent_socket.getsockname()[1])
    assert result.returncode == 2
    assert "no environment answered" in result.stderr


@pytest.mark.slow
def test_curriculum_run_prints_progress_and_reuses_the_skill_file(cli, create_curriculum):
    create_curriculum(SPELL, SHOUT)
    first_run = cli("agent", "--curriculum", "curriculum.json", "--skills", "skills.json", "--monitor")
    assert first_run.returncode == 0
    assert "task 2: passed by program" in first_run.stdout
    assert "task_2(A,B):-" in first_run.stdout
    assert "input  spell_" in first_run.stdout
    assert "new skill: " in first_run.stderr
    create_curriculum(("both {a} {b}", "{a:upper}/{b:spell}"))
    assert cli("agent", "--curriculum", "curriculum.json", "--skills", "skills.json").returncode == 0


def test_invalid_skill_file_is_not_overwritten(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("user data")
    result = cli("agent", "--demo", "--skills", "notes.txt")
    assert (result.returncode, (tmp_path / "notes.txt").read_text()) == (2, "user data")


@pytest.mark.slow
def test_version_1_skill_file_is_usable_as_a_build_library(cli, tmp_path):
    train = [["abc def", "adbecf"], ["xy uv", "xuyv"], ["hello world", "hweolrllod"]]
    (tmp_path / "mix.json").write_text(json.dumps({"domain": "instincts", "tasks": [{"name": "mix", "train": train}]}))
    skill_file = Path(__file__).parents[1] / "samples" / "skills-1.json"
    assert cli("build", "mix.json", "--library", str(skill_file), "--jobs", "1", "--out", "programs").returncode == 0
    assert cli("apply", "programs/mix.json", stdin="pq rs\n").stdout == "prqs\n"
