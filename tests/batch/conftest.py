import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest


@pytest.fixture
def start(tmp_path):
    """Yield a function that starts Python in `tmp_path`, in its own process group as a terminal would."""
    processes = []

    def start_process(*args):
        process = psutil.Popen(
            [sys.executable, *map(str, args)],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )
        processes.append(process)
        return process

    yield start_process
    for process in processes:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
        process.communicate()
