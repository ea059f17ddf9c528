"""Turns the JSON of `trisect diff` into a job summary, and into lines for the log."""

from __future__ import annotations

import collections
from typing import Any, Mapping

Result = Mapping[str, Any]

# GitHub drops a summary of over 1 MiB.
MOST_ROWS, MOST_NOTES, LONGEST_TEXT = 100, 20, 400

HEADINGS = {
    "passed": "passed",
    "failed": "failed",
    "unjudged": "not every case could be judged",
    "error": "the check went wrong",
}
WORST_FIRST = ["diverges", "crash", "broken", "less-accurate", "undefined", "error"]
QUIET = ["agree", "identical"]


def outcome(result: Result) -> str:
    """The class of the change for an upgrade, and otherwise the verdict."""
    return str(result.get("change") or result["verdict"])


def rank(result: Result) -> int:
    name = outcome(result)
    return WORST_FIRST.index(name) if name in WORST_FIRST else len(WORST_FIRST) + (name in QUIET)


def counts(results: list[Result]) -> dict[str, int]:
    return dict(collections.Counter(map(outcome, sorted(results, key=rank))))


def tally(results: list[Result]) -> str:
    if not results:
        return "No case was judged."
    each = ", ".join(f"{count} {name}" for name, count in counts(results).items())
    sentence = f"{len(results)} case{'s' * (len(results) > 1)}: {each}."
    if partial := sum(1 for result in results if result.get("blocks")):
        sentence += f" In {partial}, only some of the blocks were checked."
    return sentence


def notable(results: list[Result]) -> list[Result]:
    """Both sides of an upgrade may be `identical` and wrong, which a warning says."""
    chosen = (
        each
        for each in results
        if outcome(each) not in QUIET or each.get("warnings") or each.get("blocks")
    )
    return sorted(chosen, key=rank)


def place(result: Result) -> str:
    found = result.get("regression") or result.get("parting") or result
    line = found.get("python") or found.get("where") or result.get("where")
    parts = [found.get("stage"), found.get("pass"), line and f"{line['file']}:{line['line']}"]
    return ", ".join(filter(None, parts))


def detail(result: Result) -> str:
    sentences = [result.get("doubt") or result.get("message")]
    for each in result.get("changed") or ():
        sentences.append(f"{each['buffer']}: {each['count']} of {each['size']} elements changed")
    if blocks := result.get("blocks"):
        sentences.append(f"only {blocks['checked']} of the {blocks['total']} blocks were checked")
    sentences += [warning["message"] for warning in result.get("warnings") or ()]
    return "; ".join(filter(None, sentences))


def cells(result: Result) -> list[str]:
    kernel = result.get("kernel") or ""
    return [outcome(result), kernel, result["case"], place(result), detail(result)]


def text(results: list[Result]) -> str:
    lines = ["  ".join(filter(None, cells(each))) for each in notable(results)]
    return "\n".join([*lines, tally(results)])


def code(text: str) -> str:
    """Markdown reads nothing in a raw block of HTML, and GitHub links nothing inside <code>."""
    line = " ".join(text.split())
    if len(line) > LONGEST_TEXT:
        line = line[:LONGEST_TEXT] + "…"
    escaped = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f"<code>{escaped}</code>" if line else ""


def bullets(sentences: list[str]) -> str:
    items = [f"<li>{code(each)}</li>" for each in sentences[:MOST_NOTES]]
    if len(sentences) > MOST_NOTES:
        items.append(f"<li>There are {len(sentences) - MOST_NOTES} more.</li>")
    return "\n".join(["<ul>", *items, "</ul>"])


def table(results: list[Result]) -> str:
    heads = "".join(f"<th>{each}</th>" for each in ("result", "kernel", "case", "where", "what"))
    rows = ["".join(f"<td>{code(cell)}</td>" for cell in cells(each)) for each in results]
    return "\n".join(["<table>", *(f"<tr>{row}</tr>" for row in [heads, *rows]), "</table>"])


def markdown(result: str, results: list[Result], problems: list[str], notes: list[str]) -> str:
    blocks = [f"## trisect: {HEADINGS[result]}", tally(results)]
    if problems:
        blocks.append(bullets(problems))
    if rows := notable(results):
        blocks.append(table(rows[:MOST_ROWS]))
    if len(rows) > MOST_ROWS:
        blocks.append(f"The reports have {len(rows) - MOST_ROWS} more.")
    if notes:
        blocks += ["### Notes", bullets(notes)]
    return "\n\n".join(blocks) + "\n"
