"""The boxes to train on: an engine's own, refined, or those that the user brings."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from museumtag import progress
from museumtag.catalog.values import Term
from museumtag.ground.boxes import Box, Boxed, Described, Phrase
from museumtag.ground.coco import PictureBoxes, match_names
from museumtag.ground.engines.base import Engine
from museumtag.ground.engines.detector import END, START, STOP, Prompt
from museumtag.ground.engines.groundingdino import GroundingDino
from museumtag.ground.engines.presence import PRESENT
from museumtag.ground.job import box_phrases
from museumtag.ground.metrics import closest
from museumtag.ground.phrases.finder import parse_description, query_for
from museumtag.ground.phrases.lexicon import singular
from museumtag.ground.pipeline import Case, box_pictures
from museumtag.ground.training.refine import Caption, Proposal, refine, word_tokens
from museumtag.images.decode import decode_all
from museumtag.models.backbone import Backbone

_THRESHOLD, _CLASS_THRESHOLD = 0.20, 0.25
_LIKE_A_CLASS = 0.8


def pseudo_labels(
    described: Sequence[Described], engine: Engine, backbone: Backbone, classes: Sequence[Term] = ()
) -> list[Boxed]:
    """With `classes`, each picture is asked only for the classes that its own text names."""
    names = _class_names(classes)
    captions = [_class_caption(each, names) if classes else _caption(each) for each in _once_each(described)]
    label = "Making boxes of the classes to learn from" if classes else "Making boxes to learn from"
    return _named(box_pictures(captions, engine, backbone, partial(_label, engine, bool(classes)), label), names)


def given_labels(
    described: Sequence[Described], given: Sequence[PictureBoxes], classes: Sequence[Term] = ()
) -> list[Boxed]:
    """A box that is not `found` was rejected, and stays so."""
    by_name = {each.picture.name: each for each in _once_each(described)}
    given = [entry for entry in given if entry[2]]
    names = match_names((name for name, _, _ in given), by_name)
    if strangers := [name for name, _, _ in given if name not in names]:
        progress.note(
            f"{len(strangers):,} pictures with boxes belong to no row and are left out, such as {strangers[0]}."
        )
    given = [entry for entry in given if entry[0] in names]
    sizes = decode_all([by_name[names[name]].picture for name, _, _ in given], lambda picture: picture.size, 32)
    examples = []
    with progress.stage("Checking the boxes", len(given)) as advance:
        for (name, stated, boxes), size in zip(given, sizes):
            if size:
                # The boxes may have been drawn on a smaller copy.
                frame = stated if all(stated) else size
                inside = [Box.from_corners(box.phrase, box.corners(frame), size, 1, box.found) for box in boxes]
                examples.append(Boxed(by_name[names[name]], size, tuple(inside)))
            advance(1)
    return _named(examples, _class_names(classes))


def _once_each(described: Sequence[Described]) -> list[Described]:
    """A picture that several rows share must not be both learned from and tested on."""
    return list({each.picture: each for each in reversed(described)}.values())[::-1]


def _class_names(classes: Sequence[Term]) -> dict[str, str]:
    return {query_for(name): query_for(term.label) for term in classes for name in (*term.synonyms, term.label)}


def _named(examples: list[Boxed], classes: dict[str, str]) -> list[Boxed]:
    """Phrases as `ground` will ask for them. Boxes of no class, or of no size, go, and so do pictures left bare."""

    def name_of(phrase: str) -> str:
        query = query_for(phrase)
        return classes.get(closest(query, classes, _LIKE_A_CLASS) or "", "") if classes else query

    named = []
    for example in examples:
        boxes = [replace(box, phrase=name_of(box.phrase)) for box in example.boxes if min(box.width, box.height) >= 1]
        if boxes := [box for box in boxes if box.phrase]:
            named.append(replace(example, boxes=tuple(boxes)))
    return named


def _caption(described: Described) -> Described:
    return replace(described, text=described.visible, phrases=parse_description(described.visible).phrases)


def _class_caption(described: Described, names: dict[str, str]) -> Described:
    def padded(text: str) -> str:
        return " ".join(["", *map(singular, re.findall(r"\w+", text.casefold())), ""])

    said = padded(described.visible)
    text, phrases = "", []
    for name in dict.fromkeys(name for synonym, name in names.items() if padded(synonym) in said):
        text += " and " if text else ""
        phrases.append(Phrase(name, name, None, ((len(text), len(text) + len(name)),)))
        text += name
    return replace(described, text=f"{text}.", phrases=tuple(phrases))


def _label(engine: Engine, closed_set: bool, cases: list[Case]) -> list[list[Box]]:
    if isinstance(engine, GroundingDino):
        threshold = _CLASS_THRESHOLD if closed_set else _THRESHOLD
        proposed = _asked_with_captions(engine, cases, threshold)
    else:
        # These boxes have passed the engine's own tests, and their scores are on another scale.
        threshold, proposed = 0.0, list(map(_as_proposals, cases, box_phrases(engine, cases)))
    labels = []
    for case, (caption, proposals) in zip(cases, proposed):
        present = zip(case.described.phrases, case.request.likeness.presence().tolist())
        seen = [span for phrase, chance in present if chance > PRESENT for span in phrase.spans]
        refined = refine(caption, proposals, threshold, closed_set)
        kept = [each for each in refined if any(_overlap(span, caption.span(each.run)) for span in seen)]
        labels.append([Box.from_corners(caption.words(each.run), each.corners, case.size, each.score) for each in kept])
    return labels


def _as_proposals(case: Case, boxes: list[Box]) -> tuple[Caption, list[Proposal]]:
    caption = word_tokens(case.described.text)
    spans = {phrase.text: phrase.spans[0] for phrase in case.described.phrases}
    tokens = {name: np.array([_overlap(span, at) for at in caption.tokens]) for name, span in spans.items()}
    return caption, [Proposal(box.corners(case.size), box.score * tokens[box.phrase]) for box in boxes if box.found]


def _asked_with_captions(
    engine: GroundingDino, cases: list[Case], least: float
) -> list[tuple[Caption, list[Proposal]]]:
    """The caption itself is the prompt, in as many parts as it takes."""
    room = engine.detector.room - 1
    encodings = [engine.detector.tokens(case.described.text) for case in cases]
    starts = [(place, start) for place, each in enumerate(encodings) for start in range(0, len(each.ids), room)]
    parts = [encodings[place].ids[start : start + room] for place, start in starts]
    prompts = [Prompt((START, *part, *[STOP] * (part[-1] != STOP), END)) for part in parts]
    requests = [cases[place].request for place, _ in starts]
    replies = engine.ask([(each.image, prompt, each.description) for each, prompt in zip(requests, prompts)])
    proposals: list[list[Proposal]] = [[] for _ in cases]
    for (place, start), part, (corners, chances) in zip(starts, parts, replies):
        after = len(encodings[place].ids) - start - len(part)
        for box, scores in zip(corners.tolist(), chances[:, 1 : len(part) + 1].numpy()):
            if scores.max() > least:
                proposals[place].append(Proposal(tuple(box), np.pad(scores, (start, after))))
    captions = [Caption(case.described.text, each.offsets) for case, each in zip(cases, encodings)]
    return list(zip(captions, proposals))


def _overlap(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return first[0] < second[1] and second[0] < first[1]
