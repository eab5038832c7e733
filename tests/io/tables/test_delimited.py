import csv
import io
from itertools import product
from random import Random

import pytest
from string_programs import AFTER_SPACE_PROGRAM

from asp_playgol import InputError
from asp_playgol.fill.apply import apply_to_table
from asp_playgol.io import streams
from asp_playgol.io.tables import footers
from asp_playgol.io.tables.blocks import BlockParser
from asp_playgol.io.tables.delimited import DelimitedText
from asp_playgol.io.tables.table import Columns
from asp_playgol.programs.runner import Runner

RUNNER = Runner(AFTER_SPACE_PROGRAM)


def apply_program(data, sources=("name",), target="last", failures=None, **options):
    """Return the table `data` with each name's second word in `target`, and append to `failures`."""
    output, on_failure = io.BytesIO(), ([] if failures is None else failures).append
    columns = Columns(sources, target, **options)
    apply_to_table(RUNNER, io.BytesIO(data), columns, output, on_failure=on_failure)
    return output.getvalue()


# The cell to be filled is marked §.
TABLES = {
    "plain": "id,name,last\n007,Zoë Müller,§\n",
    "CRLF and no last line break": "id,name,last\r\n007,Zoë Müller,§\r\n\r\n008,,",
    "CR": "id,name,last\r007,Zoë Müller,§\r",
    "semicolons": "id;name;last\n1,50;Zoë Müller;§\n",
    "tabs": "id\tlast\tname\n1,5\t§\tZoë Müller\n",
    "all quoted": '"id","name","last"\n"0""7","Zoë Müller","§"\n',
    "line break in quotes": 'id,name,last,note\n"a\r\nb",Zoë Müller,§,"c\n""d"""\n',
    "title and blank rows": "Name\n,,\n\nid,name,last\n,,\n007,Zoë Müller,§\n",
    "separator line": "sep=;\nid;name;last\n007;Zoë Müller;§\n",
    "case and spaces": "id, NAME ,Last\xa0\n007,Zoë Müller,§\n",
    "spaces after commas": 'id, name, last\n007, "Zoë Müller", §\n',
    "spaces after quotes": '"id" ,"name" ,"last"\n"7" ,"Zoë Müller"  ,§\n',
    "bare quotes": 'id\tname\tlast\n"7" inch\tZoë Müller\t§\n',
    "a filled cell": "name,last\nZoë Müller,§\nAnn Lee,mine\n",
    "repeated header": "name,last\nZoë Müller,§\nname,last\n",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "cp1252"), *product(["", "\ufeff"], ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])],
)
def test_only_the_blank_cell_changes(text, mark, encoding):
    before, after = ((mark + text.replace("§", cell)).encode(encoding) for cell in ("", "Müller"))
    assert apply_program(before) == after


def test_last_line_needs_no_terminator():
    assert apply_program("last,name\n,a café".encode("cp1252")) == "last,name\ncafé,a café".encode("cp1252")
    assert apply_program(b'name\tlast\n"Al" Lee\t') == b'name\tlast\n"Al" Lee\tLee'


def test_header_is_found_without_column_names():
    text = DelimitedText("t.csv", b"Staff\nname;age\nAnn;41\n", None, (), None)
    rows = [record.cells for record in text.iter_records()][text.header.row_index + 1 :]
    assert (text.header.names, rows) == (["name", "age"], [{0: "Ann", 1: "41"}])


def test_requested_encoding_is_preserved():
    data = "имя,last\n Ильф,\n".encode("cp1251")
    assert apply_program(data, ["Имя"], encoding="cp1251").decode("cp1251").endswith(",Ильф\n")


def test_short_rows_are_padded_and_missing_column_is_added():
    failures = []
    assert apply_program(b"name,age,last\na b\n") == b"name,age,last\na b,,b\n"
    assert apply_program(b"name,age\na b,1\n\nc,2\n", failures=failures) == b"name,age,last\na b,1,b\n\nc,2,\n"
    assert [failure.number for failure in failures] == [4]


@pytest.mark.parametrize("answer", ["-96.68", "+44 20", "+1 (555) 010-9999", "-1e-5", "-", "a=b"])
def test_signed_numbers_are_not_escaped(answer):
    assert apply_program(f"name,last\nx {answer},\n".encode()).decode().endswith(f",{answer}\n")


@pytest.mark.parametrize("answer", ["=1+1", " =A1", "@SUM(A1)", "+A1", "-2+3", "-cmd!A0", "\t=1"])
def test_formula_answer_is_escaped(answer):
    *_, (_, written) = csv.reader(io.StringIO(apply_program(f"name,last\nx {answer},\n".encode()).decode()))
    assert written == f"'{answer}"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"Staff\nid;full name;last\n", 'no column is named "name". The columns are "id", "full name", "last"'),
        (b"", "It is empty"),
        (b"name,name,last\n", "columns 1 and 2 are each named"),
        (b"name,last\nLee, Ann,Lee\n", "row 2: more cells than the 2 of the header"),
        (b'name,last\na b,\n"c d,\ne f,\n', "row 3: a quoted cell does not end"),
        (b'name,last\n"Big Al" Lee,\n', "row 2: a quoted cell does not end at its closing quote"),
        ("名前,name,last\n".encode("utf-16-le"), "UTF-16"),
        (b"name,last\n\0\0", "not a text file"),
        (b"name,last\n\x81\x8d", "name its encoding"),
        (b"\xd0\xcf\x11\xe0", "xls workbook"),
    ],
)
def test_unreadable_table_error_states_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        apply_program(data)


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('name,note,last\na b,",\nc d,",\ne f,k,\n', 'name,note,last\na b,",b\nc d,",d\ne f,k,f\n'),
        ('x,name,last,y\n",a b,,"\n",c d,,k\n', 'x,name,last,y\n",a b,b,"\n",c d,d,k\n'),
        ('name,x,y,last\na b,",",\n', 'name,x,y,last\na b,",",b\n'),
        ('name,last\n"Big Al" Lee,\n"a b",\n', 'name,last\n"Big Al" Lee,Al" Lee\n"a b",b"\n'),
        ('name,last\nnail 5",\n', 'name,last\nnail 5",5"\n'),
        ('name,last\n"a b,\n', 'name,last\n"a b,b\n'),
        ('name,last\nx "=1+1",\n', 'name,last\nx "=1+1",\'"=1+1"\n'),
        ('name,last\n"a ""b""",\n"c d\ne",\n', 'name,last\n"a ""b""","""b"""\n"c d\ne","d\ne"\n'),
    ],
)
def test_quotes_in_tab_or_bar_separated_file_may_be_literal(separator, before, after):
    assert apply_program(before.replace(",", separator).encode()).decode() == after.replace(",", separator)


@pytest.mark.parametrize("data", [b'name,note,last\na b,",\nc d,",\n', b'name\tnote\tlast\na b\t"\nc d\t"\n'])
def test_possibly_joined_rows_are_reported(data):
    assert apply_program(data, failures=(failures := [])) == data
    assert [(failure.number, "double quote" in failure.reason) for failure in failures] == [(2, True)]


def test_random_cells_round_trip():
    random, failure_count = Random(1), 0

    def generate_cell():
        return "".join(random.choices('ab,;"\r\n é\t', k=random.randint(0, 5)))

    for _ in range(200):
        rows = [
            ["x", "last", "name", "y"],
            *([generate_cell(), "", f"a z{generate_cell()}", generate_cell()] for _ in range(3)),
        ]
        text, separator = io.StringIO(newline=""), random.choice(",;\t")
        csv.writer(text, delimiter=separator, quoting=random.choice([0, 1])).writerows(rows)
        out = io.StringIO(apply_program(text.getvalue().encode(), failures=(failures := [])).decode(), newline="")
        for number, row in enumerate(rows[1:], 2):
            row[1] = "" if number in (failure.number for failure in failures) else row[2][2:]
        assert list(csv.reader(out, delimiter=separator)) == rows
        failure_count += len(failures)
    assert failure_count < 12  # a cell with tabs and line breaks may look like two rows


def test_corrupted_file_is_copied_or_rejected():
    random, rejected_count = Random(2), 0
    for _ in range(500):
        data = bytearray(random.choice(list(TABLES.values())).encode(random.choice(["utf-8", "utf-16"])))
        for _ in range(random.randint(1, 4)):
            data[random.randrange(len(data))] = random.choice(b'",;\r\n \0\xff\xc3')
        try:
            assert len(apply_program(bytes(data))) >= len(data) - 2
        except InputError:
            rejected_count += 1
    assert 0 < rejected_count < 500


@pytest.mark.parametrize("seed", range(24))
def test_block_parser_agrees_with_the_record_parser(seed, monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK_BYTES", 80)
    monkeypatch.setattr(footers, "_SAMPLE_ROWS", 5)
    random = Random(seed)
    header = random.choice([["id", "name"], ["last", "name", "id"], ["name", "last"], ["id", "last", "name"]])
    separator, terminator = random.choice(",;\t"), random.choice(["\n", "\r\n"])
    irregular_cells = [
        "",
        " ",
        '""',
        '"a ""b"""',
        '"a b,c"',
        '"a\nb c"',
        "a =1",
        "'=1",
        'a 5"',
        "Total",
        "sum 1",
        "name",
    ]

    def sample_line():
        cells = [
            random.choice(irregular_cells) if random.random() < 0.1 else "" if name == "last" else "a b"
            for name in header
        ]
        return separator.join(cells[: random.choices([None, 1, 0], [50, 1, 1])[0]]) + terminator

    lines = [separator.join(f'"{name}"' for name in header) + terminator, *(sample_line() for _ in range(200))]
    data, block_failures, record_failures = "".join(lines).encode(), [], []
    block_output = apply_program(data, failures=block_failures)
    monkeypatch.setattr(BlockParser, "parse_block", lambda *_: None)
    assert (block_output, block_failures) == (apply_program(data, failures=record_failures), record_failures)
