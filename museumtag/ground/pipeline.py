"""Going through the pictures: shared among the processes, and saved as it goes, so that a run resumes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import astuple

from museumtag import progress
from museumtag.files import fingerprint
from museumtag.ground.boxes import Box, Boxed, Described, Size
from museumtag.ground.engines.base import Engine, Request
from museumtag.ground.engines.presence import PresenceCheck
from museumtag.images.decode import decode_all
from museumtag.models.backbone import Backbone
from museumtag.models.cache import content_keys, open_cache

_METHOD = 2  # raise this when a change to the engines alters their boxes
Answer = Callable[[Described, Request, Size], list[Box]]


def box_pictures(
    described: Sequence[Described], engine: Engine, backbone: Backbone, answer: Answer, label: str
) -> list[Boxed]:
    """The boxes that `answer` gives for each readable picture that has phrases. `label` also names the cache."""
    machine = backbone.machine
    described = [each for each in described if each.phrases]
    pictures = content_keys([each.picture for each in described])
    keys = [fingerprint(picture, each.text, each.visible, each.phrases) for picture, each in zip(pictures, described)]
    by_key = dict(zip(keys, described))
    with open_cache(f"boxes-{fingerprint(_METHOD, label, engine.facts, backbone.key)}") as cache:
        known = dict(cache.get(list(by_key)))
        missing = list(dict.fromkeys(machine.collect([key for key in by_key if key not in known])))
        if missing and known:
            progress.note(f"Resuming: {len(known):,} of {len(by_key):,} pictures were done in an earlier run.")
        if missing:
            check = PresenceCheck(backbone, (phrase.query for key in missing for phrase in by_key[key].phrases))
            mine, computed = missing[machine.share(len(missing))], []
            side = max(engine.side, 2 * backbone.side)
            decoded = decode_all([by_key[key].picture for key in mine], lambda picture: picture, side)
            with progress.stage(label, len(mine)) as advance:
                for key, picture in zip(mine, decoded):
                    if picture is not None:
                        each = by_key[key]
                        queries = [phrase.query for phrase in each.phrases]
                        people, likeness = check.are_people(queries), check.likeness(picture.image, queries)
                        boxes = answer(
                            each, Request(picture.image, each.visible, each.phrases, people, likeness), picture.size
                        )
                        computed.append((key, json.dumps([picture.size, [astuple(box) for box in boxes]]).encode()))
                        cache.put(computed[-1:])
                    advance(1)
            known |= dict(machine.collect(computed))
    stored = ((each, json.loads(known[key])) for each, key in zip(described, keys) if key in known)
    return [Boxed(each, tuple(size), tuple(Box(*box) for box in boxes)) for each, (size, boxes) in stored]
