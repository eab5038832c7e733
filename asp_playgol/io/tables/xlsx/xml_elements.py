"""An XML parser that records byte offsets, so that one element can be replaced and all other bytes preserved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

_CHUNK_BYTES = 2**16
_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*+>""")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


@dataclass(slots=True, repr=False, eq=False)
class XmlElement:
    """An element. `start` is the byte offset of its start tag."""

    tag: str
    """The local name. Strict and transitional workbooks differ only in their namespaces."""
    attributes: dict[str, str]
    start: int = 0
    end_tag_start: int = 0
    """The byte offset of the end tag, if there is one."""
    text: str = ""
    children: list[XmlElement] = field(default_factory=list)

    def find_all(self, *path: str) -> list[XmlElement]:
        """Return the descendants that the tag names in `path` lead to."""
        elements = [self]
        for tag in path:
            elements = [child for element in elements for child in element.children if child.tag == tag]
        return elements

    def is_enabled(self, attribute: str, default: str = "0") -> bool:
        """Return the value of a boolean `attribute`."""
        return self.attributes.get(attribute, default).strip().lower() in ("1", "true", "on")

    def find_start_tag_end(self, xml: bytes) -> int:
        """Return the byte offset just after the start tag."""
        return _find_tag_end(xml, self.start)

    def is_self_closing(self, xml: bytes) -> bool:
        return xml.endswith(b"/>", 0, self.find_start_tag_end(xml))

    def find_end(self, xml: bytes) -> int:
        """Return the byte offset just after the element."""
        return _find_tag_end(xml, self.start if self.is_self_closing(xml) else self.end_tag_start)


def parse_root(xml: bytes) -> XmlElement:
    [element] = iter_elements(xml, 0)
    return element


def iter_elements(xml: bytes, depth: int) -> Iterator[XmlElement]:
    """Yield each element at `depth` below the root, with its subtree, without holding the whole document."""
    parser = expat.ParserCreate()
    open_elements: list[XmlElement] = []
    completed: list[XmlElement] = []

    def handle_start(name: str, attributes: dict[str, str]) -> None:
        open_elements.append(XmlElement(name.rpartition(":")[2], attributes, parser.CurrentByteIndex))

    def handle_end(_: str) -> None:
        element = open_elements.pop()
        element.end_tag_start = parser.CurrentByteIndex
        if len(open_elements) > depth:
            open_elements[-1].children.append(element)
        elif len(open_elements) == depth:
            completed.append(element)

    def handle_text(data: str) -> None:
        if len(open_elements) > depth and not open_elements[-1].children:
            open_elements[-1].text += data

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = (
        handle_start,
        handle_end,
        handle_text,
    )
    parser.StartDoctypeDeclHandler, parser.buffer_text = _reject_doctype, True
    for offset in range(0, len(xml), _CHUNK_BYTES):
        parser.Parse(xml[offset : offset + _CHUNK_BYTES], offset + _CHUNK_BYTES >= len(xml))
        yield from completed
        completed.clear()


def read_rich_text(element: XmlElement) -> str:
    """Return the concatenated runs of a string item, without its phonetic runs."""
    return unescape_xstring("".join(run.text for run in (*element.find_all("t"), *element.find_all("r", "t"))))


def unescape_xstring(text: str) -> str:
    """Decode the `_xHHHH_` escapes of `text`. Each is one UTF-16 code unit, so an emoji takes two."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _find_tag_end(xml: bytes, start: int) -> int:
    tag = _TAG.match(xml, start)
    if tag is None:
        raise ValueError(f"malformed XML tag at byte offset {start}")
    return tag.end()


def _reject_doctype(*_: object) -> None:
    raise ValueError("the XML declares a document type, which no workbook needs")
