"""`fill --interactive` and `fill --check`."""

import io
import os
import subprocess
import sys

import pytest

from asp_playgol import Columns, SavedLibrary, fill_columns
from asp_playgol.fill.conversation import Action

TABLE = (
    "name,last\nAnn Lee,Lee\nBob Marley,Marley\nCarl Jung,Jung\nTim Cook,\nJohn Paul Jones,\nMary Jane Watson,\n42,\n"
)


@pytest.fixture
def fill_with_replies(fill_options):
    """A function that fills `TABLE` with a reply for each input, and returns the inputs asked for and the new cells."""

    def run_fill(replies, **options):
        asked_inputs, output = [], io.BytesIO()

        def ask(question):
            asked_inputs.append(question.prediction.row.input_text)
            return replies[asked_inputs[-1]]

        fill_columns(io.BytesIO(TABLE.encode()), Columns(["name"], "last"), output, ask=ask, **fill_options | options)
        return asked_inputs, [line.partition(",")[2] for line in output.getvalue().decode().splitlines()[4:]]

    return run_fill


def test_one_reply_resolves_the_rows_of_its_form(fill_with_replies):
    asked_inputs, cells = fill_with_replies({"John Paul Jones": "Jones", "42": Action.NO_ANSWER}, no_answer="n/a")
    assert (asked_inputs, cells) == (["John Paul Jones", "42"], ["Cook", "Jones", "Watson", "n/a"])


def test_skipped_row_is_not_asked_again(fill_with_replies):
    replies = dict.fromkeys(["John Paul Jones", "Mary Jane Watson", "42"], Action.SKIP)
    asked_inputs, cells = fill_with_replies(replies)
    assert (sorted(asked_inputs), cells) == (sorted(replies), ["Cook", "", "", ""])


def test_reply_is_kept_if_learning_is_interrupted(fill_with_replies, workers):
    class InterruptedExecutor:
        is_first_call = True

        def map(self, *args):
            if not self.is_first_call:
                raise KeyboardInterrupt
            self.is_first_call = False
            return workers.map(*args)

    _, cells = fill_with_replies({"John Paul Jones": "Jones"}, jobs=InterruptedExecutor())
    assert cells == ["Cook", "Jones", "", ""]


def read_until(descriptor, marker):
    output = b""
    while marker not in output:
        output += os.read(descriptor, 4096)
    return output.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.slow
def test_ctrl_c_in_a_terminal_saves_the_replies(strings_library, tmp_path):
    SavedLibrary("strings", {}, strings_library).save(tmp_path / "library.json")
    (tmp_path / "t.csv").write_text(TABLE)
    controller, terminal = os.openpty()
    arguments = "fill t.csv --from name --to last -o t.csv --interactive --library library.json --jobs 1 --timeout 60"
    # The terminal must be the process's controlling one, or it would not turn Ctrl-C into a signal.
    launcher = "import os, sys; os.login_tty(0); os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
    command = [sys.executable, "-c", launcher, "-m", "asp_playgol", *arguments.split()]
    with subprocess.Popen(command, cwd=tmp_path, stdin=terminal) as process:
        os.close(terminal)
        try:
            question = read_until(controller, b"last> ")
            assert 'Row 6: "John Paul Jones"' in question
            assert '[2] "' in question
            os.write(controller, b"Jones\n")
            assert 'Row 8: "42"' in read_until(controller, b"last> ")
            os.write(controller, b"\x03")
            read_until(controller, b"Left blank")
            assert process.wait(60) == 1
        finally:
            process.kill()
            os.close(controller)
    assert (tmp_path / "t.csv").read_text().splitlines()[5:] == [
        "John Paul Jones,Jones",
        "Mary Jane Watson,Watson",
        "42,",
    ]


def test_interactive_needs_a_terminal(cli):
    completed = cli("fill", "t.csv", "--from", "name", "--to", "last", "--interactive", stdin="")
    assert (completed.returncode, "needs a terminal" in completed.stderr) == (2, True)


@pytest.mark.parametrize(
    ("label", "status", "lines"), [("Cook", 0, []), ("Cooj", 1, ['last, row 5: "Cooj", expected "Cook"'])]
)
@pytest.mark.sampled
def test_check_lists_the_wrong_labels_and_changes_nothing(run_fill_command, tmp_path, label, status, lines):
    (tmp_path / "t.csv").write_text(table := TABLE.replace("Tim Cook,", f"Tim Cook,{label}"))
    completed = run_fill_command("t.csv", "--from", "name", "--to", "last", "--check", "--timeout", 60)
    assert (completed.returncode, completed.stdout.splitlines()) == (status, lines)
    assert (tmp_path / "t.csv").read_text() == table
