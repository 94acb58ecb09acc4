"""The picture against the museum terms: a photograph of a wine glass says glass, whatever the column has held."""

import numpy as np
import torch
from scipy import sparse

from museumtag.catalog.headers import Facet
from museumtag.fill.data.sparse_rows import Rows, best_of_dense, look_up
from museumtag.fill.sources.base import CASES_AT_ONCE, SHORTLIST, Features, Source, Task
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_texts, unit
from museumtag.models.subjects import score_subjects

_PROMPT = "a museum photo of a {}"
_TRUST = 0.7
_MOST_SUBJECTS = 300  # of the column's own keywords


class PicturedThings(Source):
    """The phrases compete for the picture, and each value gets the sum of its phrases."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        target, backbone = task.target, task.dataset.backbone
        self.chances = Rows((len(task.cases), len(target.keys)), dtype=np.float32)
        wanted = task.untried_cases[~task.cases.blind[task.untried_cases]]
        if not backbone or not len(wanted) or not target.pictured or target.facet is Facet.SUBJECT:
            return
        texts = torch.from_numpy(unit(embed_texts(backbone, [_PROMPT.format(each) for each, _ in target.pictured])))
        values, parts = torch.tensor([value for _, value in target.pictured]), []
        for start in range(0, len(wanted), CASES_AT_ONCE):
            pictures = torch.from_numpy(
                task.dataset.records.pictures[task.cases.record[wanted[start : start + CASES_AT_ONCE]]]
            )
            by_phrase = (backbone.logit_scale * pictures @ texts.T).softmax(1)
            by_value = torch.zeros(len(pictures), len(target.keys)).index_add_(1, values, by_phrase)
            parts.append(best_of_dense(by_value, SHORTLIST))
        self.chances = task.among_cases(sparse.vstack(parts, "csr"), wanted)

    def candidates(self) -> Rows:
        return _TRUST * self.chances

    def features(self, candidates: np.ndarray) -> Features:
        return {}

    def untried(self, candidates: np.ndarray) -> np.ndarray:
        return _TRUST * look_up(self.chances, candidates)


class PicturedSubjects(Source):
    """In a column of subjects each term is judged by itself, from the picture's patches, as `tag --multi` does."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        dataset, target, cases = task.dataset, task.target, task.cases
        self.chances = Rows((len(cases), len(target.keys)), dtype=np.float32)
        wanted = np.flatnonzero(~cases.blind & (cases.record < dataset.records.placed))
        if not dataset.backbone or not len(wanted) or target.facet is not Facet.SUBJECT:
            return
        names: dict[int, list[str]] = {}
        for phrase, value in target.pictured:
            names.setdefault(value, []).append(phrase)
        for value in np.argsort(-target.labels.sum(axis=0)[: target.own_values], kind="stable")[
            :_MOST_SUBJECTS
        ].tolist():
            names.setdefault(value, [target.values.spellings[value]])
        if not names:
            return
        values = sorted(names, key=names.__getitem__)  # one order, so that the scores are found in the cache again
        records, of_case = np.unique(cases.record[wanted], return_inverse=True)
        scores = score_subjects(
            Backbone(dataset.backbone.name, task.machine),
            [dataset.files[each][0] for each in records],
            [names[each] for each in values],
        )
        best = best_of_dense(torch.from_numpy(scores.probabilities), SHORTLIST)
        by_value = Rows((best.data, np.array(values)[best.indices], best.indptr), (len(records), len(target.keys)))
        self.chances = task.among_cases(by_value[of_case], wanted)

    def candidates(self) -> Rows:
        return self.chances

    def features(self, candidates: np.ndarray) -> Features:
        return {"subject in the picture": look_up(self.chances, candidates)}

    def untried(self, candidates: np.ndarray) -> np.ndarray:
        return look_up(self.chances, candidates)
