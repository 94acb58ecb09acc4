"""The private parts of torch and open_clip that speed leans on may change in a release that users get before we do."""

import pytest
import torch
import torch.nn.functional as F

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.models import int8
from museumtag.models.backbone import Backbone
from museumtag.models.machine import choose_machine
from museumtag.models.quick import quickest_backbone
from museumtag.models.tower import PictureTower

PIXELS = torch.randint(256, (2, 32, 32, 3), generator=torch.Generator().manual_seed(0)).byte()


@pytest.fixture
def exact(tiny_backbone, monkeypatch):
    """The embeddings in float32. The processor then claims 8-bit products, which are tried afresh."""
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True}, raising=False)
    int8.works.cache_clear()
    yield Backbone(str(tiny_backbone), choose_machine("cpu")).new_tower()(PIXELS)
    int8.works.cache_clear()


def refuse(*arguments):
    raise RuntimeError("onednn::qlinear_pointwise() expected at most 12 arguments")


def misread(levels, *arguments):
    return levels.float()


@pytest.mark.parametrize("kernel", [refuse, misread])
def test_changed_8_bit_kernels_give_way_to_floats(kernel, exact, tiny_backbone, monkeypatch):
    monkeypatch.setattr(torch.ops.onednn, "qlinear_pointwise", kernel, raising=False)
    with progress.listening(progress.Listener()):
        torch.testing.assert_close(Backbone(str(tiny_backbone), choose_machine("cpu")).tower(PIXELS), exact)
        (note,) = progress.listener.notes
    assert "a slower one is used" in note


@pytest.mark.parametrize("change", ["renamed", "altered"])
def test_a_changed_encoder_runs_whole(change, exact, tiny_backbone, monkeypatch):
    stem = PictureTower.stem
    stand_ins = {
        "renamed": lambda self, pixels: self.visual.no_longer_there,
        "altered": lambda self, pixels: stem(self, pixels).flip(2),
    }
    monkeypatch.setattr(PictureTower, "stem", stand_ins[change])
    tower = Backbone(str(tiny_backbone), choose_machine("cpu")).tower
    torch.testing.assert_close(tower(PIXELS), exact, atol=1e-4, rtol=0)
    with pytest.raises(MuseumtagError, match="upgrade museumtag"):
        tower.require_blocks()
    quick = quickest_backbone(str(tiny_backbone), choose_machine("cpu"))
    torch.testing.assert_close(quick.tower(PIXELS), F.pad(exact, (0, quick.width - 64)), atol=1e-4, rtol=0)
