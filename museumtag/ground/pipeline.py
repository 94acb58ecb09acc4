"""Going through the pictures: in batches, shared among the processes, and saved as it goes, so that a run resumes."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial

from museumtag import progress
from museumtag.files import fingerprint
from museumtag.ground.boxes import Box, Boxed, Described, Size
from museumtag.ground.engines.base import Engine, Request
from museumtag.ground.engines.presence import PresenceCheck
from museumtag.images.decode import Decoded, decode_all
from museumtag.models.backbone import Backbone
from museumtag.models.cache import content_keys, open_cache
from museumtag.models.embedding import batched
from museumtag.models.keys import code_key
from museumtag.models.machine import Machine, in_pieces

_GPU_BATCH = 16
_CODE = ("ground", "models/patches.py", "models/dinov2.py")


@dataclass(frozen=True)
class Case:
    """A picture that is ready for an engine."""

    described: Described
    request: Request
    size: Size


def box_pictures(
    described: Sequence[Described],
    engine: Engine,
    backbone: Backbone,
    work: Callable[[list[Case]], list[list[Box]]],
    label: str,
) -> list[Boxed]:
    """The boxes that `work` gives for each readable picture that has phrases. `label` also names the cache."""
    machine = backbone.machine
    described = [each for each in described if each.phrases]
    pictures = content_keys([each.picture for each in described])
    keys = [fingerprint(picture, each.text, each.visible, each.phrases) for picture, each in zip(pictures, described)]
    by_key = dict(zip(keys, described))

    def stored(cases: list[Case]) -> list[bytes]:
        return [json.dumps([case.size, list(map(astuple, own))]).encode() for case, own in zip(cases, work(cases))]

    with open_cache(f"boxes-{fingerprint(code_key(*_CODE), label, engine.facts, backbone.key)}") as cache:
        known = dict(cache.get(list(by_key)))
        missing = list(dict.fromkeys(machine.collect([key for key in by_key if key not in known])))
        if missing and known:
            progress.note(f"Resuming: {len(known):,} of {len(by_key):,} pictures were done in an earlier run.")
        if missing:
            # Every process must take part in embedding the phrases, even one that gets no pictures.
            check = presence_check([by_key[key] for key in missing], engine, backbone)
            mine, computed = missing[machine.share(len(missing))], []
            for place, entry in each_picture([by_key[key] for key in mine], check, engine.side, stored, label):
                computed.append((mine[place], entry))
                cache.put(computed[-1:])
            known |= dict(machine.collect(computed))
    entries = ((each, json.loads(known[key])) for each, key in zip(described, keys) if key in known)
    return [Boxed(each, tuple(size), tuple(Box(*box) for box in boxes)) for each, (size, boxes) in entries]


def batch_size(machine: Machine) -> int:
    """In pictures. A CPU gains nothing from more than one."""
    return _GPU_BATCH if machine.is_gpu else 1


def presence_check(described: Sequence[Described], engine: Engine, backbone: Backbone) -> PresenceCheck:
    return PresenceCheck(backbone, (phrase.query for each in described for phrase in each.phrases), engine.vocabulary)


def each_picture[T](
    described: Sequence[Described], check: PresenceCheck, side: int, work: Callable[[list[Case]], list[T]], label: str
) -> Iterator[tuple[int, T]]:
    """The place of each readable picture, and what `work` makes of it. `side` is the engine's."""

    def run(batch: list[tuple[int, Decoded]], pieces: int) -> list[T]:
        results = []
        for part in batched(batch, -(-len(batch) // pieces)):
            cases = []
            for (place, picture), views in zip(part, check.look([picture.image for _, picture in part])):
                each = described[place]
                likeness = check.likeness(views, [phrase.query for phrase in each.phrases])
                cases.append(Case(each, Request(picture.image, each.visible, each.phrases, likeness), picture.size))
            results += work(cases)
        return results

    backbone, pieces, done = check.backbone, 1, 0
    decoded = decode_all([each.picture for each in described], lambda picture: picture, max(side, 2 * backbone.side))
    readable = ((place, picture) for place, picture in enumerate(decoded) if picture is not None)
    with progress.stage(label, len(described)) as advance:
        for batch in batched(readable, batch_size(backbone.machine)):
            results, pieces = in_pieces(partial(run, batch), len(batch), pieces)
            yield from zip((place for place, _ in batch), results)
            advance(batch[-1][0] + 1 - done)
            done = batch[-1][0] + 1
        advance(len(described) - done)
