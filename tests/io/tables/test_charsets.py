import io

import pytest
from string_programs import COPY_PROGRAM, make_program

from asp_playgol import Columns, InputError, Runner, apply_to_lines, apply_to_table, fill_table

WESTERN_NAMES = ["José Müller", "Françoise Peña", "Søren Ångström", "Zoë d\u2019Aubigné", "£5 café"]
NAMES_BY_ENCODING = {
    "mac-roman": ["José Müller", "Ramón Martín"],
    "cp1254": ["Ayşe Y\u0131ld\u0131z", "Ömer Çelik"],
    "cp1250": ["Łukasz Wąsik", "Jiří Dvořák"],
    "iso8859-2": ["Jan Wąsik", "Aleš Novák"],
    "cp1251": ["Илья Чехов", "Мария Юрьева"],
    "cp1253": ["Νίκος Παπάς"],
    "cp1257": ["Jānis Bērziņš"],
    "cp850": ["José Núñez", "Jörg Bär"],
    "cp932": ["山田 太郎", "鈴木 花子"],
    "gb18030": ["王 小明"],
    "cp949": ["김 민수"],
}


UPPER_PROGRAM = make_program("f(A,A):-at_end(A).", "f(A,B):-upper1(A,C),f(C,B).")


def apply_program(program, data, target="b", **options):
    out, failures = io.BytesIO(), []
    apply_to_table(
        Runner(program), io.BytesIO(data), Columns(["a"], target, **options), out, on_failure=failures.append
    )
    return out.getvalue(), failures


def encode_table(names, encoding):
    return "".join(f"{line}\n" for line in ["a,b", *(f"{name}," for name in names)]).encode(encoding)


def read_answers(data, encoding):
    return [line.partition(",")[2] for line in data.decode(encoding).splitlines()[1:]]


@pytest.mark.parametrize("name", WESTERN_NAMES)
def test_windows_1252_needs_no_encoding_option(name):
    assert read_answers(apply_program(UPPER_PROGRAM, encode_table([name], "cp1252"))[0], "cp1252") == [name.upper()]


@pytest.mark.parametrize("encoding", NAMES_BY_ENCODING)
def test_other_encoding_gives_correct_answer_or_reported_row(encoding):
    names = ["Ann Lee", *NAMES_BY_ENCODING[encoding]]
    for program in (UPPER_PROGRAM, make_program("f(A,B):-copy1(A,B).")):
        expected = list(map(Runner(program), names))
        assert (
            read_answers(apply_program(program, encode_table(names, encoding), encoding=encoding)[0], encoding)
            == expected
        )
        try:
            data, failures = apply_program(program, encode_table(names, encoding))
        except InputError as error:
            assert "--encoding" in str(error)
            continue
        for failure in failures:
            assert "--encoding" in failure.reason
            expected[failure.number - 2] = ""
        assert read_answers(data, encoding) == expected
        assert expected[0]


def test_utf8_row_in_legacy_file_is_reported():
    _, failures = apply_program(UPPER_PROGRAM, encode_table(["Zoë"], "cp1252") + "José,\n".encode())
    assert [failure.number for failure in failures] == [3]


def test_new_characters_are_not_written_in_guessed_encoding():
    data = encode_table(["René"], "cp1250")
    assert apply_program(make_program("f(A,B):-write_text(A,B,'à')."), data)[0] == data
    with pytest.raises(InputError, match="--encoding"):
        apply_program(make_program("f(A,B):-copy1(A,B)."), data, "voilà")


def test_fill_abstains_on_ambiguous_encoding_even_with_guess(strings_library, workers):
    data = "a,b\nAnn Lee,ANN LEE\nBob Ray,BOB RAY\nCarl Jung,CARL JUNG\nJosé Müller,\nTim Cook,\n".encode("mac-roman")
    out = io.BytesIO()
    filled = fill_table(io.BytesIO(data), Columns(["a"], "b"), out, guess=True, library=strings_library, jobs=workers)
    assert read_answers(out.getvalue(), "mac-roman")[3:] == ["", "TIM COOK"]
    assert ([prediction.row.number for prediction in filled.doubted], filled.to_fill) == ([5], [])


def test_constant_in_guessed_encoding_is_written_but_not_saved(strings_library, workers, tmp_path):
    data, out = "a,b\nAnn,Ann ş\nBob,Bob ş\nCarl,Carl ş\nTim,\n".encode("cp1254"), io.BytesIO()
    fill_table(io.BytesIO(data), Columns(["a"], "b"), out, library=strings_library, jobs=workers)
    assert read_answers(out.getvalue(), "cp1254")[3] == "Tim ş"
    with pytest.raises(InputError, match="to save this program"):
        fill_table(
            io.BytesIO(data), Columns(["a"], "b"), out, save=tmp_path / "p.json", library=strings_library, jobs=workers
        )


def test_utf16_lines_are_not_read_as_utf8():
    with pytest.raises(InputError, match="--encoding utf-16"):
        apply_to_lines(Runner(COPY_PROGRAM), io.BytesIO("Ann\n".encode("utf-16-le")), io.BytesIO())
