"""The next questions: checks where they would vouch for many cells, and the rest to teach."""

import heapq
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from museumtag.fill.data.profiles import Profiles
from museumtag.fill.questions import checks
from museumtag.fill.questions.column import ColumnState
from museumtag.fill.questions.representatives import teaching_questions

_CHECKS = 0.85  # the most of a round that goes to checks, while there is anything to teach
_SPOT_CHECKS = 0.5  # of a round, the most that checks take if they fill nothing
_TASTE = 2  # checks of each column that must wait, in case those are the only ones that she can answer
_LEAST_TAUGHT = 1.0  # blanks that a question must stand for, to take a check's place
_CHECKS_TO_FOLLOW = 50  # about what it takes to vouch for what was taught


@dataclass(frozen=True)
class Question:
    record: int
    column: str
    suggestion: str
    why: str


@dataclass(frozen=True)
class Round:
    questions: list[Question]
    pools: dict[str, np.ndarray]  # by column, the blanks from which its checks are drawn
    answers: int  # about this many answers, in this round and the next ones,
    cells: int  # could fill about this many more cells


def choose_questions(
    columns: Sequence[ColumnState], secondary: Container[str], profiles: Profiles, most: int, precision: float
) -> Round:
    """Checks of `secondary` columns, such as an object's other name, wait for those of the rest."""
    draws = [(each, draw) for each in columns if (draw := checks.plan(each.pool, each.summary.filled, precision))]
    draws.sort(key=lambda pair: -_willingness(pair[0]) * pair[1].gain / len(pair[1].blanks))
    draws.sort(key=lambda pair: pair[0].summary.column in secondary)
    planned = {each.summary.column for each, _ in draws}
    others = sorted((each for each in columns if each.summary.column not in planned), key=lambda each: -each.pool.known)
    draws += [(each, draw) for each in others if (draw := checks.plan_spot_checks(each.pool))]
    teaching = heapq.merge(*(_teaching(each, profiles) for each in columns), key=lambda found: -found[0])
    lessons = list(islice(teaching, most))
    room = most - min(most - round(_CHECKS * most), sum(gain >= _LEAST_TAUGHT for gain, _ in lessons))

    questions, pools, needed, cells = dict[tuple[int, str], Question](), {}, 0, 0
    for column, draw in draws:
        if draw.gain:
            why = f"A random check. About {len(draw.blanks):,} of them could fill {draw.gain:,} more cells."
        else:
            why, room = "A random check of the cells that were filled.", min(room, round(_SPOT_CHECKS * most))
        has_room = len(questions) < room
        count = room - len(questions) if has_room else min(_TASTE * (draw.gain > 0), most - 1 - len(questions))
        if count <= 0:
            break
        for blank in draw.blanks[:count].tolist():
            each = column.suggestions[blank]
            questions[each.record, each.column] = Question(each.record, each.column, each.value, why)
        pools[column.summary.column] = draw.pool
        if has_room and draw.gain:
            needed, cells = needed + len(draw.blanks), cells + draw.gain
    taught, needed = 0.0, max(0, needed - len(questions))
    for gain, question in lessons:
        if len(questions) < most and questions.setdefault((question.record, question.column), question) is question:
            taught += gain
    if not cells and taught >= 2 * _CHECKS_TO_FOLLOW:
        needed, cells = _CHECKS_TO_FOLLOW, round(taught)
    return Round(list(questions.values()), pools, len(questions) + needed, cells)


def _willingness(column: ColumnState) -> float:
    """The share of this column's questions that she answers."""
    return float((column.pool.answered.sum() + 1) / (column.pool.asked.sum() + 1))


def _teaching(column: ColumnState, profiles: Profiles) -> Iterator[tuple[float, Question]]:
    records, willing = np.array([each.record for each in column.suggestions], int), _willingness(column)
    for gain, blank in teaching_questions(profiles, records, column.doubt, column.pool.asked, column.pool.ticket):
        each, others = column.suggestions[blank], round(gain) - 1
        why = (
            f"It stands for about {others:,} other unsure blanks."
            if others > 1
            else "Nothing like this object has a value yet."
        )
        yield willing * gain, Question(each.record, each.column, each.value, why)
