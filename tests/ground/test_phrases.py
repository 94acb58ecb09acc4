import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from museumtag.ground.phrases.finder import parse_description, query_for


def texts(description):
    return [phrase.text for phrase in parse_description(description).phrases]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("two women and a boat", ["women", "boat"]),
        (
            "A woman rides a horse past three tall pines while children watch.",
            ["woman", "horse", "tall pines", "children"],
        ),
        ("Japanese woodblock print showing a courtesan with a fan", ["courtesan", "fan"]),
        ("St. John the Baptist holding a cross, without a halo.", ["St. John the Baptist", "cross"]),
        ("A seated woman holding flowers", ["seated woman", "flowers"]),
        ("A river scene with a windmill in the background", ["river", "windmill"]),
        ("Harbour with Fishing Boats by A. N. Other (1850-1900)", ["Harbour", "Fishing Boats"]),
        ("A king bearing a gift of a crown", ["king", "gift", "crown"]),
        ("Jug, signed 'Lion and Sons', with a dolphin handle", ["Jug", "dolphin handle"]),
        ("Made in 1850, depicting a lion", ["lion"]),
        ("A stained glass window", ["stained glass window"]),
        ("An oak and two oranges, in oak", ["oak", "oranges"]),
        ("A crest surrounded by Daisies, by Ann Other", ["crest", "Daisies"]),
        ("Figure of St Peter. Etching by C. W. Other. RD No. 397438.", ["St Peter"]),
        ("Tube lined tile, after one in the Louvre", ["Tube lined tile"]),
        ("Settle, carved with dragons (tails removed). (Walker & Co., Leeds)", ["Settle", "dragons"]),
        ("TWO DOGS AND A CAT", ["DOGS", "CAT"]),
        ("Silver spoon; leaves and tulips around the base", ["Silver spoon", "leaves", "tulips"]),
        ("A herd of bison stand by a lake. The water moves past the viewer.", ["bison", "lake", "water"]),
        ("A moose stands ankle-deep and faces the viewer.", ["moose"]),
        ("A teapot stand with a twisted strap handle", ["teapot stand", "twisted strap handle"]),
        ("Photogravure with mica. A heron lies in the grass.", ["heron", "grass"]),
        ("Windmill by Edward Every Other", ["Windmill"]),
        (
            "Old Fighter\nA large bull moose. The moose walks to a snowy mountain range.",
            ["large bull moose", "snowy mountain"],
        ),
        ("Madonna\nA gold halo in the forground", ["Madonna", "gold halo"]),
        ('Study for "The Lion Hunt". Two hounds.', ["hounds"]),
        ('"The Lion"', ["Lion"]),
        ("A watering can, a bank note and a dragonfly", ["watering can", "bank note", "dragonfly"]),
        ("The Holy Family with a gold chain, by a line of trees", ["Holy Family", "gold chain", "trees"]),
        ("Portrait of Ann Otherby\nA chair and books", ["Ann Otherby", "chair", "books"]),
        ("Une vache et la mer", ["vache", "mer"]),
        ("Une femme et deux enfants. Huile sur toile. Don du peintre.", ["femme", "enfants"]),
        ("Zwei Frauen und ein Boot", ["Frauen", "Boot"]),
        ("Лодка, женщина", ["Лодка", "женщина"]),
    ],
)
def test_finds_what_is_shown(description, expected):
    assert texts(description) == expected


@pytest.mark.parametrize(
    "aside",
    [
        "Oil on canvas, 54 x 38 cm.",
        "Gift of a private collector.",
        "Purchased with the help of the Friends, 1922.",
        "Good condition, small chip to the rim.",
        "Signed and dated lower left.",
        "Inscribed 'to my dear horse'.",
        "H. 12 in. (30.5 cm)",
        "The owner was a soldier and kept a dog.",
        "A full-length portrait.",
        "Japanese woodblock triptych",
        "Cat. no. 12, plate IV.",
        "Not yet published.",
        "One of 53 sketches in a sketchbook (W2004.020.001).",
        "Inscription at rear: Bronze Works NY",
    ],
)
def test_asides_give_no_phrase_and_reach_no_model(aside):
    parsed = parse_description(f"A boat. {aside}")
    assert [phrase.text for phrase in parsed.phrases] == ["boat"]
    assert parsed.visible == "A boat."


@pytest.mark.parametrize(
    ("description", "query", "count"),
    [
        ("two women", "woman", 2),
        ("Three brown and yellow tiles", "yellow tile", 3),
        ("3 foxes", "fox", 3),
        ("a pair of doves", "dove", 2),
        ("Two Seated Figures", "seated figure", 2),
        ("a herd of bison", "bison", None),
        ("daisies", "daisy", None),
        ("three sheep", "sheep", 3),
        ("a glass", "glass", 1),
        ("Venus", "venus", 1),
        ("A bird. Decorated with two birds.", "bird", 2),
        ("1850 boats", "boat", None),
    ],
)
def test_counts_and_singulars(description, query, count):
    assert [(each.query, each.count) for each in parse_description(description).phrases] == [(query, count)]


def test_a_class_is_asked_for_in_the_singular():
    assert [query_for(name) for name in ("The Knives", "cross", "Horses", "a")] == ["knife", "cross", "horse", "a"]


def test_the_end_of_a_long_description_is_read():
    assert texts("A tree stands by a wall. " * 500 + "A heron.")[-1] == "heron"


WORDS = [
    "a",
    "two",
    "of",
    "the",
    "by",
    "St.",
    "Mary",
    "boats",
    "(",
    ")",
    "12",
    ",",
    ".",
    "'s",
    "gift",
    "l'eau",
    "\n",
    "²",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join))
def test_phrases_are_the_descriptions_own_words(description):
    for phrase in parse_description(description).phrases:
        assert phrase.text.strip() and description[slice(*phrase.spans[0])] == phrase.text
