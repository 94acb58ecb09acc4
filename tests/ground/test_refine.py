import numpy as np
import pytest

from museumtag.ground.training.refine import Caption, Proposal, refine, word_tokens

LEFT, NEARLY_LEFT, RIGHT = (0, 0, 0.5, 1), (0, 0, 0.5, 0.95), (0.5, 0, 1, 1)


def refined(text, *proposals, closed_set=False):
    caption = word_tokens(text)
    words = [text[start:end] for start, end in caption.tokens]
    given = [Proposal(corners, np.array([scores.get(word, 0.1) for word in words])) for corners, scores in proposals]
    return [(caption.words(label.run), label.corners) for label in refine(caption, given, 0.2, closed_set)]


@pytest.mark.parametrize(
    "generic", ["a print", "the scene", "Japanese woodblock prints", "half-length portrait", "shows"]
)
def test_generic_phrases_are_dropped(generic):
    scores = dict.fromkeys(generic.replace("-", " - ").split(), 0.9)
    assert refined(f"{generic} with one cat", (LEFT, scores), (RIGHT, {"cat": 0.3})) == [("cat", RIGHT)]


def test_the_run_with_the_best_mean_is_kept():
    assert refined("red fan near a boat", (LEFT, {"red": 0.21, "fan": 0.7, "boat": 0.5})) == [("boat", LEFT)]


def test_duplicates_joined_by_as_become_one_phrase():
    proposals = (NEARLY_LEFT, {"samurai": 0.6}), (LEFT, {"actor": 0.4})
    assert refined("actor as samurai", *proposals) == [("actor as samurai", LEFT)]
    assert refined("actor and samurai", *proposals) == [("samurai", NEARLY_LEFT)]
    assert refined("actor as samurai", *proposals, closed_set=True) == [("samurai", NEARLY_LEFT)]


def test_articles_and_numbers_are_stripped():
    assert refined("the two women", (LEFT, {"the": 0.5, "two": 0.5, "women": 0.5})) == [("women", LEFT)]
    assert refined("two women", (LEFT, {"two": 0.5}), closed_set=True) == []


def test_a_word_piece_becomes_its_word():
    caption = Caption("a courtesan", [(0, 1), (2, 7), (7, 11)])
    (label,) = refine(caption, [Proposal(LEFT, np.array([0, 0, 0.5]))], 0.2)
    assert caption.words(label.run) == "courtesan"


@pytest.mark.parametrize("inner_wins", [True, False])
def test_of_nested_boxes_for_one_phrase_the_better_stays(inner_wins):
    inner = (0.1, 0.1, 0.52, 0.5)
    proposals = (LEFT, {"cat": 0.5}), (inner, {"cat": 0.6 if inner_wins else 0.4}), (RIGHT, {"cat": 0.3})
    assert refined("cat", *proposals) == [("cat", inner if inner_wins else LEFT), ("cat", RIGHT)]
    assert len(refined("cat , hat", (LEFT, {"cat": 0.5}), (inner, {"hat": 0.4}))) == 2
