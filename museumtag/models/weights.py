"""Pretrained weights: which there are, where they are on disk, and fetching them once."""

import hashlib
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

lazy import open_clip
lazy from huggingface_hub import constants, scan_cache_dir, snapshot_download, try_to_load_from_cache
lazy from huggingface_hub.utils import disable_progress_bars

from museumtag import progress
from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint

# Safetensors only: pickled weights can run code.
_OPEN_CLIP_FILES = ("open_clip_config.json", "open_clip_model.safetensors")
_TRANSFORMERS_FILES = ("config.json", "model.safetensors")
_TOKENIZER_FILES = ("*.json", "*.txt", "*.model")
_LONGEST_WAIT = 24 * 3600  # seconds. Behind a slow mirror people set it to years, which overflows in the HTTP client.


@dataclass(frozen=True)
class Source:
    repository: str
    commit: str = "main"  # ours are pinned, so that an upload by their owner cannot change results
    purpose: str = ""
    files: tuple[str, ...] = _OPEN_CLIP_FILES


SOURCES = {
    "clip": Source(
        "timm/vit_base_patch32_clip_224.openai", "a6f597a30f7b82c51704746581f9a4e41421e878", "fill and audit on a CPU"
    ),
    "siglip2": Source(
        "timm/ViT-B-16-SigLIP2",
        "eee10eff6dd8cabae2d7f379d4e8cfcd352030aa",
        "ground, adapt and tag; fill and audit on a GPU",
    ),
    "laion2b": Source(
        "laion/CLIP-ViT-B-32-laion2B-s34B-b79K",
        "1a25a446712ba5ee05982a381eed697ef9b435cf",
        "the backbone of the MUZE paper",
    ),
    "detr": Source(
        "facebook/detr-resnet-50",
        "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
        "region proposals for ground",
        _TRANSFORMERS_FILES,
    ),
    "dinov2": Source(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        "look-alikes for adapt; the extent of objects for ground",
        _TRANSFORMERS_FILES,
    ),
    "bert-vocabulary": Source(
        "google-bert/bert-base-uncased",
        "86b5e0934494bd15c9632b12f734a8a67f723594",
        "ground with a .pth checkpoint",
        ("tokenizer.json",),
    ),
    "groundingdino": Source(
        "IDEA-Research/grounding-dino-tiny",
        "a2bb814dd30d776dcf7e30523b00659f4f141c71",
        "ground on a GPU",
        _TRANSFORMERS_FILES,
    ),
}


@dataclass(frozen=True)
class Weights:
    name: str
    folder: Path
    revision: str

    @property
    def settings_key(self) -> str:
        """Differs when the architecture or the preprocessing does."""
        return fingerprint(*(path.read_bytes() for path in sorted(self.folder.glob("*config.json"))))


def weights_folder() -> Path:
    """Where the user keeps checkpoints and copies of models."""
    return Path(os.environ.get("MUSEUMTAG_WEIGHTS") or "weights")


def source_of(name: str) -> Source:
    """A name of ours, an open_clip `ARCHITECTURE:TAG`, or a Hugging Face repository in open_clip's format."""
    if name in SOURCES:
        return SOURCES[name]
    repository = name.removeprefix("hf-hub:")
    if repository.count("/") == 1:
        return next((source for source in SOURCES.values() if source.repository == repository), Source(repository))
    architecture, _, tag = name.partition(":")
    tag = tag or next(iter(open_clip.list_pretrained_tags_by_model(architecture)), "")
    if hub_path := open_clip.get_pretrained_cfg(architecture, tag).get("hf_hub"):
        return source_of("/".join(hub_path.split("/")[:2]))
    raise MuseumtagError(
        f"There is no model called {name!r}. Use clip, siglip2, an open_clip name such as ViT-L-14:openai, or a folder."
    )


def on_disk(source: Source) -> Path | None:
    """The folder of a complete copy in the weights folder, or else of a download. Never uses the network."""
    copy = weights_folder() / _folder_name(source)
    return copy if all((copy / name).exists() for name in source.files) else _downloaded(source)


def _downloaded(source: Source) -> Path | None:
    # A download from before the pin still counts: the machine may be offline, and saved models may need it.
    for commit in (source.commit, "main"):
        found = [try_to_load_from_cache(source.repository, name, revision=commit) for name in source.files]
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parent
    return None


def locate(name: str) -> Weights:
    """The weights called `name`, or in the folder `name`, downloaded first if need be."""
    return present(name) or _weights_in(download(name), name)


def present(name: str) -> Weights | None:
    """The same, if they are on this machine."""
    if name not in SOURCES and Path(name).is_dir():
        return _weights_in(Path(name).resolve(), str(Path(name).resolve()))
    folder = on_disk(source_of(name))
    return _weights_in(folder, name) if folder else None


def _weights_in(folder: Path, name: str) -> Weights:
    # By content, so that a copy on an offline machine is known for the same model.
    return Weights(name, folder, fingerprint(*map(_sampled, sorted(folder.glob("*.safetensors")))))


def download(name: str) -> Path:
    source = source_of(name)
    disable_progress_bars()
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    cause = "the repository has no safetensors weights in the format needed"
    try:
        with progress.stage(f"Downloading {source.repository}, once"):
            # The weights come last, so that their presence means that the download is whole.
            for patterns in (_TOKENIZER_FILES, source.files):
                snapshot_download(source.repository, revision=source.commit, allow_patterns=list(patterns))
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        cause = str(error).strip().partition("\n")[0].rstrip(".")
    if folder := on_disk(source):
        return folder
    raise MuseumtagError(
        f"Could not download {source.repository} ({cause}). Check the name and the connection, or run "
        f"`museumtag weights download {name} --to weights` on a connected machine and copy that folder here."
    )


def copy_weights(name: str, parent: Path) -> Path:
    """Copy a model into a plain folder below `parent`, to be carried to an offline machine."""
    return Path(shutil.copytree(locate(name).folder, parent / _folder_name(source_of(name)), dirs_exist_ok=True))


def remove_weights(name: str) -> int:
    """Delete a download, and return the bytes freed."""
    source = source_of(name)
    if _downloaded(source) is None:
        raise MuseumtagError(
            f"{name} has not been downloaded to this machine. `museumtag weights list` shows what has."
        )
    cache = scan_cache_dir()
    repositories = [repository for repository in cache.repos if repository.repo_id == source.repository]
    deletion = cache.delete_revisions(*(each.commit_hash for found in repositories for each in found.revisions))
    deletion.execute()
    return deletion.expected_freed_size


def _folder_name(source: Source) -> str:
    return source.repository.partition("/")[2]


def _sampled(path: Path) -> str:
    """Samples through a weights file: enough to tell two trainings apart without reading gigabytes."""
    size = path.stat().st_size
    samples = []
    with path.open("rb") as file:
        for offset in range(0, size, max(size // 256, 4096)):
            file.seek(offset)
            samples.append(file.read(4096))
    return hashlib.sha256(b"".join(samples)).hexdigest()
