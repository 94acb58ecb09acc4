"""The ranking, on heat maps and proposals that are drawn here, and learning from reviewed boxes."""

import json

import pytest
import torch
import torch.nn.functional as F
from torchvision.ops import box_iou

import museumtag
from museumtag.api.applying import page_routes, reviewed_run
from museumtag.files import read_listing
from museumtag.ground.coco import read_boxes
from museumtag.ground.engines.features import find_choices
from museumtag.ground.engines.presence import GRID, Likeness
from museumtag.ground.engines.proposals import Scene, cover
from museumtag.ground.engines.ranking import choose_boxes
from museumtag.ground.engines.weights import Weights
from museumtag.ground.phrases.finder import parse_description
from museumtag.review.server import create_app

LEFT, RIGHT, WHOLE = (0, 0.25, 0.25, 0.5), (0.5, 0.5, 0.75, 0.75), (0, 0, 1, 1)
CUP, HANDLE, LABEL = (0.25, 0.25, 0.75, 0.75), (0.61, 0.39, 0.75, 0.61), (0.82, 0.75, 1, 1)


def best_boxes(text, things, heats, whole=0.03, aid=None):
    """`things` are boxes, each of its own texture. `heats` has, for each phrase, its likeness to each thing."""
    owners = torch.zeros(GRID**2, dtype=torch.long)
    for number, inside in enumerate(cover(torch.tensor(things)), 1):
        owners[inside > 0.5] = number
    textures, count = F.one_hot(owners).float(), len(heats)
    cells = textures[:, 1:] @ torch.tensor(heats).T
    objects = torch.tensor([*things, WHOLE])
    scene = Scene(objects, torch.full((len(objects), 1), 0.5), torch.zeros(len(objects)), textures, 0 * cells[:, 0])
    likeness = Likeness(
        whole=torch.tensor([whole] + [0.03] * (count - 1)),
        tiles=torch.full((9, count), 0.06),
        cells=cells,
        are_people=torch.zeros(count, dtype=torch.bool),
        meanings=torch.zeros(count, 1),
        directions=torch.zeros(count, 1),
        person=torch.zeros(1),
        aids=0.2 * (owners == aid)[:, None] if aid else torch.zeros(GRID**2, 1),
        embeddings=torch.ones(GRID**2, 1),
    )
    phrases = parse_description(text).phrases
    votes = choose_boxes(phrases, list(find_choices(scene, likeness, phrases, {})), Weights())
    return [[vote.candidate(Weights()) for vote in own] for own in votes]


def sits_on(candidate, box):
    return box_iou(torch.tensor([candidate.corners]), torch.tensor([box])).item() > 0.6


def test_each_of_two_warm_patches_gets_a_box():
    [candidates] = best_boxes("two stars", [LEFT, RIGHT], [[0.1, 0.1]])
    left, right = sorted(candidates)
    assert sits_on(left, LEFT) and sits_on(right, RIGHT)


def test_a_phrase_gives_way_to_one_that_has_only_one_place():
    [[alone]] = best_boxes("a star", [LEFT, RIGHT], [[0.1, 0.095]])
    [star], [moon] = best_boxes("a star and a moon", [LEFT, RIGHT], [[0.1, 0.095], [0.1, 0]])
    assert sits_on(alone, LEFT) and sits_on(star, RIGHT) and sits_on(moon, LEFT)


def test_a_choice_between_two_places_lowers_the_confidence():
    [[clear]], [[torn]] = (best_boxes("a star", [LEFT, RIGHT], [[0.1, other]]) for other in (0, 0.099))
    assert clear.confidence > torn.confidence + 0.1


def test_a_part_lies_within_its_object_and_is_smaller():
    heats = [[0.1, 0.1, 0], [0.09, 0.1, 0.12]]
    [cup], [handle] = best_boxes("a cup with a handle", [CUP, HANDLE, LABEL], heats, whole=0.1)
    assert sits_on(cup, CUP) and sits_on(handle, HANDLE)


def test_a_photographers_label_is_not_boxed():
    [[plain]], [[wary]] = (best_boxes("a star", [LEFT, LABEL], [[0.05, 0.1]], aid=aid) for aid in (None, 2))
    assert sits_on(plain, LABEL) and sits_on(wary, LEFT)


@pytest.fixture
def run(cli, squares, tiny_siglip, tmp_path, offline, all_present):
    def run(*command, rows="first", out, code=0):
        source = squares / f"{rows}.csv", "--images", squares / "images", "--backbone", tiny_siglip
        return cli(*command, *source, "--out", tmp_path / out, code=code).stderr

    return run


def test_regions_learns_from_boxes_and_does_better_on_other_pictures(run, squares, tmp_path, tiny_backbone):
    assert "held out" in run("finetune", "ground", "--boxes", squares / "first.json", out="taught")
    quality = json.loads((tmp_path / "taught" / "run.json").read_bytes())["quality"]
    assert quality["before"]["hit"] <= 50 and quality["after"]["hit"] >= 90
    run("ground", "--model", tmp_path / "taught", rows="last", out="after")
    opened = museumtag.open(squares / "last.csv", images=squares / "images")
    assert opened.evaluate_ground(tmp_path / "after", squares / "last.json").exact.map50 >= 85
    with pytest.raises(museumtag.errors.MuseumtagError, match="other weights"):
        opened.ground(model=tmp_path / "taught", backbone=str(tiny_backbone))
    with pytest.raises(museumtag.errors.MuseumtagError, match="not a model for the groundingdino engine"):
        opened.ground(model=tmp_path / "taught", engine="groundingdino")


def test_a_reviewed_run_teaches_only_what_a_person_decided(run, squares, tmp_path):
    run("ground", "--min-confidence", 0, out="boxed")
    teach = "finetune", "ground", "--boxes", tmp_path / "boxed"
    assert "holds no accepted boxes" in run(*teach, out="taught", code=1)
    client = create_app(page_routes(reviewed_run(tmp_path / "boxed")), "key").test_client()
    items = " ".join(map(str, client.get("/key/selection").json["items"][:7]))
    *mended, rejected = client.get("/key/tiles", query_string={"items": items}).json["tiles"]
    choices = [{"state": "edited", "value": "star", "box": [0.25, 0.25, 0.5, 0.5]}] * 6 + [{"state": "rejected"}]
    tiles = zip(choices, [*mended, rejected])
    client.post("/key/decide", json=[each | {"item": tile["item"], "shown": tile["standing"]} for each, tile in tiles])
    run(*teach, out="taught")
    taught = [box for _, _, boxes in read_boxes(tmp_path / "taught" / "labels.coco.json") for box in boxes]
    assert [(box.phrase, box.x, box.width) for box in taught] == [("star", 16, 32)] * 6
    assert len(list(read_listing(tmp_path / "taught" / "split.csv"))) == 7
    assert json.loads((tmp_path / "taught" / "run.json").read_bytes())["quality"]["phrases"] == 7
