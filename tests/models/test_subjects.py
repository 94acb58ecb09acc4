import numpy as np
import pytest
from PIL import Image

from museumtag.images.picture import Picture
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_pictures
from museumtag.models.machine import choose_machine
from museumtag.models.subjects import score_subjects


@pytest.mark.parametrize("folder", ["tiny_backbone", "tiny_siglip"])
def test_a_term_is_judged_by_itself_and_by_its_best_name(request, folder, tmp_path):
    backbone = Backbone(str(request.getfixturevalue(folder)), choose_machine("cpu"))
    Image.fromarray(np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8)).save(tmp_path / "a.png")
    (tmp_path / "b.png").write_text("no picture")
    pictures = [Picture(tmp_path / name, name) for name in ("a.png", "b.png")]

    scores = score_subjects(backbone, pictures, [["horse"], ["river"], ["lake"]])
    horse, river, lake = scores.log_odds[0]
    fewer = score_subjects(backbone, pictures, [["horse"], ["river", "lake"]]).log_odds[0]
    assert fewer[0] == pytest.approx(horse, abs=0.02)
    assert fewer[1] >= max(river, lake) - 0.02
    assert scores.readable.tolist() == [True, False]
    assert not scores.probabilities[1].any()
    assert scores.whole == pytest.approx(embed_pictures(backbone, pictures, "squash").vectors, abs=0.02)
