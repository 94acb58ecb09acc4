import os
import re
import shutil
import subprocess
import sys

from museumtag.models.weights import SOURCES


def test_weights_are_listed_copied_used_offline_and_removed(tiny_backbone, tmp_path):
    """In a process of its own, as the hub's client reads its settings once, at import."""
    repository = tmp_path / "hub/models--timm--vit_base_patch32_clip_224.openai"
    shutil.copytree(tiny_backbone, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}

    def weights(*arguments, code=0):
        command = [sys.executable, "-m", "museumtag", "weights", *arguments]
        result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert result.returncode == code, result.stderr
        return result.stderr

    def clip():
        return next(line for line in weights("list").splitlines() if line.split()[:1] == ["clip"])

    assert "MB" in clip()
    weights("download", "clip", "--to", "carried")
    weights("remove", "clip")
    assert "not downloaded" in clip()
    assert "connected machine" in weights("download", "clip", code=1)
    (tmp_path / "carried").rename(tmp_path / "weights")
    assert "MB" in clip()


def test_our_models_are_fetched_at_a_fixed_commit(cli, tmp_path, monkeypatch):
    asked = set()
    monkeypatch.setattr(
        "museumtag.models.weights.snapshot_download", lambda name, revision, **_: asked.add((name, revision))
    )
    monkeypatch.setattr("museumtag.models.weights.try_to_load_from_cache", lambda *names, revision: None)
    monkeypatch.setenv("MUSEUMTAG_WEIGHTS", str(tmp_path))
    for name in SOURCES:
        cli("weights", "download", name, code=1)
    assert len(asked) == len(SOURCES)
    assert all(re.fullmatch("[0-9a-f]{40}", revision) for _, revision in asked)
