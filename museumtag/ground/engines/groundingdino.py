"""The `groundingdino` engine, from the hub, a folder, an original checkpoint or a fine-tuned model."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from PIL import Image
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor
from torchvision.ops import box_convert

from museumtag.errors import MuseumtagError
from museumtag.files import fingerprint, sha256
from museumtag.ground.boxes import MOST_BOXES
from museumtag.ground.engines.base import Answer, Candidate, Request, by_shape, has_area, on_another_thing
from museumtag.ground.engines.detector import END, START, STOP, Detector, Prompt
from museumtag.ground.engines.original import read_checkpoint
from museumtag.ground.engines.pretrained import load_network
from museumtag.models.machine import Machine
from museumtag.models.saved import load_model, save_model
from museumtag.models.weights import SOURCES, locate, on_disk, weights_folder

_DETECTOR = "detector"
_USUAL_SIDE = 800
# Not measured. A box at the threshold of the authors' demo is taken to be right half the time, and sure from 0.52.
_EVEN_SCORE, _CONFIDENCE_SLOPE = 0.35, 2.0


class GroundingDino:
    name = "groundingdino"
    vocabulary: tuple[str, ...] = ()

    def __init__(self, machine: Machine, source: Path | None = None) -> None:
        """`source` is a `.pth` file, a transformers folder or a fine-tuned model; without it, the hub's model."""
        self.machine = machine
        self.classes: tuple[str, ...] = ()
        self.side = _USUAL_SIDE
        self._load: Callable[[], Detector]
        if source and source.is_file():
            revision = sha256(source)[:32]
            self._load = lambda: Detector(read_checkpoint(source), _tokenizer(_vocabulary_for(source)))
        elif source and not (source / "config.json").exists():
            saved = load_model(source, "ground")
            folder = saved.folder / _DETECTOR
            if saved.settings["detector"] != _checksums(folder):
                raise MuseumtagError(f"The model in {saved.folder} is damaged or incomplete. Copy it again.")
            revision, self.side, self.classes = saved.revision, saved.settings["side"], tuple(saved.settings["classes"])
            self._load = lambda: _from_folder(folder, self.side, saved.tensors)
        else:
            weights = locate(str(source.resolve()) if source else "groundingdino")
            revision, self.side = weights.revision, _side_of(weights.folder)
            self._load = lambda: _from_folder(weights.folder, self.side, {})
        name = str(source.resolve()) if source else SOURCES["groundingdino"].repository
        self.facts = {"weights": name, "weights_revision": revision}

    @cached_property
    def detector(self) -> Detector:
        return self._load().to(self.machine.device)

    def propose(self, requests: Sequence[Request]) -> list[Answer]:
        queries = [[phrase.query for phrase in request.phrases] for request in requests]
        found = self.find([each.image for each in requests], queries, [each.description for each in requests])
        return [
            [
                [each._replace(confidence=each.confidence * presence) for each in candidates]
                for candidates, presence in zip(answer, request.likeness.presence().tolist())
            ]
            for answer, request in zip(found, requests)
        ]

    def find(
        self, images: Sequence[Image.Image], queries: Sequence[Sequence[str]], descriptions: Sequence[str]
    ) -> list[Answer]:
        """Each picture's boxes. A box's score for a phrase is the mean of its scores for the phrase's tokens."""
        asked = [(place, prompt) for place, own in enumerate(queries) for prompt in self.detector.prompts(own)]
        replies = self.ask([(images[place], prompt, descriptions[place]) for place, prompt in asked])
        answers: list[Answer] = [[] for _ in images]
        for (place, prompt), (corners, chances) in zip(asked, replies):
            scores = F.normalize(prompt.phrase_tokens(len(prompt.ids)), p=1) @ chances.T
            answers[place] += [list(_best_boxes(corners, own)) for own in scores]
        return answers

    def ask(self, asked: Sequence[tuple[Image.Image, Prompt, str]]) -> list[tuple[Tensor, Tensor]]:
        """For each picture, prompt and description: every query's corners, and its score for every token."""
        detector = self.detector
        pixels = [detector.pixels(image) for image, _, _ in asked]

        def together(places: list[int]) -> list[tuple[Tensor, Tensor]]:
            _, prompts, descriptions = zip(*(asked[place] for place in places))
            with torch.no_grad(), self.machine.autocast():
                answer = detector(torch.cat([pixels[place] for place in places]), prompts, descriptions)[-1]
            corners, chances = box_convert(answer.boxes, "cxcywh", "xyxy").clamp(0, 1), answer.logits.sigmoid()
            return [(box, own[:, : len(each.ids)]) for box, own, each in zip(corners.cpu(), chances.cpu(), prompts)]

        return by_shape(pixels, together)


def _best_boxes(corners: Tensor, scores: Tensor) -> Iterator[Candidate]:
    """In order, without those that repeat a better one, lie inside it or hold it."""
    confidences = (_CONFIDENCE_SLOPE * (scores.logit() - torch.tensor(_EVEN_SCORE).logit())).sigmoid()
    is_open = has_area(corners)
    for _ in range(MOST_BOXES):
        if not is_open.any():
            return
        best = int(scores.masked_fill(~is_open, -1).argmax())
        left, top, right, bottom = corners[best].tolist()
        yield Candidate((left, top, right, bottom), float(scores[best]), float(confidences[best]))
        is_open &= on_another_thing(corners, corners[best])


def weights_on_disk() -> Path | None:
    """A GroundingDINO that the user has put in the weights folder, or has downloaded."""
    folder = weights_folder()
    checkpoints = [path for path in sorted(folder.glob("*.pth")) if "grounding" in path.name.lower()]
    return next(iter(checkpoints), None) or on_disk(SOURCES["groundingdino"])


def save_detector(folder: Path, detector: Detector, classes: Sequence[str], facts: dict[str, Any], card: str) -> None:
    """The network stays in the format of transformers, which goes on reading it when its layers are renamed."""
    try:
        detector.network.save_pretrained(folder / _DETECTOR)
    except SafetensorError as error:
        raise MuseumtagError(f"The model cannot be saved ({error}). Free some space and run it again.") from error
    (folder / _DETECTOR / "tokenizer.json").write_text(detector.tokenizer.to_str(), "utf-8")
    settings = {"side": detector.side, "classes": list(classes), "detector": _checksums(folder / _DETECTOR), **facts}
    save_model(folder, "ground", settings, detector.context.state_dict() if detector.context else {}, card)


def _checksums(folder: Path) -> str:
    paths = [folder / name for name in ("config.json", "model.safetensors", "tokenizer.json")]
    return fingerprint(*(sha256(path) for path in paths if path.exists()))


def _from_folder(folder: Path, side: int, context: dict[str, Tensor]) -> Detector:
    detector = Detector(load_network("GroundingDinoForObjectDetection", folder), _tokenizer(folder), side)
    if context:
        detector.add_context().load_state_dict(context)
    return detector


def _vocabulary_for(checkpoint: Path) -> Path:
    """An original checkpoint has no vocabulary of its own."""
    return checkpoint.parent if (checkpoint.parent / "tokenizer.json").exists() else locate("bert-vocabulary").folder


def _tokenizer(folder: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # the library raises nothing more exact
        raise MuseumtagError(f"{folder} has no readable tokenizer.json. Copy it from the model's source.") from error
    if [tokenizer.token_to_id(mark) for mark in ("[CLS]", "[SEP]", ".")] != [START, END, STOP]:
        raise MuseumtagError(
            f"{folder / 'tokenizer.json'} is not uncased BERT's vocabulary, which GroundingDINO needs."
        )
    return tokenizer


def _side_of(folder: Path) -> int:
    try:
        return int(json.loads((folder / "preprocessor_config.json").read_bytes())["size"]["shortest_edge"])
    except FileNotFoundError, ValueError, KeyError, TypeError:
        return _USUAL_SIDE
