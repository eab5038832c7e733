"""Run asp-playgol, the original Playgol (Metagol, when it does not play) and Popper on the same tasks and limits.

    python benchmarks/peers.py strings TASKS.jsonl --playgol ~/ijcai19-playgol --popper "python popper.py"
    python benchmarks/peers.py robots TASKS.jsonl --playgol ~/ijcai19-playgol --peer-play 200 --sample 10
    python benchmarks/peers.py lists TASKS.jsonl --popper "python popper.py" --sample 20

String tasks use the paper's primitives, and robot tasks a 6 by 6 grid. Playgol gets five clauses, as in its
paper. Playgol and Popper are not shipped: pass your own copies.
"""

import argparse
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from harness import MeasuredRun, print_table_header, print_table_row, read_tasks, run_build, run_measured
from popper_tasks import SCORING_CLAUSES, Task, format_prolog_list, format_string_atom, format_test_goals, run_popper

from asp_playgol import DomainSpec

DOMAINS = {"strings": "strings-paper", "robots": "robots", "lists": "lists"}

# Each task's score is the fraction of its test pairs whose first answer is correct.
PLAYGOL_DRIVER = """
main :-
    set_prolog_flag(cpu_count,1), games(Games), playgol(Games), playgol:update_depth(5),
    forall(task(Train,Test), (score(Train,Test,Score), format('score ~w~n',[Score]))).
score(Train,Test,Score) :-
    catch(call_with_time_limit({timeout},learn(Train,[],Program)),_,fail), !,
    metagol:assert_prog(Program), share_right(Test,Score).
score(_,_,unsolved).
"""


def format_world(value: dict[str, Any]) -> str:
    return "world({}/{},{}/{},{})".format(*value["robot"], *value["ball"], str(value["holding"]).lower())


def format_playgol_task(name: str, task: Task) -> str:
    """Return `task` as a Prolog fact for `PLAYGOL_DRIVER`. A robot task is tested on its only example."""
    if "test" not in task:
        atom = "{}({},{})".format(name, *map(format_world, task["train"][0]))
        return f"task([{atom}],[{atom}-true])."
    train = [
        format_string_atom(name, input_value, format_prolog_list(expected_output))
        for input_value, expected_output in sorted(task["train"], key=lambda pair: len(pair[0]))
    ]
    return f"task([{','.join(train)}],[{format_test_goals(name, task)}])."


def run_playgol(
    options: argparse.Namespace, domain: str, tasks: list[Task], directory: Path
) -> tuple[list[str], MeasuredRun]:
    """Run the original Playgol on `tasks`, and return their scores as text and the measurement."""
    random, sample_task = Random(options.seed), DomainSpec.find(domain).load().sample_task
    assert sample_task
    lines = [":- encoding(utf8).", f"games({[f'p{number}' for number in range(options.peer_play)]})."]
    for number, (input_value, expected_output) in enumerate(sample_task(random) for _ in range(options.peer_play)):
        example = (
            f"p{number}({format_world(input_value)},{format_world(expected_output)})"
            if domain == "robots"
            else f"{format_prolog_list(input_value)},{format_prolog_list(expected_output)}"
        )
        lines.append(f"play_pos(p{number},{example}).")
    lines += [format_playgol_task(f"b{number}", task) for number, task in enumerate(tasks)]
    driver = directory / "driver.pl"
    driver.write_text("\n".join([*lines, PLAYGOL_DRIVER.format(timeout=options.timeout), SCORING_CLAUSES]), "utf-8")
    experiment = options.playgol / ("e1-robo-6x6" if domain == "robots" else "e2-strings")
    run = run_measured(["swipl", "--stack-limit=8g", "-g", "main", "-t", "halt", "experiment.pl", driver], experiment)
    return re.findall(r"^score (\S+)", run.output, re.M), run


def print_system_row(system: str, task_count: int, solved_count: int, accuracy: float, run: MeasuredRun) -> None:
    print_table_row(
        system,
        task_count,
        solved_count,
        accuracy,
        run.cpu_seconds,
        f"{run.cpu_seconds / solved_count:.3f}" if solved_count else "",
        round(run.peak_mebibytes),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=DOMAINS)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--playgol", type=Path, help="a checkout of andrewcropper/ijcai19-playgol")
    parser.add_argument("--popper", help="the command that runs Popper (not on robots)")
    parser.add_argument("--timeout", type=float, default=5, help="the timeout per task in seconds, for every system")
    parser.add_argument("--sample", type=int, help="the number of tasks to sample, with --seed")
    parser.add_argument(
        "--play", type=int, nargs="*", default=[800], help="asp-playgol's play task counts, one run each"
    )
    parser.add_argument("--peer-play", type=int, default=0, help="Playgol's play task count")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tasks = read_tasks(options.tasks)
    tasks = Random(options.seed).sample(tasks, options.sample) if options.sample else tasks
    domain = DOMAINS[options.kind]

    print_table_header("System", "Tasks", "Solved", "Accuracy, %", "CPU, s", "CPU a solved task, s", "Peak MiB")
    for play in options.play:
        limits = {"timeout": options.timeout, **({"max_clauses": 5} if domain == "robots" else {})}
        build = run_build(
            {"domain": domain, "play": {"tasks": play, "seed": options.seed}, "build": limits, "tasks": tasks}
        )
        print_system_row(
            f"asp-playgol, up to {play} play tasks", len(tasks), len(build.solved), build.accuracy, build.run
        )
    peers: list[tuple[str, Any, Callable[..., tuple[list[str], MeasuredRun]]]] = [
        (f"Playgol, {options.peer_play} play tasks", domain != "lists" and options.playgol, run_playgol),
        ("Popper", domain != "robots" and options.popper, run_popper),
    ]
    for system, is_enabled, run_system in peers:
        if is_enabled:
            with tempfile.TemporaryDirectory() as temporary_directory:
                scores, run = run_system(options, domain, tasks, Path(temporary_directory))
            if len(scores) != len(tasks):
                raise SystemExit(f"{system} ended after {len(scores)} of {len(tasks)} tasks")
            solved = [float(score) for score in scores if score != "unsolved"]
            print_system_row(system, len(tasks), len(solved), 100 * sum(solved) / len(tasks), run)


if __name__ == "__main__":
    main()
