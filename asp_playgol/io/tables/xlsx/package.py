"""The zip archive of a workbook, whose parts are found through their relationships."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote
from xml.parsers.expat import ExpatError

from asp_playgol.errors import InputError
from asp_playgol.io.tables.file_formats import describe_zip_archive, make_format_error
from asp_playgol.io.tables.xlsx.format_codes import BUILT_IN_FORMATS
from asp_playgol.io.tables.xlsx.xml_elements import (
    XmlElement,
    iter_elements,
    parse_root,
    read_rich_text,
    unescape_xstring,
)

MAX_UNPACKED_BYTES = 2**30
_CALCULATION = re.compile(rb"<(?:\w+:)?calcPr\b")
_BEFORE_CALCULATION = re.compile(
    rb"(?s)\A.*</(\w+:|)(?:sheets|functionGroups|externalReferences|definedNames)>(?:\s*<\1definedNames\s*/>)?"
)


class _Relationship(NamedTuple):
    kind: str
    part: str


class WorkbookPackage:
    """The parts, sheet titles, styles and shared strings of a workbook. Use it within `convert_workbook_errors`."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in self._archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GiB")
        self._entries = {_normalize_part_name(entry.filename): entry for entry in self._archive.infolist()}
        self._workbook_part = next(iter(self.find_related_parts("", "officeDocument")), "")
        workbook = (
            parse_root(self.read_part(self._workbook_part))
            if self._workbook_part and not self._workbook_part.endswith(".bin")
            else None
        )
        if workbook is None or workbook.tag != "workbook":
            raise make_format_error(name, describe_zip_archive(self._entries))
        relationships = self._read_relationships(self._workbook_part)
        sheets = [
            (sheet.attributes["name"], relationships.get(_get_relationship_id(sheet)))
            for sheet in workbook.find_all("sheets", "sheet")
        ]
        self.sheets = {
            unescape_xstring(title): relationship.part
            for title, relationship in sheets
            if relationship and relationship.kind == "worksheet"
        }
        """The part of each worksheet, by its title."""
        titles = [unescape_xstring(title) for title, _ in sheets]
        states = [sheet.attributes.get("state", "visible") for sheet in workbook.find_all("sheets", "sheet")]
        self.hidden_sheets = [
            title for title, state in zip(titles, states, strict=True) if state != "visible" and title in self.sheets
        ]
        scopes = {str(index): title for index, title in enumerate(titles)}
        self.defined_names = {
            (scopes.get(node.attributes.get("localSheetId", "")), node.attributes["name"].casefold()): node.text
            for node in workbook.find_all("definedNames", "definedName")
        }
        """The formula of each name, by the title of its sheet (None if it is global) and the case-folded name."""
        self.from_1904 = any(node.is_enabled("date1904") for node in workbook.find_all("workbookPr"))
        self.is_stale = any(
            node.is_enabled("fullCalcOnLoad") or not node.is_enabled("calcCompleted", "1")
            for node in workbook.find_all("calcPr")
        )
        """Whether the saved values of formulas are marked as out of date."""
        self.shared_strings = [
            read_rich_text(item)
            for part in self.find_related_parts(self._workbook_part, "sharedStrings")
            for item in iter_elements(self.read_part(part), 1)
        ]
        styles = next(
            (parse_root(self.read_part(part)) for part in self.find_related_parts(self._workbook_part, "styles")),
            XmlElement("", {}),
        )
        self._formats = _read_cell_formats(styles)
        self.unlocked_styles = {
            index
            for index, style in enumerate(styles.find_all("cellXfs", "xf"))
            if any(not node.is_enabled("locked", "1") for node in style.find_all("protection"))
        }
        conditional_styles = enumerate(styles.find_all("dxfs", "dxf"))
        self.conditional_formats = {
            index: _get_format_code(node) for index, style in conditional_styles for node in style.find_all("numFmt")
        }

    def get_number_format(self, style: int) -> str:
        """Return the format code of `style`. A missing style gets a code that cannot be parsed."""
        return self._formats.get(style, f"[missing style {style}]" if style else "General")

    def read_part(self, part: str) -> bytes:
        if part not in self._entries:
            raise ValueError(f"the part {part} is missing")
        return self._archive.read(self._entries[part])

    def find_related_parts(self, part: str, kind: str) -> list[str]:
        """Return the existing parts to which `part` has a relationship of this `kind`."""
        relationships = self._read_relationships(part).values()
        return [
            relationship.part
            for relationship in relationships
            if relationship.kind == kind and relationship.part in self._entries
        ]

    def mark_formulas_stale(self) -> dict[str, bytes]:
        """Return the workbook part by name, changed so that a spreadsheet recalculates all formulas on opening."""
        xml = re.sub(rb"""\sfullCalcOnLoad\s*=\s*["']\w+["']""", b"", self.read_part(self._workbook_part))
        xml, marked = _CALCULATION.subn(rb'\g<0> fullCalcOnLoad="1"', xml, count=1)
        if not marked:
            xml, marked = _BEFORE_CALCULATION.subn(rb'\g<0><\1calcPr fullCalcOnLoad="1"/>', xml, count=1)
        if not marked:
            raise ValueError("its formulas cannot be marked as out of date")
        return {self._workbook_part: xml}

    def write_copy(self, out: BinaryIO, changed: Mapping[str, bytes]) -> None:
        """Copy the archive to `out`, with the content of the `changed` parts replaced."""
        with convert_workbook_errors(self.name):
            contents = {entry: self._archive.read(entry) for entry in self._archive.infolist()}
        contents.update({self._entries[part]: data for part, data in changed.items()})
        with zipfile.ZipFile(out, "w") as copy:
            for entry, data in contents.items():
                copy.writestr(zipfile.ZipInfo(entry.filename, entry.date_time), data, entry.compress_type)

    def _read_relationships(self, part: str) -> dict[str, _Relationship]:
        """Return the relationships of `part` by their id."""
        directory, name = posixpath.split(part)
        relationships_part = posixpath.join(directory, "_rels", f"{name}.rels")
        relationships = (
            [node.attributes for node in iter_elements(self.read_part(relationships_part), 1)]
            if relationships_part in self._entries
            else []
        )
        return {
            relationship["Id"]: _Relationship(
                relationship["Type"].rpartition("/")[2], _normalize_part_name(relationship["Target"], directory)
            )
            for relationship in relationships
        }


@contextmanager
def convert_workbook_errors(name: str) -> Iterator[None]:
    """Convert the errors that a damaged archive or its XML causes to an InputError about the file `name`."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{name}: not an xlsx workbook, or a damaged one ({error})") from None
    except LookupError as error:
        raise InputError(f"{name}: a damaged workbook (something is missing: {error})") from None


def _normalize_part_name(path: str, directory: str = "") -> str:
    """Return `path` relative to the archive's root, in lower case. Some writers use backslashes."""
    return posixpath.normpath(posixpath.join("/", directory, unquote(path).replace("\\", "/"))).lstrip("/").lower()


def _get_relationship_id(node: XmlElement) -> str:
    return next((value for name, value in node.attributes.items() if name.endswith(":id")), "")


def _read_cell_formats(styles: XmlElement) -> dict[int, str]:
    """Return the format code of each style index."""
    codes = BUILT_IN_FORMATS | {
        int(node.attributes["numFmtId"]): _get_format_code(node) for node in styles.find_all("numFmts", "numFmt")
    }
    numbers = [int(style.attributes.get("numFmtId", 0)) for style in styles.find_all("cellXfs", "xf")]
    return {style: codes.get(number, f"[built-in {number}]") for style, number in enumerate(numbers)}


def _get_format_code(number_format: XmlElement) -> str:
    return unescape_xstring(number_format.attributes.get("formatCode", ""))
