"""The Python names that the manual of 0.1.0 gave, used as it showed them."""

import shutil
from pathlib import Path

from examples.make_collection import make_collection
from museumtag.adapt.classes import read_classes
from museumtag.adapt.job import Settings, adapt
from museumtag.adapt.tagger import zero_shot_tagger
from museumtag.adapt.tagging import tag_pictures
from museumtag.catalog.collection import Reading, open_collection
from museumtag.fill.audit import audit_catalog
from museumtag.fill.evaluate import evaluate_catalog
from museumtag.fill.finetune import finetune_catalog
from museumtag.fill.job import Policy, fill_catalog
from museumtag.fill.stored import save_fill_model
from museumtag.fill.study import Choices
from museumtag.ground.choice import choose_engine
from museumtag.ground.descriptions import describe_picture
from museumtag.ground.job import ground
from museumtag.images.folder import find_pictures
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine
from museumtag.models.weights import SOURCES
from museumtag.progress import Listener, listening


def test_every_documented_call(tmp_path, tiny_backbone, tiny_weights, monkeypatch):
    make_collection(tmp_path, count=80, size=64)
    shutil.copytree(tiny_weights, tmp_path / "weights")
    for name in ("clip", "siglip2"):
        shutil.copytree(tiny_backbone, tmp_path / "weights" / SOURCES[name].repository.partition("/")[2])
    monkeypatch.chdir(tmp_path)

    collection = open_collection(Path("catalog.xlsx"), Reading(images=Path("images")))
    choices, blanks = Choices(columns=["Material"]), collection.catalog.column("Material").blanks()
    with listening(listener := Listener()):
        filling = fill_catalog(collection, choices, Policy(precision=0.95))
    assert [each.record for each in filling.suggestions] == blanks
    assert all(
        each.value and 0 <= each.confidence <= 1 and isinstance(each.reason, str) for each in filling.suggestions
    )
    assert listener.timings
    assert "Material" in audit_catalog(collection, choices).agreement
    assert [each.column for each in evaluate_catalog(collection, choices).columns] == ["Material"]
    save_fill_model(Path("model"), finetune_catalog(collection, choices))
    assert Path("model/model.json").exists()

    backbone, pictures = Backbone("siglip2", choose_machine()), find_pictures(Path("images"))
    tagger = zero_shot_tagger(backbone, read_classes(Path("classes.txt")))
    tags = tag_pictures(tagger, pictures)
    assert [tag.picture for tag in tags] == pictures
    assert all(tagger.labels[tag.best] and tag.status in ("tagged", "unsure") for tag in tags)
    assert len(adapt(tagger, pictures, Settings()).tags) == len(pictures)

    engine, _ = choose_engine(backbone.machine, None, None)
    grounding = ground([describe_picture(pictures[0], "two birds and a star")], engine, backbone)
    assert isinstance(grounding.pictures[0].found, list)
