"""Test workbooks, made by openpyxl or from XML as other programs write it."""

import io
import zipfile
from xml.sax.saxutils import quoteattr

import openpyxl

SHEET = "xl/worksheets/sheet1.xml"
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def make_workbook(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def read_parts(source):
    if isinstance(source, openpyxl.Workbook):
        source.save(source := io.BytesIO())
    with zipfile.ZipFile(source) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack_parts(contents):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return io.BytesIO(data.getvalue())


def read_values(data):
    return list(openpyxl.load_workbook(data).active.values)


def make_text_cell(reference, content):
    return f'<c r="{reference}" t="inlineStr"><is><t>{content}</t></is></c>'


def make_relationships(**targets):
    relationships = (
        f'<Relationship Id="{kind}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(relationships)}</Relationships>'


def create_parts(*rows, formats=(), strings="", settings="", after="", dxfs="", table=None):
    """Return the parts of a workbook with the columns a and b. `rows` start at row 2, and `formats` at style 1."""
    numbered_rows = enumerate([make_text_cell("A1", "a") + make_text_cell("B1", "b"), *rows], 1)
    data = "".join(f'<row r="{number}">{row}</row>' for number, row in numbered_rows if row is not None)
    ids = [
        number_format if isinstance(number_format, int) else 164 + index for index, number_format in enumerate(formats)
    ]
    custom = [
        (164 + index, number_format) for index, number_format in enumerate(formats) if isinstance(number_format, str)
    ]
    codes = "".join(f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>' for number, code in custom)
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in [0, *ids])
    contents = {
        "_rels/.rels": make_relationships(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": make_relationships(
            worksheet="worksheets/sheet1.xml", styles="/xl/styles.xml", sharedStrings="strings.xml"
        ),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONSHIPS}">'
        f'<sheets><sheet name="One" sheetId="1" r:id="worksheet"/></sheets>{settings}</workbook>',
        "xl/styles.xml": f"<styleSheet {MAIN}><numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs>"
        f"<dxfs>{dxfs}</dxfs></styleSheet>",
        "xl/strings.xml": f"<sst {MAIN}>{strings}</sst>",
        SHEET: f"<worksheet {MAIN}><sheetData>{data}</sheetData>{after}</worksheet>",
    }
    if table:
        contents["xl/worksheets/_rels/sheet1.xml.rels"] = make_relationships(table="../tables/table1.xml")
        contents["xl/tables/table1.xml"] = f"<table {MAIN} {table}/>"
    return {name: xml.encode() for name, xml in contents.items()}
