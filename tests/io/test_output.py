"""The guarantees for output files, through the functions that every command writes with."""

import errno
import io
import os
import signal
import stat
import subprocess
import sys
import threading
import zipfile

import pytest

from asp_playgol import (
    Agent,
    Columns,
    InputError,
    Library,
    Runner,
    SavedProgram,
    Teacher,
    apply_to_lines,
    apply_to_table,
    fill_table,
    read_curriculum,
)
from asp_playgol.io.files import read_text
from asp_playgol.io.inputs import track_inputs
from asp_playgol.io.output import open_output, write_text
from asp_playgol.logic.parser import parse_clause

FIRST_LETTER = SavedProgram("strings", {}, "b", "f", (parse_clause("f(A,B):-copy1(A,B)."),))
SECOND_LETTER = SavedProgram("strings", {}, "b", "f", (parse_clause("f(A,B):-skip1(A,C),copy1(C,B)."),))
TABLE = "a,b\nann,a\nbob,b\ncat,c\ndan,\n"
CONTRADICTORY = "a,b\nann,x\nann,y\nbob,\n"
NOBODY_ID = 65534

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and signals")
as_root = pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs to change owners")


@pytest.fixture
def output_path(tmp_path):
    (path := tmp_path / "out.csv").write_text("earlier")
    return path


@pytest.fixture
def fill_column(workers):
    return lambda source, out, **options: fill_table(
        source, Columns(["a"], "b"), out, **{"library": Library(), "jobs": workers, **options}
    )


def run_python(code, directory):
    prelude = "import os, signal\nfrom asp_playgol import InputError\nfrom asp_playgol.io.output import *\n"
    return subprocess.run([sys.executable, "-c", prelude + code], cwd=directory, capture_output=True, text=True)


def test_source_modified_during_fill_is_not_overwritten(fill_column, output_path, workers):
    class EditingExecutor:
        def map(self, *job):
            before = output_path.stat()
            output_path.write_text(TABLE.replace("dan", "eve"))
            os.utime(output_path, ns=(before.st_atime_ns, before.st_mtime_ns))
            return workers.map(*job)

    output_path.write_text(TABLE)
    with pytest.raises(InputError, match="changed after it was read"):
        fill_column(output_path, output_path, jobs=EditingExecutor())
    assert output_path.read_text() == TABLE.replace("dan", "eve")
    assert fill_column(output_path, output_path).written == 1
    assert output_path.read_text().endswith("eve,e\n")


def test_modified_source_is_detected_through_an_open_stream(output_path):
    with (
        pytest.raises(InputError, match="changed after"),
        output_path.open("rb") as source,
        open_output(output_path, source=source),
    ):
        output_path.write_text("edited")
    assert output_path.read_text() == "edited"


def test_fill_without_program_keeps_previous_outputs(fill_column, output_path, tmp_path):
    (program := tmp_path / "p.json").write_text("earlier")
    filled = fill_column(io.BytesIO(CONTRADICTORY.encode()), output_path, save=program)
    assert (filled.program, output_path.read_text(), program.read_text()) == (None, "earlier", "earlier")
    assert sum("was not written" in note for note in filled.notes) == 2


def test_apply_without_any_answer_keeps_previous_output(output_path):
    notes, runner = [], Runner(SECOND_LETTER)
    assert apply_to_lines(runner, io.BytesIO(b"x\n\ny\n"), output_path, on_note=notes.append) == 2
    assert apply_to_table(runner, io.BytesIO(b"a\nx\n"), Columns(["a"], "b"), output_path).notes == notes
    assert (output_path.read_text(), len(notes)) == ("earlier", 1)


def test_failed_line_prevents_overwriting_the_source(output_path):
    output_path.write_text("ab\nc\n")
    assert apply_to_lines(Runner(SECOND_LETTER), output_path, output_path) == 1
    assert output_path.read_text() == "ab\nc\n"
    assert apply_to_lines(Runner(FIRST_LETTER), output_path, output_path) == 0
    assert output_path.read_text() == "a\nc\n"


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_input_is_protected_under_any_name(output_path, tmp_path, link):
    link(output_path, tmp_path / "other")
    with track_inputs(), pytest.raises(InputError, match="this run reads that file"):
        read_text(output_path)
        write_text(tmp_path / "other", "new")
    assert output_path.read_text() == "earlier"


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("text", ["", "new", "longer than the earlier text"])
def test_links_and_mode_are_preserved(output_path, tmp_path, link, text):
    output_path.chmod(0o640)
    link(output_path, other := tmp_path / "other")
    write_text(other, text)
    assert (output_path.read_text(), output_path.samefile(other), stat.S_IMODE(output_path.stat().st_mode)) == (
        text,
        True,
        0o640,
    )
    assert sorted(tmp_path.iterdir()) == [other, output_path]


@as_root
def test_owner_is_preserved(output_path):
    os.chown(output_path, NOBODY_ID, NOBODY_ID)
    write_text(output_path, "new")
    assert (output_path.read_text(), output_path.stat().st_uid, output_path.stat().st_gid) == (
        "new",
        NOBODY_ID,
        NOBODY_ID,
    )


def test_file_is_overwritten_if_permissions_cannot_be_copied(output_path, tmp_path, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    before = output_path.stat()
    monkeypatch.setattr("shutil.copystat", raise_permission_error)
    write_text(output_path, "new")
    assert (output_path.read_text(), os.path.samestat(before, output_path.stat())) == ("new", True)
    assert list(tmp_path.iterdir()) == [output_path]


def test_fsync_uses_a_writable_handle(output_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: os.write(descriptor, b""))
    write_text(output_path, "new")
    assert output_path.read_text() == "new"


@posix_only
@pytest.mark.parametrize("extra_link_count", [0, 1])
def test_full_disk_keeps_previous_output(output_path, tmp_path, extra_link_count):
    if extra_link_count:
        os.link(output_path, tmp_path / "other")
    code = """
import resource
with open_output("out.csv") as output:
    output.stream.write(b"x" * 2000)
    output.stream.flush()
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
"""
    assert "InputError: out.csv: cannot be written" in run_python(code, tmp_path).stderr
    assert (output_path.read_text(), len(list(tmp_path.iterdir()))) == ("earlier", 1 + extra_link_count)


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("target", ["out.csv", "new/directory/out.csv"])
def test_killed_run_leaves_no_temporary_file(output_path, tmp_path, name, target):
    code = f"with open_output('{target}') as output:\n output.stream.write(b'x')\n os.kill(os.getpid(), signal.{name})"
    assert run_python(code, tmp_path).returncode == -getattr(signal, name)
    assert (output_path.read_text(), list(tmp_path.iterdir())) == ("earlier", [output_path])


@posix_only
def test_signal_is_deferred_during_replacement(output_path, tmp_path):
    code = "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGTERM)\nwrite_text('out.csv', 'new')"
    assert run_python(code, tmp_path).returncode == -signal.SIGTERM
    assert (output_path.read_text(), list(tmp_path.iterdir())) == ("new", [output_path])


@posix_only
def test_descriptor_is_appended_to_and_pipe_is_not_replaced(output_path, tmp_path):
    with output_path.open("ab") as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        write_text(tmp_path / "link", " and later")
    assert output_path.read_text() == "earlier and later"
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=write_text, args=(pipe, "through"))
    writer.start()
    assert (pipe.read_text(), pipe.is_fifo()) == ("through", True)
    writer.join()


@posix_only
def test_archive_is_valid_in_append_mode(tmp_path):
    with (tmp_path / "t.xlsx").open("ab") as output_path, open_output(f"/dev/fd/{output_path.fileno()}") as output:  # noqa: SIM117
        with zipfile.ZipFile(output.stream, "w") as archive:
            archive.writestr("part", "content")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        assert archive.read("part") == b"content"


@pytest.mark.parametrize("name", [".", "out.csv/inner", "x" * 300, "a\0b"])
def test_invalid_output_path_is_rejected(output_path, tmp_path, name):
    with pytest.raises(InputError, match="cannot be written"):
        write_text(tmp_path / name, "new")


@pytest.mark.slow
def test_agent_does_not_overwrite_modified_skill_file(tmp_path):
    path = tmp_path / "skills.json"
    agent = Agent(skill_file=path)
    path.write_text(changed := path.read_text() + "\n")
    with pytest.raises(InputError, match="changed after it was read"), agent:
        list(Teacher(read_curriculum(None)).teach(agent.step))
    assert path.read_text() == changed
