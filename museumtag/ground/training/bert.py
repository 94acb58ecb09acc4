"""Teaching the detector's BERT a collection's words by hiding the things that captions name, and testing the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from museumtag.ground.engines.detector import END, START, Detector
from museumtag.ground.phrases.finder import parse_description
from museumtag.models.embedding import batched
from museumtag.models.machine import Machine
from museumtag.models.training import Batch, Schedule, train

OTHER, ENTITY, RELATION = range(3)
_HIDE_ENTITIES, _HIDE_AT_RANDOM = 0.9, 0.15
_MOST_PROBED = 1000  # captions
_MOST_ALIGNED = 4000  # phrases


@dataclass(frozen=True)
class Tagged:
    """One window of a caption, with the start and end marks."""

    ids: list[int]
    tags: list[int]
    entities: list[list[int]]  # each one's tokens


@dataclass(frozen=True)
class Probe:
    """How well one linear layer over BERT finds the entity and relation tokens, in percentages."""

    precision: float
    recall: float
    f1: float
    entity_accuracy: float


def tag_captions(detector: Detector, captions: Sequence[str]) -> list[Tagged]:
    tagged = []
    for caption in dict.fromkeys(captions):
        parsed, encoding = parse_description(caption), detector.tokens(caption)
        spans = [span for phrase in parsed.phrases for span in phrase.spans]
        for start in range(0, len(encoding.ids), detector.room):
            window = slice(start, start + detector.room)
            offsets = encoding.offsets[window]
            entities = [tokens for span in spans if (tokens := _within(span, offsets))]
            tags = [OTHER] * (len(offsets) + 2)
            for tag, groups in ((RELATION, [_within(span, offsets) for span in parsed.relations]), (ENTITY, entities)):
                for token in (token for tokens in groups for token in tokens):
                    tags[token] = tag
            if entities:
                tagged.append(Tagged([START, *encoding.ids[window], END], tags, entities))
    return tagged


def _within(span: tuple[int, int], offsets: list[tuple[int, int]]) -> list[int]:
    return [token for token, (start, end) in enumerate(offsets, 1) if span[0] <= start and end <= span[1]]


def hidden_tokens(captions: Sequence[Tagged], luck: Tensor) -> Tensor:
    """Nine captions in ten lose all their entities; the tenth loses tokens at random, as in BERT's own training."""
    hidden = torch.zeros(len(captions), max(len(caption.ids) for caption in captions), dtype=torch.bool)
    for row, caption, draws in zip(hidden, captions, luck):
        words = slice(1, len(caption.ids) - 1)
        if draws[0] < _HIDE_ENTITIES:
            row[words] = torch.tensor(caption.tags[words]) == ENTITY
        else:
            row[words] = draws[words] <= draws[words].min().clamp(min=_HIDE_AT_RANDOM)
    return hidden


def adapt_bert(
    detector: Detector, captions: Sequence[Tagged], phrases: Sequence[str], machine: Machine, seed: int, work: Path
) -> None:
    """Masked-language training in place. `phrases` are those that the detector must go on understanding."""
    bert, projection = detector.bert, detector.network.model.text_projection
    phrases = list(dict.fromkeys(phrases))[:_MOST_ALIGNED]
    before = _phrase_states(detector, phrases)
    torch.manual_seed(seed)
    width, words = bert.config.hidden_size, bert.get_input_embeddings()
    head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width))
    mask = detector.tokenizer.token_to_id("[MASK]")

    def loss(batch: Batch) -> Tensor:
        mine = [captions[index] for index in batch.examples.tolist()]
        ids = detector.padded([caption.ids for caption in mine])
        hidden = hidden_tokens(mine, batch.random(detector.room + 2)).to(ids.device)
        states = bert.eval()(input_ids=ids.masked_fill(hidden, mask), attention_mask=ids != 0).last_hidden_state
        losses = F.cross_entropy(F.linear(head(states[hidden]), words.weight), ids[hidden], reduction="none")
        return (losses / hidden.sum(1, keepdim=True).expand_as(hidden)[hidden]).sum() / len(mine)

    # GroundingDINO ships without the layer that predicts words. A new one learns first, or its noise would reach BERT.
    both = nn.ModuleList([head, bert])
    for label, epochs, rate in (("Preparing to adapt BERT", 1, 1e-3), ("Adapting BERT to the descriptions", 3, 2e-5)):
        schedule = Schedule(epochs, 32, rate, clip_norm=1.0, seed=seed)
        train(both, loss, len(captions), schedule, machine, label, checkpoint=work.with_suffix(f".bert{epochs}"))
        bert.requires_grad_(True)
    bert.requires_grad_(False)

    # The least change to the projection under which the detector still gets what it used to get for these phrases.
    after = _phrase_states(detector, phrases)
    drift = (before - after) @ projection.weight.detach().cpu().double().T
    gram = after.T @ after
    change = torch.linalg.solve(gram + 1e-3 * gram.diagonal().mean() * torch.eye(width), after.T @ drift)
    projection.weight.data += change.T.to(projection.weight)


def _phrase_states(detector: Detector, phrases: Sequence[str]) -> Tensor:
    """As the network reads them: each phrase alone with its full stop, and each mark alone."""
    alone = [next(detector.prompts([phrase])).ids[1:-1] for phrase in phrases]
    return torch.cat(_states(detector, [(START,), (END,), *alone])).double()


@torch.no_grad()
def _states(detector: Detector, texts: Sequence[Sequence[int]]) -> list[Tensor]:
    states = []
    for some in batched(texts, 32):
        ids = detector.padded(some)
        rows = detector.bert.eval()(input_ids=ids, attention_mask=ids != 0).last_hidden_state.cpu()
        states += [row[: len(text)] for row, text in zip(rows, some)]
    return states


def probe(detector: Detector, learn: Sequence[Tagged], test: Sequence[Tagged], machine: Machine, seed: int) -> Probe:
    """Neither set of captions may have been used in the adaptation."""
    learn, test = learn[:_MOST_PROBED], test[:_MOST_PROBED]
    states = torch.cat(_states(detector, [caption.ids for caption in learn])).to(machine.device)
    tags = torch.tensor([tag for caption in learn for tag in caption.tags], device=machine.device)
    torch.manual_seed(seed)
    layer = nn.Linear(states.shape[1], 3)

    def loss(batch: Batch) -> Tensor:
        return F.cross_entropy(layer(states[batch.examples]), tags[batch.examples])

    train(layer, loss, len(tags), Schedule(20, 128, 1e-2, seed=seed), machine, "Probing BERT")
    layer.cpu()
    guesses = [layer(each).argmax(1) for each in _states(detector, [caption.ids for caption in test])]
    whole = [bool((own[tokens] == ENTITY).all()) for own, caption in zip(guesses, test) for tokens in caption.entities]
    guessed, true = torch.cat(guesses), torch.tensor([tag for caption in test for tag in caption.tags])
    right = int(((guessed == true) & (true != OTHER)).sum())
    claimed, wanted = int((guessed != OTHER).sum()), int((true != OTHER).sum())
    shares = right / max(claimed, 1), right / wanted, 2 * right / (claimed + wanted), sum(whole) / len(whole)
    return Probe(*(round(100 * share, 1) for share in shares))
