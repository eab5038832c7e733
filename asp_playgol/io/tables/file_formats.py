"""Names the format of a file that is not CSV or xlsx, by its signature."""

import re
from collections.abc import Collection

from asp_playgol.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
TEXT_DESCRIPTION = "a text table"
WORKBOOK_DESCRIPTION = "a workbook"
PARQUET_DESCRIPTION = "a Parquet file"
JSON_LINES_DESCRIPTION = "a JSON Lines file"
TABLE_SUFFIXES = {
    TEXT_DESCRIPTION: (".csv", ".tsv", ".tab"),
    WORKBOOK_DESCRIPTION: (".xlsx", ".xlsm"),
    PARQUET_DESCRIPTION: (".parquet", ".pq"),
    JSON_LINES_DESCRIPTION: (".jsonl", ".ndjson"),
}
_SIGNATURE_BYTES = 4096
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_BINARY_SIGNATURES = {
    rb"PAR[1E]": PARQUET_DESCRIPTION,
    rb"ARROW1|FEA1|\xff\xff\xff\xff": "an Arrow or Feather file",
    rb"ORC": "an ORC file",
    rb"Obj\x01": "an Avro file",
    rb"SQLite format 3\x00": "an SQLite database",
    rb".{8}DUCK": "a DuckDB database",
    rb"\x89HDF": "an HDF5 file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"<stata_dta>": "a Stata file",
    rb"\$FL[23]": "an SPSS file",
    rb"\xd0\xcf\x11\xe0": "an xls workbook, or one with a password",
    rb"\x1f\x8b": "a gzip archive",
    rb"BZh[1-9]1AY": "a bzip2 archive",
    rb"\xfd7zXZ": "an xz archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
}
_TEXT_SIGNATURES = {
    r'(?:\{\s*"[^\n]*\}|\[[^\n]*\])[ \t\r]*\n\s*[{\[].*[}\]][ \t\r]*$': JSON_LINES_DESCRIPTION,
    r'\{\s*"[^"\n]*"\s*:|\[\s*(?:\{\s*"|\[\s*[-"\d])': "a JSON file",
    r"(?i:<!doctype html|<html[\s>]|<table[\s>])": "an HTML file",
    r"<\?xml\s": "an XML file",
    r"%PDF-\d": "a PDF file",
}
_ZIP_MEMBERS = {
    "content.xml": "an OpenDocument (ods) file",
    "xl/workbook.bin": "an xlsb workbook",
    "index/document.iwa": "an Apple Numbers file",
    "word/document.xml": "a Word document",
}


def detect_format(data: bytes) -> str | None:
    """Return the description of the format with whose signature `data` starts, or None for CSV and zip files."""
    head = data[:_SIGNATURE_BYTES]
    if _CONTROL_BYTE.search(head):  # a CSV header may start with "PAR1" or "ORC" too
        for signature, description in _BINARY_SIGNATURES.items():
            if re.match(signature, head, re.DOTALL):
                return description
    text = head.decode("utf-8-sig", "replace").lstrip()
    return next((name for regex, name in _TEXT_SIGNATURES.items() if re.match(regex, text, re.MULTILINE)), None)


def is_json_lines(data: bytes) -> bool:
    """Return whether the first non-blank line of `data` has the form of a whole JSON object."""
    return re.match(rb'(?:\xef\xbb\xbf)?\s*\{[ \t]*"[^\n:]*+:[^\n]*\}[ \t\r]*(?:\n|$)', data) is not None


def reject_unsupported_format(name: str, data: bytes) -> None:
    """Raise InputError, naming the format, if `data` starts with the signature of a format other than CSV or zip."""
    if description := detect_format(data):
        raise make_format_error(name, description)


def describe_zip_archive(member_names: Collection[str]) -> str:
    """Return the format of a zip archive that is not an xlsx workbook. `member_names` are in lower case."""
    descriptions = (description for member, description in _ZIP_MEMBERS.items() if member in member_names)
    return next(descriptions, "a zip archive without an xlsx workbook")


def make_format_error(name: str, description: str) -> InputError:
    return InputError(f"{name}: this is {description}, which cannot be read as a table. Save it as xlsx or CSV.")
