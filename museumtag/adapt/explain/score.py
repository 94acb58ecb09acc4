"""What is being explained: one tagger's score for one label on one picture."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag import progress
from museumtag.adapt.tagger import Tagger, join_views
from museumtag.models.embedding import batched


@dataclass(frozen=True)
class LabelScore:
    tagger: Tagger
    label: int
    pixels: np.ndarray  # as the tower takes them
    second: Tensor | None = None  # DINOv2's embedding of the picture, if the tagger reads that too

    def of(self, embeddings: Tensor) -> Tensor:
        """The label's logit above the other classes' mean, so that what raises every class counts for nothing."""
        embeddings = embeddings.float().cpu()
        if self.second is not None:  # it stays as it is, so the maps show the backbone's part in the score
            embeddings = join_views(embeddings, self.second.expand(len(embeddings), -1))
        logits = self.tagger.head(embeddings)
        if logits.shape[1] > 1:
            return logits[:, self.label] - logits.mean(1)
        ordinary = F.normalize(embeddings, dim=1) @ self.tagger.wording.everyday.mean(0)
        return logits[:, 0] - self.tagger.backbone.logit_scale * ordinary

    @torch.no_grad()
    def embed_parts(self, parts: np.ndarray, shown: np.ndarray, cover: Iterable[float], own: bool) -> Tensor:
        """Embed the picture once for each row of `shown`, with the `parts` that it leaves out painted in `cover`.

        `parts` numbers each pixel. With `own`, an adapted tagger's student does the embedding.
        """
        tagger, colour = self.tagger, np.array(list(cover)).round().astype(np.uint8)
        different, places = np.unique(shown, axis=0, return_inverse=True)
        embeddings = []
        with progress.stage("Hiding parts of the picture", len(different)) as advance:
            for rows in batched(different, 128 if tagger.backbone.machine.is_gpu else 16):
                pixels = torch.from_numpy(np.where(np.array(rows)[:, parts, None], self.pixels, colour))
                if own and tagger.learned:
                    embeddings.append(tagger.encode_both(pixels).chunk(2, 1)[1])
                else:
                    embeddings.append(tagger.backbone.tower(pixels))
                advance(len(rows))
        return torch.cat(embeddings).float().cpu()[torch.from_numpy(places)]
