"""The command-line interface. Each command is defined in the module of its name, which is imported on demand."""

import gc
import os

from asp_playgol.cli.termination import convert_errors_to_exit, prepare_process
lazy from asp_playgol.cli.commands import run_cli


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads only cost CPU time
    gc.set_threshold(50_000)  # at the default threshold, the collector repeatedly scans the objects of imports
    with convert_errors_to_exit():
        prepare_process()  # first, so that Ctrl-C during the imports is handled too
        try:
            run_cli(prog_name="asp-playgol")
        finally:
            gc.freeze()  # the process is exiting, so its memory need not be collected
