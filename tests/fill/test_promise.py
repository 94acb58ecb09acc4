"""The statistics behind the promise, on simulated trials."""

import numpy as np
import pytest
import torch

from museumtag.catalog.roles import Role
from museumtag.fill.calibration.platt import recalibrated
from museumtag.fill.calibration.promise import cut_off
from museumtag.fill.data.cases import plan_cases
from museumtag.fill.data.lots import find_lots
from museumtag.fill.data.records import Records, column_tokens
from museumtag.fill.data.similarity import Lookalikes
from museumtag.fill.data.targets import read_target
from museumtag.models.embedding import unit


@pytest.mark.parametrize("precision", [0.8, 0.9, 0.97])
def test_an_overconfident_model_still_keeps_the_promise(precision):
    random = np.random.default_rng(0)
    raw = random.beta(1.2, 0.25, 8000)
    right = random.random(8000) < raw**2
    confidence = recalibrated(raw, raw[:3000], right[:3000], (20, 2))
    assert confidence[3000:].mean() == pytest.approx(right[3000:].mean(), abs=0.02)
    cut = cut_off(confidence[3000:], confidence[:3000], right[:3000], np.arange(3000), precision, 0)
    written = confidence[3000:] >= cut
    assert written.mean() > 0.3
    assert right[3000:][written].mean() >= precision


def test_a_few_lucky_trials_or_lots_are_not_enough():
    sure = np.full(200, 0.99)
    assert cut_off(sure, sure[:8], np.ones(8, bool), np.arange(8), 0.9, 0.15) == np.inf
    assert cut_off(sure, sure, np.ones(200, bool), np.arange(200) % 2, 0.9, 0.15) == np.inf
    assert cut_off(sure, sure, np.ones(200, bool), np.arange(200) % 50, 0.9, 0.15) < 1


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
