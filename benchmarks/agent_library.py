"""An ablation of the agent's pretraining (play) and skills, with the same questions and work limit in each arm."""

import argparse
import math
from collections import Counter
from itertools import product
from pathlib import Path

from asp_playgol import Agent, Teacher, read_curriculum
from asp_playgol.agent.curriculum import Curriculum


def measure_agent(curriculum: Curriculum, seed: int, play: bool, gain_skills: bool) -> dict[str, Counter[str]]:
    """Teach `curriculum`, and return totals for each kind of task, which is the first word of the task's name."""
    agent = Agent(play=play, gain_skills=gain_skills, seconds=math.inf)
    previous_effort = 0
    totals: dict[str, Counter[str]] = {}
    for outcome in Teacher(curriculum, seed).teach(agent.step):
        counts = Counter(
            tasks=1, passed=outcome.passed, questions=outcome.questions, effort=agent.effort - previous_effort
        )
        totals.setdefault(outcome.name.split()[0], Counter()).update(counts)
        previous_effort = agent.effort
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("curriculum", nargs="?", type=Path, default=Path(__file__).with_suffix(".yaml"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options = parser.parse_args()
    curriculum = read_curriculum(options.curriculum)
    print("| Seed | Play | Skills | Tasks | Passed | Questions | Solver effort |\n|---|---|---|---|---|---|---|")
    for seed in options.seeds:
        for play, gain_skills in product((True, False), repeat=2):
            arm = " | ".join("yes" if is_enabled else "no" for is_enabled in (play, gain_skills))
            for kind, total in measure_agent(curriculum, seed, play, gain_skills).items():
                passed = f"{total['passed']} of {total['tasks']}"
                costs = f"{total['questions']:,} | {total['effort']:,}"
                print(f"| {seed} | {arm} | {kind} | {passed} | {costs} |", flush=True)


if __name__ == "__main__":
    main()
