import io

import pytest
from string_programs import SAVED_COLUMN_PROGRAM

from asp_playgol import Columns, InputError, Runner, apply_to_table, fill_table
from asp_playgol.io.tables import loading


def apply_program(text):
    output, failures = io.BytesIO(), []
    apply_to_table(Runner(SAVED_COLUMN_PROGRAM), io.BytesIO(text.encode()), None, output, on_failure=failures.append)
    return output.getvalue().decode(), [failure.number for failure in failures]


@pytest.mark.parametrize(
    "template",
    [
        '{"name":"a é","last":§}',
        '\ufeff { "last" : § , "name" : "a \\u00e9", "n": 1.10, "big": 1e999, "x": NaN }\r\n\n',
        '{"o": {"last": null}, "text": "\\"last\\": null}", "la\\u0073t": §, "name": "a é"}\n',
        '{"last": null, "name": "a é", "last": §}\n{"name": "a b", "last": "kept"}\n{}\n',
    ],
)
def test_only_the_target_value_changes(template):
    assert apply_program(template.replace("§", "null")) == (template.replace("§", '"é"'), [])


def test_new_key_is_null_without_an_answer():
    text, failed_rows = apply_program('{"name":"a \\"\\ud800"}\n\n{"name":"x"}\n{"name":["a b"]}\n{"id":1}\n')
    assert text == (
        '{"name":"a \\"\\ud800","last":"\\"\\ud800"}\n\n'
        '{"name":"x","last":null}\n{"name":["a b"],"last":null}\n{"id":1,"last":null}\n'
    )
    assert failed_rows == [3, 4]


def test_numeric_target_gets_only_numbers():
    text, failed_rows = apply_program('{"name":"a 1","last":1}\n{"name":"a 2.50"}\n{"name":"a 007"}\n')
    assert (text.splitlines()[1:], failed_rows) == (['{"name":"a 2.50","last":2.50}', '{"name":"a 007"}'], [3])


@pytest.mark.parametrize("line", ["[1]", "{oops", '{"name": "a b"} 1'])
def test_invalid_line_is_named(line):
    with pytest.raises(InputError, match="line 2: expected a JSON object"):
        apply_program(f'{{"name": "a b"}}\n{line}\n')


def test_lines_after_the_sample_are_streamed(monkeypatch):
    monkeypatch.setattr(loading, "SAMPLE_BYTES", 28)
    assert apply_program('{"name":"a é"}\n' * 9) == ('{"name":"a é","last":"é"}\n' * 9, [])


def test_fill_learns_from_the_labeled_lines(strings_library, workers):
    lines = [f'{{"id": "{name}-{age}", "age": {age}}}\n' for name, age in [("oak", 12), ("elm", 45), ("rowan", 70)]]
    source, output = io.BytesIO("".join([*lines, '{"id": "yew-33"}\n']).encode()), io.BytesIO()
    fill_table(source, Columns("id", "age"), output, library=strings_library, jobs=workers, timeout=60)
    assert output.getvalue().decode() == "".join([*lines, '{"id": "yew-33", "age": 33}\n'])
