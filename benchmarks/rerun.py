"""Rerun the benchmarks, and write their tables into the docs. All of them take about two hours.

    python benchmarks/rerun.py --data DATA --popper "python popper.py" --examples EXAMPLES --playgol PLAYGOL [TABLE...]

DATA is a directory of task files, EXAMPLES is Popper's directory of examples, and PLAYGOL a checkout of
andrewcropper/ijcai19-playgol. A table whose command needs a missing option is left unchanged.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

BENCHMARK_DIRECTORY = Path(__file__).parent
# A generated table in a page: `<!-- NAME: SCRIPT ARGUMENTS -->`, the output of that command, and `<!-- end -->`.
TABLE_PATTERN = re.compile(r"^(<!-- (?P<name>[\w-]+): (?P<command>\w+\.py.*?) -->\n).*?^(<!-- end -->)$", re.M | re.S)


def expand_arguments(command: str, paths: dict[str, str | None]) -> list[str] | None:
    """Return the arguments of `command`, or None if it needs a path that is None in `paths`.

    Placeholders such as `{data}` are substituted, and `DIRECTORY/*` expands to its subdirectories.
    """
    if any(paths[name] is None for name in re.findall(r"\{(\w+)\}", command)):
        return None
    arguments = []
    for template in command.split():
        argument = template.format(**paths)
        if argument.endswith("*"):
            arguments += sorted(str(path) for path in Path(argument).parent.iterdir() if path.is_dir())
        else:
            arguments.append(argument)
    return arguments


def update_tables(page: Path, table_names: list[str], paths: dict[str, str | None]) -> None:
    """Rerun the tables of `page` that are in `table_names`, or all if that is empty, and rewrite the page."""
    for block in TABLE_PATTERN.finditer(page.read_text("utf-8")):
        if (not table_names or block["name"] in table_names) and (
            arguments := expand_arguments(block["command"], paths)
        ):
            print(f"{page.name}: {block['name']}", file=sys.stderr)
            command = [sys.executable, str(BENCHMARK_DIRECTORY / arguments[0]), *arguments[1:]]
            table = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
            page.write_text(page.read_text("utf-8").replace(block[0], f"{block[1]}\n{table}\n{block[4]}"), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="by default, all")
    for option in ("data", "popper", "examples", "playgol"):
        parser.add_argument(f"--{option}")
    paths = vars(parser.parse_args())
    table_names = paths.pop("tables")
    for page in sorted((BENCHMARK_DIRECTORY.parent / "docs").glob("*.md")):
        update_tables(page, table_names, paths)
