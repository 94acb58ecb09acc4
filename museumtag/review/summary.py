"""The page that `apply` writes: what the work achieved and who did it, on one sheet of paper."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from museumtag.catalog.values import is_placeholder
from museumtag.report.page import write_page
from museumtag.review.applied import Applied
from museumtag.review.overview import answers
from museumtag.runs import Run


def tally(applied: Applied) -> dict[str, int]:
    """The review's counts, which are those of the page, and then what became of them."""
    counts, words = applied.session.counts(), applied.kind.states
    lines = {words[state].capitalize(): counts[state] for state in words if counts[state] or state == "accepted"}
    more = {
        "Unreviewed, included": applied.unreviewed,
        "Unreviewed, left out": max(counts["unreviewed"] - applied.unreviewed, 0),
        "In the catalogue already": applied.present,
        "Conflicts, left out": len(applied.conflicts),
    }
    return lines | {label: count for label, count in more.items() if count}


def waiting_answers(applied: Applied) -> str:
    """A sentence on the answers that no run has learned from yet, or else ""."""
    if not (count := answers(applied.session)):
        return ""
    command = applied.run.facts["command"]
    return f"Answers given since the run: {count:,}. Run {command} again to learn from them and count the checks."


def write_summary(out: Run, applied: Applied, files: Mapping[str, str]) -> None:
    run = applied.run
    write_page(
        out.output("report.html"),
        "applied.html",
        f"Review of {run.name}",
        tally=tally(applied),
        waiting=waiting_answers(applied),
        conflicts=len(applied.conflicts),
        columns=_columns(applied),
        rows=len(run.catalog) if run.collection else 0,
        people=_people(applied),
        about={
            "command": run.facts["command"],
            "date": run.date[:10],
            "model": run.model,
            "applied": out.started.date(),
        },
        files=files,
        data={
            "changes": [(c.id or f"Row {c.row}", c.column, c.old, c.value, c.state) for c in applied.changes],
            "conflicts": [conflict._asdict() for conflict in applied.conflicts],
        },
    )


def _columns(applied: Applied) -> list[dict[str, Any]]:
    """For each column that the run was about: how complete it was and is, who filled it, and its random checks."""
    run = applied.run
    if not (applied.kind.writes_catalog and run.collection):
        return []
    quality = run.facts.get("quality")
    checks = {each.get("column"): each.get("checks") for each in quality} if isinstance(quality, list) else {}
    changes = defaultdict(list)
    for change in applied.changes:
        changes[change.column].append(change)
    columns = []
    for name in dict.fromkeys(filter(None, (*applied.session.columns(), *changes))):
        column, own = run.catalog.find(name), changes[name]
        known = sum(
            count for cell, count in Counter(column.cells if column else ()).items() if not is_placeholder(cell)
        )
        gained = sum(count for old, count in Counter(change.old for change in own).items() if is_placeholder(old))
        checked = checks.get(name) or {}
        columns.append(
            {
                "name": name,
                "before": known / len(run.catalog),
                "after": (known + gained) / len(run.catalog),
                "people": sum(change.state != "unreviewed" for change in own),
                "machine": sum(change.state == "unreviewed" for change in own),
                "checks": checked if checked.get("asked") else None,
            }
        )
    return columns


def _people(applied: Applied) -> list[tuple[str, int, str]]:
    """Who decided, or in which file; how many decisions; and when."""
    days = defaultdict(list)
    for decision in (*applied.chosen, *applied.rejected):
        if decision.state != "unreviewed":
            who = f"Typed in {decision.reviewer}" if decision.saved else decision.reviewer or "The review page"
            days[who].append((decision.saved or decision.date)[:10])
    return [(who, len(when), " to ".join(dict.fromkeys((min(when), max(when))))) for who, when in days.items()]
