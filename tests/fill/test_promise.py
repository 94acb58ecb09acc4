"""The statistics behind the promise, on simulated trials."""

import numpy as np
import pytest
import torch

from museumtag.catalog.roles import Role
from museumtag.fill.calibration.platt import recalibrated
from museumtag.fill.calibration.promise import Group, cut_offs
from museumtag.fill.data.cases import plan_cases
from museumtag.fill.data.lots import find_lots
from museumtag.fill.data.records import Records, column_tokens
from museumtag.fill.data.similarity import Lookalikes
from museumtag.fill.data.targets import read_target
from museumtag.fill.questions import checks
from museumtag.models.embedding import unit


def one_cut_off(blanks, trials, right, lots, precision, correlation):
    return cut_offs([Group(blanks, trials, right, lots, correlation)], precision)[0][0]


@pytest.mark.parametrize("precision", [0.8, 0.9, 0.97])
def test_an_overconfident_model_keeps_the_promise_nine_times_in_ten(precision):
    kept = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        raw = random.beta(1.2, 0.25, 2000)
        right = random.random(2000) < raw**2
        confidence = recalibrated(raw, raw[:1000], right[:1000], (20, 2))
        written = confidence[1000:] >= one_cut_off(
            confidence[1000:], confidence[:1000], right[:1000], np.arange(1000), precision, 0
        )
        assert written.mean() > 0.3
        kept.append(right[1000:][written].mean() >= precision)
    assert np.mean(kept) >= 0.85


def test_a_few_lucky_trials_or_lots_are_not_enough():
    sure = np.full(200, 0.99)
    assert one_cut_off(sure, sure[:8], np.ones(8, bool), np.arange(8), 0.9, 0.15) == np.inf
    assert one_cut_off(sure, sure, np.ones(200, bool), np.arange(200) % 2, 0.9, 0.15) == np.inf
    assert one_cut_off(sure, sure, np.ones(200, bool), np.arange(200) % 50, 0.9, 0.15) < 1


def test_easy_blanks_do_not_hide_hard_ones():
    easy = Group(np.full(900, 0.99), np.full(900, 0.99), np.ones(900, bool), np.arange(900), 0)
    hard = Group(np.full(100, 0.8), np.full(100, 0.8), np.arange(100) % 5 > 0, np.arange(100), 0)
    (for_easy, for_hard), _ = cut_offs([easy, hard], 0.9)
    assert for_easy < 0.99 < for_hard


def ever_vouched(share, seed):
    """Whether ten rounds of checks ever vouch for blanks that claim 97% and have `share`."""
    random, count = np.random.default_rng(seed), 3000
    right, ticket, confidence = random.random(count) < share, random.random(count), np.full(count, 0.97)
    for depth in np.arange(1, 11) * 30 / count:
        asked, nowhere = ticket < depth, np.zeros(count, bool)
        pool = checks.Pool(np.arange(count), 0, confidence, nowhere, ticket, np.full(count, depth), asked, asked, right)
        if checks.vouch(pool, 0.9):
            return True
    return False


def test_repeated_rounds_of_checks_keep_their_bound():
    assert np.mean([ever_vouched(0.89, seed) for seed in range(100)]) <= 0.1
    assert np.mean([ever_vouched(0.97, seed) for seed in range(30)]) >= 0.9


def records_of(columns, roles, seed=0):
    count = len(columns["id"])
    pictures = unit(np.random.default_rng(seed).normal(size=(count, 32))).astype(np.float32)
    tokens = {name: column_tokens(cells, roles[name]) for name, cells in columns.items()}
    return Records(columns["id"], roles, tokens, pictures, count)


def test_lots_follow_the_column_that_explains_the_blanks():
    gifts = np.random.default_rng(0).integers(40, size=400)
    columns = {"id": [f"x{number}" for number in range(400)], "gift": [f"gift {gift}" for gift in gifts]}
    columns["type"] = ["" if gift < 8 else "cup" for gift in gifts]
    records = records_of(columns, {"id": Role.IDENTIFIER, "gift": Role.PRIVATE, "type": Role.DESCRIPTIVE})
    other = int(np.flatnonzero(gifts != gifts[0])[0])
    records.pictures[other] = records.pictures[0]
    lots = find_lots(records, ["type"], None)
    assert lots.basis == "gift"
    assert lots.of[0] == lots.of[other]
    assert len(set(lots.of)) == 39


def test_leaving_a_lot_out_in_closed_form_is_the_same_as_blanking_it():
    roles, lots = {"id": Role.IDENTIFIER, "type": Role.DESCRIPTIVE}, np.arange(60) // 5
    ids = [f"{lot}.{number}" for number, lot in enumerate(lots)]

    def scores(blank_lots):
        cells = ["" if lot in blank_lots else "abc"[number % 3] + "x" for number, lot in enumerate(lots)]
        records, target = (
            records_of({"id": ids, "type": cells}, roles),
            read_target("type", cells, Role.DESCRIPTIVE, (), None),
        )
        cases = plan_cases(records, target, lots, np.flatnonzero(~target.known), 0)
        alike = Lookalikes(records, lots, torch.device("cpu")).compare(target, cases)
        wanted = [list(cases.record).index(record) for record in np.flatnonzero(lots == 4)]
        return np.column_stack([alike.scores.toarray()[wanted], alike.doubt[wanted]])

    np.testing.assert_allclose(scores({11}), scores({4, 11}), atol=1e-4)
