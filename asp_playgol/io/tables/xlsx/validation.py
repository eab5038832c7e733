"""Data validation and sheet protection: which cells accept which values (ECMA-376 part 1, 18.3.1.32 and 18.3.1.85)."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from asp_playgol.errors import quote_value
from asp_playgol.io.tables.xlsx.package import WorkbookPackage
from asp_playgol.io.tables.xlsx.references import CellRange
from asp_playgol.io.tables.xlsx.worksheet import Worksheet
from asp_playgol.io.tables.xlsx.xml_elements import XmlElement, unescape_xstring

type CellValue = str | float

_NUMERIC_KINDS = ("whole", "decimal", "date", "time")
_COMPARISONS: Mapping[str, Callable[..., bool]] = {
    "between": lambda value, minimum, maximum: minimum <= value <= maximum,
    "notBetween": lambda value, minimum, maximum: not minimum <= value <= maximum,
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
}
_REFERENCE = re.compile(r"(?:(?:'(?P<quoted_title>.+)'|(?P<title>[^'!]+))!)?(?P<area>[$A-Za-z0-9:]+)")
_RELATIVE_ROW = re.compile(r"(?<![$\d])\d+")
_RELATIVE_COLUMN = re.compile(r"(?<![$A-Za-z])[A-Za-z]")
_STRING_LITERAL = re.compile(r'"(?:[^"]|"")*"')


class _UnsupportedFormulaError(Exception):
    """The formula of a rule is not a constant, a reference or a name for one."""


@dataclass(frozen=True)
class _ValidationRule:
    """A data validation: its type, its operator, the formulas of its operands, and its cell ranges."""

    kind: str
    comparison: str
    formulas: Sequence[str]
    areas: Sequence[CellRange]
    rejects_input: bool
    """False if a spreadsheet accepts an invalid value, silently or after a warning."""


class ColumnConstraints:
    """The constraints on the cells of one column. Create it within `convert_workbook_errors`."""

    def __init__(
        self, package: WorkbookPackage, sheet: Worksheet, column: int, labels: Mapping[int, CellValue]
    ) -> None:
        """`labels` are the values that the column holds, by row number."""
        self._package, self._sheet, self._column = package, sheet, column
        self._values_by_sheet: dict[str, dict[tuple[int, int], CellValue | None]] = {}
        self._read_area = lru_cache(maxsize=64)(self._read_area_uncached)
        outline = sheet.xml.outline
        self._is_protected = any(node.is_enabled("sheet") for node in outline.find_all("sheetProtection"))
        self._editable_areas = [
            CellRange.from_reference(reference)
            for node in outline.find_all("protectedRanges", "protectedRange")
            if not {"password", "hashValue", "securityDescriptor"} & node.attributes.keys() and not node.children
            for reference in node.attributes["sqref"].split()
        ]
        self._rules = [
            rule
            for rule in _parse_rules(outline)
            if any(area.contains_column(column) for area in rule.areas)
            if rule.rejects_input or self._is_satisfied(rule, labels)
        ]
        self.has_rules = bool(self._rules)

    def is_locked(self, row: int, style: int) -> bool:
        """Return whether sheet protection forbids editing the cell in `row`, which has `style`."""
        is_editable = style in self._package.unlocked_styles or self._contains_row(self._editable_areas, row)
        return self._is_protected and not is_editable

    def requires_number(self, row: int) -> bool:
        return any(rule.kind in _NUMERIC_KINDS and self._contains_row(rule.areas, row) for rule in self._rules)

    def find_violation(self, row: int, value: CellValue) -> str | None:
        """Return why data validation forbids `value` in `row`, or None if it does not."""
        for rule in self._rules:
            if not self._contains_row(rule.areas, row):
                continue
            formulas = ", ".join(rule.formulas)
            try:
                if not self._accepts_value(rule, row, value):
                    kind = rule.kind if rule.kind == "list" else f"{rule.kind}, {rule.comparison}"
                    return f"its data validation ({kind}: {formulas[:100]}) rejects the answer"
            except _UnsupportedFormulaError:
                if rule.rejects_input:
                    return f"its data validation has the formula {quote_value(formulas)}, which cannot be evaluated"
        return None

    def _contains_row(self, areas: Sequence[CellRange], row: int) -> bool:
        return any(area.contains_column(self._column) and area.top <= row <= area.bottom for area in areas)

    def _is_satisfied(self, rule: _ValidationRule, labels: Mapping[int, CellValue]) -> bool:
        """Return whether all `labels` satisfy `rule`. If one does not, the rule is only a suggestion."""
        with suppress(_UnsupportedFormulaError):
            rows = (row for row in labels if self._contains_row(rule.areas, row))
            return all(self._accepts_value(rule, row, labels[row]) for row in rows)
        return False

    def _accepts_value(self, rule: _ValidationRule, row: int, value: CellValue) -> bool:
        """Return whether `rule` accepts `value` in `row`. Raise _UnsupportedFormulaError if that is unknown."""
        if rule.kind == "list":
            return self._is_listed(rule, row, value)
        if rule.kind == "textLength":
            value = len(_format_value(value).encode("utf-16-le")) // 2
        elif rule.kind not in _NUMERIC_KINDS:
            raise _UnsupportedFormulaError
        if isinstance(value, str) or (rule.kind == "whole" and value % 1):
            return False
        bound_count = 2 if rule.comparison in ("between", "notBetween") else 1
        bounds = [
            bound for formula in rule.formulas[:bound_count] for bound in self._evaluate_formula(formula, rule, row)
        ]
        has_numeric_bounds = len(bounds) == bound_count and not any(isinstance(bound, str) for bound in bounds)
        if not has_numeric_bounds or rule.comparison not in _COMPARISONS:
            raise _UnsupportedFormulaError
        return _COMPARISONS[rule.comparison](value, *bounds)

    def _is_listed(self, rule: _ValidationRule, row: int, value: CellValue) -> bool:
        """Return whether the list has `value`. Letter case counts in a literal list, and not in a range of cells."""
        formula, text = rule.formulas[0], _format_value(value)
        if not _STRING_LITERAL.fullmatch(formula):
            return text.casefold() in (
                _format_value(item).casefold() for item in self._evaluate_formula(formula, rule, row)
            )
        items = [item.strip() for item in formula[1:-1].replace('""', '"').split(",")]
        return text in items or any(value == _parse_number(item) for item in items)

    def _evaluate_formula(self, formula: str, rule: _ValidationRule, row: int) -> Sequence[CellValue]:
        """Return the number that `formula` is, or the values of the cells that it refers to from `row`."""
        names, title = self._package.defined_names, self._sheet.title
        formula = names.get((title, formula.casefold())) or names.get((None, formula.casefold())) or formula
        if (number := _parse_number(formula)) is not None:
            return [number]
        if not (reference := _REFERENCE.fullmatch(formula)):
            raise _UnsupportedFormulaError
        # A relative reference is stated for the first cell of the rule.
        origin = rule.areas[0]
        if origin.left != self._column and _RELATIVE_COLUMN.search(reference["area"]):
            raise _UnsupportedFormulaError
        cells = _RELATIVE_ROW.sub(lambda digits: str(int(digits[0]) + row - origin.top), reference["area"])
        title = (reference["quoted_title"] or "").replace("''", "'") or reference["title"] or title
        try:
            return self._read_area(title, CellRange.from_reference(cells))
        except ValueError, KeyError:
            raise _UnsupportedFormulaError from None

    def _read_area_uncached(self, title: str, area: CellRange) -> Sequence[CellValue]:
        """Return the values of the non-empty, readable cells of `area` in the sheet `title`."""
        if title not in self._values_by_sheet:
            self._values_by_sheet[title] = {
                (row.number, column): None if column in row.unreadable else row.get_value(column)
                for row in Worksheet(self._package, title).iter_rows()
                for column, text in row.cells.items()
                if text
            }
        cells = self._values_by_sheet[title]
        if area.top == area.bottom and area.left == area.right:
            values = [cells.get((area.top, area.left))]
        else:
            values = [
                cells[row, column]
                for row, column in cells
                if area.top <= row <= area.bottom and area.contains_column(column)
            ]
        return [value for value in values if value is not None]


def _parse_rules(outline: XmlElement) -> Iterator[_ValidationRule]:
    """Yield the sheet's rules. Excel stores those that refer to other sheets in an extension, with other markup."""
    path = ("dataValidations", "dataValidation")
    for node in (*outline.find_all(*path), *outline.find_all("extLst", "ext", *path)):
        references = node.attributes.get("sqref") or " ".join(child.text for child in node.find_all("sqref"))
        formula_nodes = [*node.find_all("formula1"), *node.find_all("formula2")]
        formulas = [
            unescape_xstring((child.find_all("f") or [child])[0].text).strip().removeprefix("=")
            for child in formula_nodes
        ]
        kind = node.attributes.get("type", "none")
        if kind != "none" and formulas:
            yield _ValidationRule(
                kind,
                node.attributes.get("operator", "between"),
                formulas,
                [CellRange.from_reference(reference) for reference in references.split()],
                rejects_input=node.is_enabled("showErrorMessage")
                and node.attributes.get("errorStyle", "stop") == "stop",
            )


def _parse_number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text)
    return None


def _format_value(value: CellValue) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"
