import contextlib
import json
import subprocess

import pytest

import asp_playgol
from asp_playgol.ilp.background.swipl import PrologSession
from asp_playgol.ilp.database import QueryError
from asp_playgol.ilp.spec import read_background

FAMILY_FACTS = """
mother(ada,ben). father(abe,ben). mother(ada,bea). father(abe,bea). mother(alma,bram). father(axel,bram).
mother(bea,cal). father(bram,cal). mother(bibi,cy). father(ben,cy). mother(cass,dora). father(cy,dora).
"""


@pytest.fixture
def family_facts():
    return FAMILY_FACTS


@pytest.fixture
def grandparent_task():
    return {
        "name": "grandparent",
        "train": [["ada", "cal"], ["ada", "cy"], ["abe", "cal"], ["abe", "cy"], ["bibi", "dora"]],
        "negative": [["ada", "ben"], ["abe", "bea"], ["ada", "dora"], ["cal", "ada"]],
    }


@pytest.fixture
def write_build_file(tmp_path):
    """A function that writes a build file and its background, and returns the build file's path."""

    def write_files(background, *tasks, suffix="lp", metarules=None, predicates=None, **build_settings):
        (tmp_path / f"bk.{suffix}").write_text(background, "utf-8")
        document = {"domain": "relations", "background": f"bk.{suffix}", "build": {"timeout": 40, **build_settings}}
        document["tasks"] = [{"name": "p", **task} for task in tasks]
        document |= {key: value for key, value in (("metarules", metarules), ("predicates", predicates)) if value}
        (tmp_path / "build.json").write_text(json.dumps(document))
        return tmp_path / "build.json"

    return write_files


@pytest.fixture
def learn_relation(write_build_file, workers):
    """A function that takes the arguments of `write_build_file`, and returns the result of the last task."""

    def build_tasks(*args, **options):
        build_file = asp_playgol.read_build_file(write_build_file(*args, **options))
        return asp_playgol.build(build_file, jobs=workers).tasks[-1]

    return build_tasks


@pytest.fixture
def load_background(tmp_path, workers):
    """A function that evaluates the text of a background file, and returns a set of rows for each predicate name."""

    def evaluate_text(text, file_name="bk.pl"):
        (tmp_path / file_name).write_bytes(text if isinstance(text, bytes) else text.encode())
        background = read_background(tmp_path / file_name).evaluate_rules(workers, 60)
        tables = dict(background.tables)
        if background.procedures:
            session = PrologSession(background.reachable_sources)
            for name, arity in background.procedures:
                with contextlib.suppress(QueryError):
                    [tables[name, arity]] = session.find_answers(name, [(None,) * arity])
        return {name: set(rows) for (name, _), rows in tables.items()}

    return evaluate_text


@pytest.fixture
def run_swipl(tmp_path):
    """A function that runs a goal on a program in plain SWI-Prolog, and returns the standard output."""

    def run_goal(program, goal):
        (tmp_path / "run.pl").write_text(program, "utf-8")
        command = ["swipl", "-q", "-g", goal, "-t", "halt", "run.pl"]
        process = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=60)
        assert process.stderr == ""
        return process.stdout

    return run_goal


@pytest.fixture
def in_process_executor():
    """An executor that runs functions in the test's process, so that monkeypatches apply to them."""

    class InProcessExecutor:
        def map(self, function, shared, items, timeouts):
            return enumerate(function(shared, item) for item in items)

    return InProcessExecutor()
