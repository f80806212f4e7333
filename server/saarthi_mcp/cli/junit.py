"""The results of checks as JUnit XML, which most CI services read."""

import re
from collections import Counter
from collections.abc import Callable
from xml.etree import ElementTree

from saarthi_mcp.host.verifying.views import CheckFailure, CheckResult

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}
# XML cannot hold these, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_report(by_file: dict[str, list[CheckResult]], details: Callable[[str, CheckFailure], str]) -> bytes:
    root = ElementTree.Element(
        "testsuites", _totals("saarthi-mcp verify", [each for results in by_file.values() for each in results])
    )
    for file, results in by_file.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(file, results))
        for result in results:
            named = {"name": result["name"], "classname": result["server"] or file, "file": file}
            case = ElementTree.SubElement(suite, "testcase", named, time=f"{result['seconds']:.3f}")
            if tag := _TAGS.get(result["status"]):
                failures = result["failures"]
                message = failures[0]["message"] if failures else "It did not end. See the output of the command."
                ElementTree.SubElement(case, tag, message=message).text = "\n\n".join(
                    details(file, each) for each in failures
                )
    ElementTree.indent(root)
    text = _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _totals(name: str, results: list[CheckResult]) -> dict[str, str]:
    counts = Counter(each["status"] for each in results)
    return {
        "name": name,
        "tests": str(len(results)),
        "failures": str(counts["failed"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": f"{sum(each['seconds'] for each in results):.3f}",
    }
