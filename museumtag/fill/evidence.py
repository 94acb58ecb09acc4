"""A shortlist of values for each case, with what every source has to say about each."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from museumtag.catalog.values import words
from museumtag.fill.cases import Cases
from museumtag.fill.lookalikes import Resemblance
from museumtag.fill.neighbours import Neighbours
from museumtag.fill.records import BUCKETS, Records, bucket
from museumtag.fill.sparse_rows import Rows, best_columns, best_of_dense, from_lists, from_pairs, look_up
from museumtag.fill.targets import Target

SHORTLIST = 10
_CASES_AT_ONCE = 2048


@dataclass(frozen=True)
class Evidence:
    candidates: np.ndarray  # [case, SHORTLIST]: values, then -1
    features: np.ndarray  # [case, SHORTLIST, feature]
    truth: np.ndarray  # [case, SHORTLIST]; all False for blanks
    untried_chances: np.ndarray  # [case, SHORTLIST]: a rough share, for a column with too few known cells to try


def gather_evidence(
    records: Records,
    target: Target,
    lots: np.ndarray,
    cases: Cases,
    network: Rows,
    alike: Resemblance,
    neighbours: list[Neighbours],
    meanings: np.ndarray,
) -> Evidence:
    mentions = find_mentions(records, target, cases)
    resembles = _zero_shot(records, cases, meanings)
    ranks = np.broadcast_to(1 / np.arange(2, alike.nearest.shape[1] + 2), alike.nearest.shape)
    votes = from_pairs(alike.nearest, ranks, len(records)) @ target.labels
    by_lot = Rows((np.ones(len(lots), np.float32), (lots, np.arange(len(lots))))) @ target.labels
    siblings, in_view = _from_siblings(target, lots, cases, by_lot)
    uses = target.labels.sum(axis=0)
    # The commonest values make sure that there is always a best guess.
    usual = np.argsort(-uses - 1e9 * np.array(target.values.allowed), kind="stable")[:2]
    total = alike.scores.maximum(0) + network + 0.3 * (mentions + votes + siblings + alike.lot_scores)
    total += 0.03 * resembles + from_pairs(
        np.tile(usual, (len(cases), 1)), np.full((len(cases), 2), 1e-4), total.shape[1]
    )
    for each in neighbours:
        total += 0.3 * each.around + 0.1 * (each.above + each.below)
    total = Rows(total * np.array(target.values.allowed))
    total.eliminate_zeros()
    candidates = best_columns(total, SHORTLIST)

    def at(scores: Rows) -> np.ndarray:
        return look_up(scores, candidates)

    holders = np.stack(
        [look_up(target.labels, candidates, column.clip(0)) * (column >= 0)[:, None] for column in alike.nearest.T],
        axis=2,
    )
    truth = look_up(target.labels, candidates, cases.record) > 0
    # A trial must not count its own answer, or its hidden lot's, among a value's uses.
    in_lot = look_up(by_lot, candidates, lots[cases.record])
    others = uses[candidates] - np.where((cases.is_trial & cases.lone)[:, None], in_lot, truth)
    ridge, learned = at(alike.scores), at(network)
    by_value = [
        ridge,
        np.log(ridge.clip(0) + 0.02) / 2,
        learned,
        np.log(learned + 0.003) / 3,
        at(alike.lot_scores),
        at(votes),
        holders[:, :, 0],
        (holders * alike.cosine[:, None]).max(axis=2),
        at(siblings),
        at(mentions),
        at(resembles),
        np.log((others + 0.5) / (target.known.sum() + 1)) / 4,
    ]
    by_case = [alike.doubt, alike.cosine.max(axis=1), np.log1p(in_view) / 4, cases.view > 0, cases.blind, cases.lone]
    for each in neighbours:
        above, below = at(each.above), at(each.below)
        by_value += [above * each.closeness[:, :1], below * each.closeness[:, 1:], above * below, at(each.around)]
        by_value.append(np.maximum(above, below))
        by_case += [each.closeness.min(axis=1), each.closeness.max(axis=1)]
    features = by_value + [np.broadcast_to(each[:, None], candidates.shape) for each in by_case]
    rough = at(resembles) + at(mentions) ** 2 + ridge.clip(0)
    rough /= rough.sum(axis=1, keepdims=True) + 1
    return Evidence(candidates, np.stack(features, axis=2, dtype=np.float16), truth, rough)


def value_words(target: Target) -> Rows:
    """[value, bucket]: the words of each value, weighted to sum to 1, rare ones most. Dates count as words too."""
    spelled = from_lists([{bucket(word) for word in words(text)} for text in target.values.spellings], BUCKETS)
    _, word, counts = np.unique(spelled.indices, return_inverse=True, return_counts=True)
    spelled.data = np.log1p(spelled.shape[0] / counts[word]).astype(np.float32)
    return Rows(spelled / np.maximum(spelled.sum(axis=1), 1e-9)[:, None])


def find_mentions(records: Records, target: Target, cases: Cases) -> Rows:
    """[case, value]: how much of the value's wording is found in the record's other cells."""
    spelled = value_words(target)
    used = np.unique(spelled.indices)
    shown = ~cases.hidden
    said = Rows((len(cases), len(used)), dtype=np.float32)
    for column, tokens in enumerate(records.tokens.values()):
        said += Rows(tokens[cases.record][:, used] * shown[:, column, None])
    said.eliminate_zeros()
    parts = []
    for start in range(0, len(cases), _CASES_AT_ONCE):
        part = said[start : start + _CASES_AT_ONCE].minimum(1) @ spelled[:, used].T
        part.data[part.data < 0.25] = 0
        part.eliminate_zeros()
        parts.append(part)
    return sparse.vstack(parts, "csr")


def _zero_shot(records: Records, cases: Cases, meanings: np.ndarray) -> Rows:
    """[case, value]: which value's text fits the picture, as probabilities. This is what ranks unused terms."""
    parts = []
    for start in range(0, len(cases), _CASES_AT_ONCE):
        some = slice(start, start + _CASES_AT_ONCE)
        pictures = torch.from_numpy(records.centred[cases.record[some]] * ~cases.blind[some, None])
        parts.append(best_of_dense((30 * pictures @ torch.from_numpy(meanings).T).softmax(-1), SHORTLIST))
    return sparse.vstack(parts, "csr")


def _from_siblings(target: Target, lots: np.ndarray, cases: Cases, by_lot: Rows) -> tuple[Rows, np.ndarray]:
    """[case, value]: the shares of its lot's commonest values among the siblings in view; and how many those are."""
    commonest = best_columns(by_lot, SHORTLIST)
    counts = from_pairs(commonest, look_up(by_lot, commonest), by_lot.shape[1])[lots[cases.record]]
    in_view = (np.bincount(lots, target.known)[lots[cases.record]] - cases.is_trial) * ~cases.lone
    return Rows((counts - target.labels[cases.record]).maximum(0) * (~cases.lone / (in_view + 0.5))[:, None]), in_view
