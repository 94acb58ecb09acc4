import csv
import json
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F

from museumtag.adapt.listing import read_tags
from museumtag.adapt.subjects.keywords import Keyword, built_in_keywords, mentioned_keywords, own_keywords
from museumtag.adapt.subjects.learning import learn_from_pictures, learn_from_review
from museumtag.adapt.subjects.tagger import SubjectEvidence, SubjectTagger, decide_subjects
from museumtag.adapt.tagging import DOUBTFUL, NO_CLASS
from museumtag.catalog.changes import read_changes
from museumtag.catalog.collection import Reading, open_collection
from museumtag.catalog.read import read_catalog
from museumtag.catalog.vocabulary import Denied, Term
from museumtag.images.picture import Picture
from museumtag.terms.thesaurus import load_thesaurus

KEYWORDS = (
    Keyword(Term("animal"), ()),
    Keyword(Term("horse"), ("horse",), broader=("animal",)),
    Keyword(Term("tree"), ("tree",)),
)
TAGGER = SubjectTagger(None, KEYWORDS)


def numbered(count):
    return [Picture(Path(f"{number}.jpg"), f"{number}.jpg") for number in range(count)]


def catalogue(path, few, header, *rows):
    names = sorted(each.name for each in few.iterdir())
    with path.open("w", newline="", encoding="utf-8") as file:
        lines = [(f"A{number}", name, *row) for number, (name, row) in enumerate(zip(names, rows))]
        csv.writer(file).writerows([("Number", "Image", *header), *lines])
    return open_collection(path, Reading(images=few))


def decide(probabilities, reviewed=None):
    evidence = SubjectEvidence(torch.tensor([probabilities]).logit(), torch.ones(1, 4), torch.tensor([True]))
    (tag,) = decide_subjects(TAGGER, numbered(1), evidence, 0.4, {"0.jpg": reviewed or {}})
    return tag.reason or [(TAGGER.labels[place], sure) for place, sure in tag.choices[: len(tag.given)]]


def test_each_keyword_has_its_own_confidence_and_brings_its_broader_ones():
    assert decide([0, 0.6, 0.9]) == [("tree", 0.9), ("horse", 0.6), ("animal", 0.6)]
    assert decide([0, 0.3, 0.1]) == DOUBTFUL
    assert decide([0, 0.1, 0.1]) == NO_CLASS


def test_a_persons_word_stands():
    assert decide([0, 0.9, 0.1], {"horse": False, "tree": True}) == [("tree", 1)]
    assert decide([0, 0.9, 0.1], {"animal": False}) == [("horse", 0.9)]


def two_kinds(horse_odds):
    """Pictures of two looks. Only the first, in the even rows, has horses."""
    draw, truth = torch.Generator().manual_seed(0), torch.arange(200) % 2 == 0
    whole = F.normalize(torch.eye(16)[truth.long()] + 0.1 * torch.randn(200, 16, generator=draw), dim=1)
    log_odds = torch.zeros(200, 3)
    log_odds[:, 1] = horse_odds(truth.float()) + 1.5 * torch.randn(200, generator=draw)
    evidence = SubjectEvidence(log_odds, whole, torch.ones(200, dtype=torch.bool))

    def right(tagger):
        return float(((tagger.log_odds(evidence, slice(None))[:, 1] > 0) == truth)[100:].float().mean())

    return evidence, truth, right


def test_look_alikes_improve_pictures_that_were_not_learned_from():
    evidence, _, right = two_kinds(lambda truth: 3 * truth - 1.5)
    assert right(learn_from_pictures(TAGGER, evidence, torch.arange(100))) > right(TAGGER) + 0.08


def test_a_review_moves_the_keyword_that_it_is_about_and_no_other():
    evidence, truth, right = two_kinds(lambda truth: 2 * truth + 1)
    reviewed = {f"{row}.jpg": {"horse": bool(truth[row]), "a term of her own": True} for row in range(30)}
    learned = learn_from_review(TAGGER, numbered(200), evidence, reviewed)
    assert right(learned) > right(TAGGER) + 0.2
    assert not learned.log_odds(evidence, slice(None))[:, 2].any()


def test_titles_name_keywords_and_their_kinds_but_notes_and_makers_do_not(few, tmp_path):
    rows = [("A cottage by the lake", ""), ("Two netsukes, without a house", "horse"), ("Portrait by John Hill", "")]
    collection = catalogue(tmp_path / "list.csv", few, ("Title", "Internal notes"), *rows)
    terms = ["house", "river or lake", "netsuke", "horse", "hill"]
    keywords = own_keywords([Term(term) for term in terms], load_thesaurus())
    mentioned = mentioned_keywords(collection, keywords, load_thesaurus())
    found = [{terms[place] for place in mentioned[views[0]]} for views in collection.pictures]
    assert found == [{"house", "river or lake"}, {"netsuke"}, set()]


def test_a_keyword_in_another_language_is_matched_in_english_too():
    assert own_keywords([Term("Pferd")], load_thesaurus())[0].names == ("Pferd", "horse")
    assert own_keywords([Term("horse"), Term("dog"), Term("pain")], load_thesaurus())[2].names == ("pain",)


def test_built_in_subjects_follow_the_column_and_the_denied_terms(few, tmp_path):
    rows = [("Horses; Trees",), ("Dogs; Horses",), ("Trees",), ("",)]
    collection = catalogue(tmp_path / "list.csv", few, ("Tags",), *rows)
    keywords = built_in_keywords(load_thesaurus(), Denied(frozenset({("beggars",)})), collection, "Tags")
    by_label = {keyword.term.label: keyword for keyword in keywords}
    assert by_label["Swans"].broader == ("Birds", "Animals")
    assert "Beggars" not in by_label


def test_keywords_are_added_to_those_that_a_row_has(tagging, few, tmp_path):
    catalogue(tmp_path / "list.csv", few, ("Subject",), ("Jug|loan",), ("",), ("loan|gift",))
    (tmp_path / "classes.txt").write_text("jug\nbowl")
    options = "--multi", "--threshold", 0, "--catalog", tmp_path / "list.csv", "--column", "Subject"
    tagging("tag", tmp_path / "run", *options, classes=tmp_path / "classes.txt")
    copy = read_catalog(tmp_path / "run/list.tagged.csv")
    first, second, third = copy.column("Subject").cells
    assert (first, set(second.split("|"))) == ("Jug|loan|bowl", {"jug", "bowl"})
    assert third.startswith("loan|gift|")
    assert [change.old for change, _ in read_changes(copy.path)] == ["Jug|loan", "", "loan|gift"]


def test_without_classes_the_built_in_subjects_are_used(tagging, few, tmp_path):
    tags, record = tagging("tag", tmp_path / "run", "--threshold", 0, images=min(few.iterdir()), classes=None)
    assert (record["options"]["multi"], record["broader"]["swan"]) == (True, ["bird", "animal"])
    (line,) = tags.values()
    confidences = dict(json.loads(line["confidences"]))
    assert line["tags"].split("; ") == list(confidences)
    assert all(
        confidences[broader] >= confidences[term] for term in confidences for broader in record["broader"].get(term, ())
    )


def test_an_adapted_model_gives_a_lone_picture_the_same_keywords(tagging, few, tmp_path):
    _, record = tagging("adapt", tmp_path / "run", "--multi", "--threshold", 0)
    assert record["model"]["kind"] == "adapted"
    line = read_tags(tmp_path / "run/tags.csv")[5]
    tagging("tag", tmp_path / "lone", "--model", tmp_path / "run", "--threshold", 0, images=few / line.image)
    (lone,) = read_tags(tmp_path / "lone/tags.csv")
    assert dict(lone.tags) == pytest.approx(dict(line.tags), abs=0.002)


def test_what_was_rejected_in_the_copy_is_learned_from_and_not_given_again(tagging, few, tmp_path):
    catalogue(tmp_path / "list.csv", few, (), (), ())
    (tmp_path / "classes.txt").write_text("jug")
    options = "--multi", "--threshold", 0, "--catalog", tmp_path / "list.csv"
    tagging("tag", tmp_path / "run", *options, classes=tmp_path / "classes.txt")
    listing = tmp_path / "run/list.tagged.changes.csv"
    with listing.open(newline="", encoding="utf-8-sig") as file:
        header, *lines = csv.reader(file)
    for line, decision in zip(lines, ("reject", "accept")):
        line[header.index("decision")] = decision
    with listing.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([header, *lines])

    for command, out, more in [("adapt", "other", ("--reviewed", tmp_path / "run")), ("tag", "run", ("--overwrite",))]:
        tags, record = tagging(command, tmp_path / out, *options, *more, classes=tmp_path / "classes.txt")
        assert record["model"]["kind"] == "reviewed"
        assert [line["tags"] for line in tags.values()][:2] == ["", "jug"]
        changes = read_changes(tmp_path / out / "list.tagged.csv")
        assert [(change.id, change.state) for change, _ in changes] == [("A1", "accepted")]
