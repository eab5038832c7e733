"""Corrupted input is either read or rejected with InputError. Set FUZZ_ROUNDS for a long run."""

import io
import json
import os
import re
from pathlib import Path
from random import Random

import pytest
from support import DOMAINS
from workbooks import create_parts, pack_parts

from asp_playgol import (
    Agent,
    Columns,
    DomainSpec,
    InputError,
    Runner,
    apply_to_table,
    read_background,
    read_build_file,
    read_curriculum,
    read_library,
    read_program,
)
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.programs.export import listing
from asp_playgol.programs.export.selection import select_predicates
from asp_playgol.synthesis.transitions.candidates import SynthesisBackground

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "50"))
SAMPLES = Path(__file__).parent / "samples"
SPECIAL_TOKENS = [
    *"()[]{},.:-'\"\\%#&*!|>?_ \n\t\0é😀\x1b",
    ":-",
    "null",
    "1e999",
    "9" * 30,
    "\\ud800",
    "\\+",
    "A",
    "K",
    "<<: ",
]
TASKS = [{"name": "a", "train": [["x y", "X"]], "negative": [["x", "x"]]}, {"name": "b", "train": [[["a", "b"], "ab"]]}]


def corrupt_text(text, random):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(random.randint(1, 3)):
        index = random.randrange(len(tokens) + 1)
        tokens[index : index + random.choice([0, 1, 1, 2, 9])] = random.choices(
            random.choice([SPECIAL_TOKENS, tokens or SPECIAL_TOKENS]), k=random.choice([0, 1, 1, 2])
        )
    return "".join(tokens)


def use_program(path):
    program = read_program(path)
    listing.unfold_targets(program.clauses, [program.predicate])
    list(listing.format_call_graph(program.clauses))
    list(select_predicates(program, None).fold_clauses())
    Runner(program)("Ann Lee, 42")


def use_library(path):
    spec = DomainSpec.find(json.loads((SAMPLES / "library-1.json").read_text("utf-8"))["domain"])
    library = read_library(path, spec)
    list(listing.format_library(library))
    candidates = SynthesisBackground(spec.load(), library).get_candidate_set(
        {name: {",": 0} for name in spec.load().curried}
    )
    candidates.get_expression_ids(candidates.select_steps(len(candidates)))


def use_tasks(path):
    build = path.with_name("build.json")
    build.write_text(json.dumps({"domain": "strings", "tasks": path.name}))
    read_build_file(build).check_tasks()


def use_table(data):
    runner = Runner(read_program(SAMPLES / "program-1.json"))
    apply_to_table(runner, data, Columns(["a"], "b"), io.BytesIO())


def use_workbook(part):
    return lambda path: use_table(pack_parts(WORKBOOK | {part: path.read_bytes()}))


WORKBOOK = create_parts(
    '<c r="A2" t="s"><v>0</v></c><c r="B2" s="1"><v>1.5</v></c><c r="C2"><f t="array" ref="C2:C3">A2</f><v>1</v></c>',
    '<c r="A3" s="2"><v>45000.5</v></c><c r="B3" s="1"/>',
    '<c r="A4" s="1"><v>-7.25</v></c>',
    formats=['[<1]#,##0.0" a";# ?/?;0E+0;@', "d/m/y h:mm:ss.0"],
    strings="<si><r><t>Ann_x0020_Lee</t></r></si>",
    settings='<workbookPr date1904="0"/>',
    after='<cols><col min="1" max="2" style="1"/></cols><mergeCells><mergeCell ref="A4:A5"/></mergeCells>',
    table='ref="A1:B6" totalsRowCount="1"',
)
TABLE = 'a,x,b\nAnn Lee,"1,""5""\n",\n"Bo Xu" ,2,B\n\nTotal,3,\n'
READERS = {
    "table.csv": (TABLE, use_table),
    "table.tsv": (TABLE.replace(",", "\t"), use_table),
    **{Path(part).name: (xml.decode(), use_workbook(part)) for part, xml in WORKBOOK.items()},
    "metarule.txt": ("P(A,B) :- Q(A,#X), 'r s'(C,3), P(C,B).", lambda path: parse_metarules([path.read_text("utf-8")])),
    "program.json": (SAMPLES / "program-1.json", use_program),
    "library.json": (SAMPLES / "library-1.json", use_library),
    "higher-order-program.json": (SAMPLES / "program-3.json", use_program),
    "higher-order-library.json": (SAMPLES / "library-3.json", use_library),
    "tasks.jsonl": ("\n".join(map(json.dumps, TASKS)), use_tasks),
    "tasks.txt": ("%p1\nann => A\nbo => B\n%p2\na b => b\n", use_tasks),
    "robots.yaml": (DOMAINS / "robots" / "build.yaml", lambda path: read_build_file(path).check_tasks()),
    "graph.pl": (DOMAINS / "graph" / "graph.pl", read_background),
    "family.lp": (DOMAINS / "family" / "family.lp", read_background),
    "curriculum.yaml": (DOMAINS / "instincts" / "curriculum.yaml", read_curriculum),
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.sampled
def test_corrupted_file_is_read_or_rejected(name, tmp_path):
    sample, read = READERS[name]
    random, path, rejected_count = Random(name), tmp_path / name, 0
    text = sample.read_text("utf-8") if isinstance(sample, Path) else sample
    path.write_text(text, "utf-8")
    read(path)
    for _ in range(ROUNDS):
        path.write_text(corrupt_text(text, random), "utf-8")
        try:
            read(path)
        except InputError:
            rejected_count += 1
    assert rejected_count > 0


def test_agent_replies_with_one_character_to_any_input():
    random, agent = Random(1), Agent(work=2000)
    for _ in range(ROUNDS // 5):
        message = corrupt_text("say ab. wrong! ab.;say cd.   good;", random)
        assert all(len(agent.step(random.choice([1, -1, *[0] * 12]), char)) == 1 for char in message)
