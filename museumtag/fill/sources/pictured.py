"""The picture against the museum terms: a photograph of a wine glass says glass, whatever the column has held."""

from collections import defaultdict

import numpy as np
import torch
from scipy import sparse

from museumtag.fill.data.pictured import PicturedTerms
from museumtag.fill.data.records import Records
from museumtag.fill.data.sparse_rows import Rows, best_of_dense, from_pairs, look_up
from museumtag.fill.sources.base import CASES_AT_ONCE, SHORTLIST, Features, Source, Task
from museumtag.fill.sources.recognition import THINGS, TYPE, Recogniser
from museumtag.models.backbone import Backbone
from museumtag.models.subjects import THRESHOLD, score_subjects

_TRUST_IN_SIGLIP, _TRUST_IN_CLIP = 0.85, 0.7
_TRUST_ALONE = 0.95  # in siglip, where nothing else speaks. Below the precision, no random check would be asked.
_LEAST_CHANCE = 0.02
_PICTURE = "picture"  # the broadest type of things that are there to show others


class PicturedThings(Source):
    """Object types, materials and techniques. All terms compete, even those that the column may not hold."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        target, backbone, records = task.target, task.dataset.backbone, task.dataset.records
        self.chances = Rows((len(task.cases), len(target.keys)), dtype=np.float32)
        wanted = task.untried_cases[~task.cases.blind[task.untried_cases]]
        pictured, facet = target.pictured, target.facet
        if not (backbone and len(wanted) and pictured and pictured.values and facet and facet in THINGS):
            return
        recognise = Recogniser(pictured.thesaurus, backbone, records.pictures, np.flatnonzero(records.pictured))
        terms, parts = recognise.terms[facet], []
        values = np.array([pictured.values.get(each, -1) for each in terms.concepts])
        to_values = from_pairs(values[:, None], np.ones((len(values), 1)), len(target.keys))
        among = np.array([bool(each.pictured) or each in pictured.broad for each in terms.concepts])
        for start in range(0, len(wanted), CASES_AT_ONCE):
            chances = recognise(records.pictures[task.cases.record[wanted[start : start + CASES_AT_ONCE]]])[facet]
            best, whole = terms.narrowest_likely(chances, among)
            chosen = from_pairs(values[best, None], whole[:, None], len(target.keys))
            own = Rows(chances * (chances >= _LEAST_CHANCE)) @ to_values
            parts.append(chosen.maximum(own))
        is_alone = (task.stated.value[:, :1] < 0) & (not target.is_learnable)
        trust = np.where(is_alone, _TRUST_ALONE, _TRUST_IN_SIGLIP) if backbone.logit_bias else _TRUST_IN_CLIP
        self.chances = Rows(task.among_cases(sparse.vstack(parts, "csr"), wanted) * trust, dtype=np.float32)

    def candidates(self) -> Rows:
        return self.chances

    def features(self, candidates: np.ndarray) -> Features:
        return {}

    def untried(self, candidates: np.ndarray) -> np.ndarray:
        return look_up(self.chances, candidates)


class PicturedSubjects(Source):
    """In a column of subjects each term is judged by itself, from the picture's patches, as `tag --multi` does."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        dataset, target, cases = task.dataset, task.target, task.cases
        self.chances = Rows((len(cases), len(target.keys)), dtype=np.float32)
        wanted = np.flatnonzero(~cases.blind & (cases.record < dataset.records.placed))
        if not dataset.backbone or not len(wanted) or not (pictured := target.pictured) or not pictured.subjects:
            return
        records, of_case = np.unique(cases.record[wanted], return_inverse=True)
        values, names = zip(*pictured.subjects)
        backbone = Backbone(dataset.backbone.name, task.machine)  # a quick one has lost its patches
        scores = score_subjects(backbone, [dataset.files[each][0] for each in records], names, rivals=True)
        shown = scores.probabilities * (np.array(values) >= 0)
        _settle_broader(shown, pictured, target.own_values)
        if not target.is_learnable:  # nothing will weigh a weak guess, and many objects show no subject
            shown *= 1 - _is_the_object(pictured, dataset.backbone, dataset.records, records)
            shown *= shown.max(axis=1, keepdims=True) >= THRESHOLD
        best = best_of_dense(torch.from_numpy(shown), SHORTLIST)
        to_values = from_pairs(np.array(values)[:, None], np.ones((len(values), 1)), len(target.keys))
        self.chances = task.among_cases((best @ to_values)[of_case], wanted)

    def candidates(self) -> Rows:
        return self.chances

    def features(self, candidates: np.ndarray) -> Features:
        return {"subject in the picture": look_up(self.chances, candidates)}

    def untried(self, candidates: np.ndarray) -> np.ndarray:
        return look_up(self.chances, candidates)


def _is_the_object(pictured: PicturedTerms, backbone: Backbone, records: Records, some: np.ndarray) -> np.ndarray:
    """[record, subject]: the chance that it only names the object. A still life may show a vase; a jug does not."""
    thesaurus, families = pictured.thesaurus, defaultdict(list)
    for concept, value in pictured.values.items():
        kind = thesaurus.lookup(concept.label, TYPE, "en")
        if kind and (family := thesaurus.broadest(kind)).label != _PICTURE:
            families[value].append(family)
    recognise = Recogniser(thesaurus, backbone, records.pictures, np.flatnonzero(records.pictured))
    named = recognise.terms[TYPE].in_line([families[value] for value, _ in pictured.subjects])
    parts = np.array_split(some, len(some) // CASES_AT_ONCE + 1)
    return np.concatenate([recognise(records.pictures[part])[TYPE] @ named.T for part in parts])


def _settle_broader(shown: np.ndarray, pictured: PicturedTerms, own_values: int) -> None:
    """A horse is an animal in a column that uses that word. In any other, `horse` says it all."""
    places = {value: place for place, (value, _) in enumerate(pictured.subjects)}
    judged = shown.copy()
    for concept, narrow in pictured.values.items():
        for broad in {pictured.values.get(each, narrow) for each in pictured.thesaurus.ancestors(concept)} - {narrow}:
            if narrow in places and broad in places:
                broader, narrower = shown[:, places[broad]], judged[:, places[narrow]]
                broader[:] = np.maximum(broader, narrower) if broad < own_values else broader * (narrower < THRESHOLD)
