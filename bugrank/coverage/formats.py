"""The readers of coverage reports. Each gives the lines that it measures, under the report's own file names."""

from __future__ import annotations

import io
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.common.text import read_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

LinesRun = dict[int, bool]  # whether each measured line ran

# A Go block gives a range, and the reader lists its lines.
MAX_LINES_IN_BLOCKS = 20_000_000

_FORMATS = "Give Cobertura, JaCoCo or Clover XML, LCOV, a Go cover profile, or the JSON of coverage.py or Istanbul."
_HITS = re.compile(r"-?(\d+\.?\d*)(e[+-]?\d+)?", re.I | re.A)
_GO_BLOCK = re.compile(r"(.+):(\d{1,9})\.\d+,(\d{1,9})\.\d+\s+(\d+)\s+(\d+)", re.A)
_ZERO = re.compile("0+")


class Name(NamedTuple):
    text: str
    module: str = ""  # the part of a build that it belongs to, where the report says


class CoverageReport(NamedTuple):
    files: dict[Name, LinesRun]
    sources: list[str]  # folders that its names may be relative to
    by_package: bool = False  # names start at a source root, such as src/main/java, in any module


def record(lines: LinesRun, line: int, ran: bool) -> None:
    lines[line] = ran or lines.get(line, False)


def read_report(location: Path) -> CoverageReport:
    """Tell the format by the content, and read it."""
    text = read_text(location).lstrip()
    if text.startswith("<"):
        return _read_xml(text, location)
    if text.startswith("{"):
        return _read_json(text, location)
    if text.startswith("mode:"):
        return _read_go_profile(text, location)
    if re.search(r"^[ \t]*SF:", text, re.M):
        return _read_lcov(text, location)
    raise _not_a_report(location)


def _not_a_report(location: Path) -> BugrankError:
    return BugrankError(f"{location} is not a coverage report that bugrank reads. {_FORMATS}")


def _measure(line: str, hits: str, where: object) -> tuple[int, bool]:
    """Read a line's number and whether it ran. Some tools write 1.0e+06, and gcov's counts can overflow to negative."""
    if not re.fullmatch("[0-9]{1,10}", line.strip()) or not _HITS.fullmatch(hits.strip()):
        raise BugrankError(
            f"{where} gives {hits[:20]!r} hits for line {line[:20]!r}, and both must be numbers. Write it again."
        )
    return int(line), float(hits) > 0


def _read_lcov(text: str, location: Path) -> CoverageReport:
    files: dict[Name, LinesRun] = {}
    lines: LinesRun | None = None
    for number, row in enumerate(io.StringIO(text), 1):
        key, _, value = row.strip().partition(":")
        if key == "SF":
            lines = files.setdefault(Name(value.strip()), {})
        elif key == "DA":
            if lines is None:
                raise BugrankError(f"{location}, line {number}, has data before any SF: line. Write it again.")
            line, hits, *_ = [*value.split(","), ""]
            record(lines, *_measure(line, hits, f"{location}, line {number},"))
        elif key.startswith("end_of_record"):
            # Reports joined with cat can lack the line break between them.
            lines = files.setdefault(Name(value.strip()), {}) if key == "end_of_recordSF" else None
    if lines is not None:
        raise BugrankError(f"{location} is cut short: its last file has no end_of_record. Write it again.")
    return CoverageReport(files, [])


def _read_go_profile(text: str, location: Path) -> CoverageReport:
    # With -coverpkg, every package's tests list every block.
    blocks: dict[tuple[str, int, int], bool] = {}
    for number, row in enumerate(map(str.strip, io.StringIO(text)), 1):
        if not row or row.startswith("mode:"):  # profiles joined with cat repeat it
            continue
        if (found := _GO_BLOCK.fullmatch(row)) is None:
            raise BugrankError(f"{location}, line {number}, is not a block of a Go cover profile. Write it again.")
        name, first, last, statements, hits = found.groups()
        if not _ZERO.fullmatch(statements):
            block = (name, int(first), int(last))
            blocks[block] = blocks.get(block, False) or not _ZERO.fullmatch(hits)
    if sum(max(last - first, 0) for _, first, last in blocks) > MAX_LINES_IN_BLOCKS:
        raise BugrankError(f"{location} covers more than {MAX_LINES_IN_BLOCKS:,} lines. Give a part of it.")
    files: dict[Name, LinesRun] = {}
    for (name, first, last), ran in blocks.items():
        lines = files.setdefault(Name(name), {})
        for line in range(first, last + 1):
            record(lines, line, ran)
    return CoverageReport(files, [])


def _read_json(text: str, location: Path) -> CoverageReport:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BugrankError(f"{location} is not valid JSON ({error}). Write it again.") from error
    try:
        if "files" in document:
            return CoverageReport(
                {Name(name): _lines_of_coverage_py(file) for name, file in document["files"].items()}, []
            )
        return CoverageReport({Name(name): _lines_of_istanbul(file) for name, file in document.items()}, [])
    except (TypeError, KeyError, AttributeError, ValueError, OverflowError) as error:
        raise _not_a_report(location) from error


def _lines_of_coverage_py(file: dict[str, Any]) -> LinesRun:
    missed = dict.fromkeys(map(int, file["missing_lines"]), False)
    return missed | dict.fromkeys(map(int, file["executed_lines"]), True)


def _lines_of_istanbul(file: dict[str, Any]) -> LinesRun:
    lines: LinesRun = {}
    for key, place in file["statementMap"].items():
        record(lines, int(place["start"]["line"]), file["s"][key] > 0)
    return lines


def _read_xml(text: str, location: Path) -> CoverageReport:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, iterparse

    report = CoverageReport({}, [])
    around: list[Element] = []
    try:
        # The text is decoded already, whatever its declaration says.
        for event, element in iterparse(io.StringIO(re.sub(r"^<\?xml[^>]*>", "", text)), ("start", "end")):
            element.tag = element.tag.rpartition("}")[2]
            if event == "end":
                around.pop()
                _read_element(element, around, report, location)
                continue
            if not around and element.tag not in ("coverage", "report"):
                raise _not_a_report(location)
            if not around:
                report = report._replace(by_package=element.tag == "report")
            around.append(element)
    except DefusedXmlException as error:
        raise BugrankError(f"{location} declares XML entities, which are not read. {_FORMATS}") from error
    except (ParseError, ValueError) as error:
        raise BugrankError(f"{location} is not valid XML ({error}). Write it again.") from error
    return report


def _read_element(element: Element, around: list[Element], report: CoverageReport, location: Path) -> None:
    """Take in one finished element of Cobertura's, JaCoCo's or Clover's XML."""
    if element.tag == "source" and element.text:
        report.sources.append(element.text.strip())
        return
    if element.tag == "class" and "filename" in element.attrib:
        name, number_key, hits_keys = Name(element.attrib["filename"]), "number", ["hits"]
    elif element.tag == "sourcefile":
        named = {outer.tag: outer.get("name", "") for outer in around}
        path = "/".join(filter(None, (named.get("package"), element.get("name"))))
        name, number_key, hits_keys = Name(path, named.get("group") or named.get("report", "")), "nr", ["ci"]
    elif element.tag == "file":
        name = Name(element.get("path") or element.get("name", ""))
        number_key, hits_keys = "num", ["truecount", "falsecount"]
    else:
        return
    lines = report.files.setdefault(name, {})
    for line in element.iter("line"):
        # JaCoCo's DTD lets a count of 0 be left out.
        absent = ["0" if report.by_package else ""]
        # In Istanbul's Clover, falsecount is the number of branches that did not run. So a count decides, if it stands.
        keys = ["count"] if number_key == "num" and "count" in line.attrib else hits_keys
        for hits in [line.attrib[key] for key in keys if key in line.attrib] or absent:
            record(lines, *_measure(line.get(number_key, ""), hits, location))
    element.clear()
