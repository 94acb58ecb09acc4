"""What an object is, what it is made of and how, from its photograph and the museum terms.

The phrases of each facet compete for the picture, as in zero-shot classification (Radford et al., 2021). The facets are
then read together, so that a chair is not made of watercolour. The chances are rough, and vouch for nothing.
"""

from collections.abc import Collection, Sequence

import numpy as np

from museumtag.catalog.headers import Facet
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_texts, unit
from museumtag.terms.mentions import MentionRole, finder_for
from museumtag.terms.thesaurus import Concept, Thesaurus

TYPE, MATERIAL, TECHNIQUE = THINGS = Facet.OBJECT_TYPE, Facet.MATERIAL, Facet.TECHNIQUE
LIKELY = 0.5
_PROMPT = "a museum photo of a {}"
_SHARPNESS = 0.7  # of the backbone's own, which is too sure among hundreds of phrases
# The odds of a material that is not an object's by definition, and of one that is not its usual one.
_IMPOSSIBLE, _UNUSUAL = 0.01, 0.1
_USUALLY = 0.85
_NO_TECHNIQUE = 0.3  # the part of an unfitting technique's chance that goes to none, as most have no phrase
_SAMPLE, _RIDGE, _LEAST_SHARE = 5000, 3.0, 0.01  # for what the rest of the collection says


class Terms:
    """The terms of one facet that have phrases, and their broader terms. Arrays of chances are [picture, term]."""

    def __init__(self, thesaurus: Thesaurus, pictured: Sequence[tuple[str, Concept]]) -> None:
        self.phrases = [phrase for phrase, _ in pictured]
        self.concepts = list(dict.fromkeys(each for _, own in pictured for each in (own, *thesaurus.ancestors(own))))
        self._thesaurus, self._places = thesaurus, {concept: place for place, concept in enumerate(self.concepts)}
        self.of_phrase = self._marked([[concept] for _, concept in pictured])
        self.is_kind_of = self._marked([[each, *thesaurus.ancestors(each)] for each in self.concepts])

    def in_line(self, others: Sequence[Collection[Concept]]) -> np.ndarray:
        """[list, term]: whether the term is one of the list, a kind of one, or broader than one."""
        broader = self._marked([[up for each in some for up in self._thesaurus.ancestors(each)] for some in others])
        return np.asarray(np.minimum(self._marked(others) @ self.is_kind_of.T + broader, 1))

    def nearest(self, others: Sequence[Sequence[Concept]]) -> np.ndarray:
        """[list, term]: for the first of each list, the term itself or else its nearest broader one."""
        lines = ([up for each in some[:1] for up in (each, *self._thesaurus.ancestors(each))] for some in others)
        return self._marked([[each for each in line if each in self._places][:1] for line in lines])

    def narrowest_likely(self, chances: np.ndarray, among: np.ndarray | bool = True) -> tuple[np.ndarray, np.ndarray]:
        """That term, or else the likeliest; and its chance, which includes those of its narrower terms."""
        whole = (chances @ self.is_kind_of) * among
        depth = self.is_kind_of.sum(axis=1)
        best = np.where(whole >= LIKELY, depth + whole, whole + 1e-3 * depth).argmax(axis=1)
        return best, whole[np.arange(len(best)), best]

    def _marked(self, lists: Sequence[Collection[Concept]]) -> np.ndarray:
        marks = np.zeros((len(lists), len(self.concepts)), np.float32)
        for row, some in zip(marks, lists):
            row[[self._places[each] for each in some if each in self._places]] = 1
        return marks


class Recogniser:
    """`vectors` are of unit length. Those of the `pictured` records help to read each other."""

    def __init__(self, thesaurus: Thesaurus, backbone: Backbone, vectors: np.ndarray, pictured: np.ndarray) -> None:
        phrased = {facet: thesaurus.pictured(facet) for facet in THINGS}
        # Materials are pictured by the commonest things, which so get more votes than rare ones.
        for phrase, _ in phrased[MATERIAL]:
            named = [(phrase, each) for each in _named(thesaurus, phrase, TYPE)[-1:] if each.pictured]
            phrased[TYPE] += [each for each in named if each not in phrased[TYPE]]
        self.terms = {facet: Terms(thesaurus, phrased[facet]) for facet in THINGS}
        types, materials, techniques = self.terms.values()
        phrases = [_PROMPT.format(phrase) for terms in self.terms.values() for phrase in terms.phrases]
        texts = _SHARPNESS * backbone.logit_scale * unit(embed_texts(backbone, phrases))
        self._texts = dict(zip(THINGS, np.split(texts, np.cumsum([len(types.phrases), len(materials.phrases)]))))

        def implied(of: Terms, facet: Facet, usually: bool = False) -> list[list[Concept]]:
            return [thesaurus.implied(each, facet, usually=usually) for each in of.concepts]

        # [type, material]. A type may rule materials out, and a material such as oil paint tells the type.
        odds = _odds(materials.in_line(implied(types, MATERIAL)), _IMPOSSIBLE)
        odds *= _odds(materials.in_line(implied(types, MATERIAL, usually=True)) * (odds == 1), _UNUSUAL)
        self._material_of_type = _shares(odds * materials.of_phrase.any(axis=0))
        # [type, technique]
        always, usual = (techniques.nearest(implied(types, TECHNIQUE, usually)) for usually in (False, True))
        self._technique_of_type = np.where(always.any(axis=1, keepdims=True), always, _USUALLY * usual)
        # [technique's phrase, type or material]. `cast bronze figure` is no evidence about a silver spoon.
        kinds = [list(map(thesaurus.broadest, _named(thesaurus, phrase, TYPE))) for phrase in techniques.phrases]
        matter = [
            _named(thesaurus, phrase, MATERIAL)
            or thesaurus.implied(concept, MATERIAL) + thesaurus.implied(concept, MATERIAL, usually=True)
            for phrase, concept in phrased[TECHNIQUE]
        ]
        self._fits = {TYPE: _odds(types.in_line(kinds), 0), MATERIAL: _odds(materials.in_line(matter), 0)}

        # Ridge regression from the pictures to their own chances: what look-alikes agree on outweighs one's whims.
        sample = vectors[pictured[:: len(pictured) // _SAMPLE + 1]]
        self._centre, self._least = sample.mean(axis=0), _LEAST_SHARE + 1 / len(sample)
        centred = sample - self._centre
        spread = np.linalg.solve(centred.T @ centred + _RIDGE * np.eye(centred.shape[1], dtype=np.float32), centred.T)
        alone = {facet: self._alone(sample, facet) for facet in (TYPE, MATERIAL)}
        self._agreed = {facet: (spread @ chances, chances.mean(axis=0)) for facet, chances in alone.items()}

    def __call__(self, pictures: np.ndarray) -> dict[Facet, np.ndarray]:
        """By facet, each term's own chance. Each facet is read in the light of the term chosen for the one before."""
        types, seen = (self._among_others(pictures, facet) for facet in (TYPE, MATERIAL))
        support = (seen @ self._material_of_type.T).clip(1e-9)
        types = _shares(types * support)
        chosen_types = self._given_choice(types, TYPE)
        materials = _shares(seen * ((chosen_types / support) @ self._material_of_type + 1e-9))
        techniques = self._techniques(pictures, chosen_types, self._given_choice(materials, MATERIAL))
        return {TYPE: types, MATERIAL: materials, TECHNIQUE: techniques}

    def _techniques(self, pictures: np.ndarray, types: np.ndarray, materials: np.ndarray) -> np.ndarray:
        scores = pictures @ self._texts[TECHNIQUE].T
        fit = (1 - types @ (1 - self._fits[TYPE]).T) * (1 - materials @ (1 - self._fits[MATERIAL]).T)
        # Nothing rules out a phrase that suits any material, so it must describe the picture as well as a type does.
        behind = (scores - (pictures @ self._texts[TYPE].T).max(axis=1, keepdims=True, initial=-np.inf)).clip(max=0)
        fit *= np.where(self._fits[MATERIAL].all(axis=1), np.exp(behind), 1)
        seen = _softmax(scores)
        seen = seen * fit / (seen * (fit + _NO_TECHNIQUE * (1 - fit))).sum(axis=1, keepdims=True)
        implied = types @ self._technique_of_type
        return implied + (1 - implied.sum(axis=1, keepdims=True)) * (seen @ self.terms[TECHNIQUE].of_phrase)

    def _alone(self, pictures: np.ndarray, facet: Facet) -> np.ndarray:
        return np.asarray(_softmax(pictures @ self._texts[facet].T) @ self.terms[facet].of_phrase)

    def _among_others(self, pictures: np.ndarray, facet: Facet) -> np.ndarray:
        weights, mean = self._agreed[facet]
        return _shares(
            self._alone(pictures, facet) * (((pictures - self._centre) @ weights + mean).clip(0) + self._least)
        )

    def _given_choice(self, chances: np.ndarray, facet: Facet) -> np.ndarray:
        if not (terms := self.terms[facet]).concepts:
            return chances
        best, chance = terms.narrowest_likely(chances)
        return np.where(chance[:, None] >= LIKELY, _shares(chances * terms.is_kind_of.T[best]), chances)


def _named(thesaurus: Thesaurus, phrase: str, facet: Facet) -> list[Concept]:
    """The terms that a phrase uses for the thing itself."""
    mentions = finder_for(thesaurus, "en").find(phrase)
    return [concept for each in mentions if each.role is MentionRole.OBJECT and (concept := each.concept(facet))]


def _odds(fitting: np.ndarray, otherwise: float) -> np.ndarray:
    """1 for what fits, and for everything in a row that names nothing."""
    return np.where((fitting > 0) | ~fitting.any(axis=1, keepdims=True), 1, otherwise).astype(np.float32)


def _shares(weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True).clip(1e-20))


def _softmax(scores: np.ndarray) -> np.ndarray:
    """Also of no scores, as a museum's own table may have no phrase for a facet."""
    return _shares(np.exp(scores - scores.max(axis=1, keepdims=True, initial=-np.inf)))
