"""GroundingDINO with CIGAr's context attention: prompts in, every stage's token scores and boxes out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from museumtag.ground.boxes import Size
from museumtag.ground.engines.pixels import imagenet_pixels

# Fixed by the architecture, which cuts a prompt into phrases at these ids of BERT's vocabulary.
START, END, STOP, QUESTION = 101, 102, 1012, 1029
_LONGEST_TO_SHORTEST = 1333 / 800


@dataclass(frozen=True)
class Prompt:
    ids: tuple[int, ...]
    spans: tuple[range, ...] = ()  # each phrase's tokens

    def phrase_tokens(self, length: int) -> Tensor:
        """[phrases, length]: 1 where the token belongs to the phrase."""
        return torch.tensor([[float(token in span) for token in range(length)] for span in self.spans])


@dataclass(frozen=True)
class Stage:
    logits: Tensor  # [pictures, queries, tokens]
    boxes: Tensor  # [pictures, queries, 4]: centre x and y, width and height, as fractions


class ContextAttention(nn.Module):
    """Phrase tokens look at the whole description. The values start at zero, so the layer starts as the identity."""

    def __init__(self, text_width: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(text_width, width)
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        nn.init.zeros_(self.value.weight)
        nn.init.zeros_(self.value.bias)

    def forward(self, phrases: Tensor, description: Tensor, is_token: Tensor) -> Tensor:
        context = self.project(description)
        seen = F.scaled_dot_product_attention(
            self.query(phrases), self.key(context), self.value(context), is_token[:, None]
        )
        return phrases + seen


class Detector(nn.Module):
    def __init__(self, network: Any, tokenizer: Any, side: int = 800) -> None:
        super().__init__()
        self.network, self.tokenizer, self.side = network.eval(), tokenizer, side
        self.context: ContextAttention | None = None
        self.room: int = network.config.max_text_len - 2  # tokens between the start and end marks
        tokenizer.no_truncation()
        tokenizer.no_padding()

    @property
    def bert(self) -> Any:
        return self.network.model.text_backbone

    def add_context(self) -> ContextAttention:
        projection = self.network.model.text_projection
        self.context = ContextAttention(projection.in_features, projection.out_features).to(self.network.device)
        return self.context

    def train(self, mode: bool = True) -> Detector:
        """CIGAr trains without dropout, so the network stays in evaluation mode."""
        self.training = mode
        return self

    def size_for(self, size: Size, side: int | None = None) -> Size:
        """The short side becomes `side`, unless that makes the long one too long."""
        side = side or self.side
        scale = min(side / min(size), self.side * _LONGEST_TO_SHORTEST / max(size))
        # A sliver of a picture must still have more cells than the network has queries.
        width, height = (max(int(length * scale + 1e-6), self.side // 8) for length in size)
        return width, height

    def pixels(self, image: Image.Image) -> Tensor:
        return imagenet_pixels(image, self.size_for(image.size))

    def tokens(self, text: str) -> Any:
        # A description that happens to hold "[SEP]" is still text.
        return self.tokenizer.encode(text.replace("[", "(").replace("]", ")"), add_special_tokens=False)

    def prompts(self, phrases: Sequence[str]) -> Iterator[Prompt]:
        """`first . second .`, over as many prompts as the phrases need."""
        ids: list[int] = []
        spans: list[range] = []
        for phrase in phrases:
            # The full stop of "St. John" would make two phrases of him.
            own = [token for token in self.tokens(phrase).ids if token not in (STOP, QUESTION)][: self.room - 1]
            own = own or [self.tokenizer.token_to_id("[UNK]")]
            if len(ids) + len(own) + 1 > self.room:
                yield Prompt((START, *ids, END), tuple(spans))
                ids, spans = [], []
            spans.append(range(len(ids) + 1, len(ids) + 1 + len(own)))
            ids += [*own, STOP]
        if spans:
            yield Prompt((START, *ids, END), tuple(spans))

    def padded(self, texts: Sequence[Sequence[int]]) -> Tensor:
        return pad_sequence([torch.tensor(ids) for ids in texts], batch_first=True).to(self.network.device)

    def forward(self, pixels: Tensor, prompts: Sequence[Prompt], descriptions: Sequence[str]) -> list[Stage]:
        """The encoder's proposals, then each decoder layer's. The last is the answer. Pictures are of one size."""
        ids = self.padded([prompt.ids for prompt in prompts])
        model, is_token = self.network.model, ids != 0
        # A hook, because wrapping the layer would rename its weights and transformers could not open them.
        hook = model.text_projection.register_forward_hook(lambda _, __, out: self._in_context(out, descriptions))
        with hook:
            out = model(pixel_values=pixels.to(ids.device), input_ids=ids, attention_mask=is_token.long())

        # The library's own copy of the chosen proposals is detached, and would teach the encoder nothing.
        chosen = out.enc_outputs_class.amax(-1).topk(self.network.config.num_queries).indices[..., None]
        logits = out.enc_outputs_class[..., : ids.shape[1]].take_along_dim(chosen, 1)
        stages = [Stage(logits.float(), out.enc_outputs_coord_logits.take_along_dim(chosen, 1).float().sigmoid())]
        references = [out.init_reference_points, *out.intermediate_reference_points.unbind(1)]
        for layer, hidden in enumerate(out.intermediate_hidden_states.unbind(1)):
            logits = self.network.class_embed[layer](hidden, out.encoder_last_hidden_state_text, is_token)
            boxes = self.network.bbox_embed[layer](hidden).float() + references[layer].float().logit(1e-5)
            stages.append(Stage(logits[..., : ids.shape[1]].float(), boxes.sigmoid()))
        return stages

    def _in_context(self, phrases: Tensor, descriptions: Sequence[str]) -> Tensor:
        if self.context is None:
            return phrases
        # A long description is read in several windows, and the phrases look at all of them.
        windows = [self.windows(description) for description in descriptions]
        ids = self.padded([window for own in windows for window in own])
        states = self.bert(input_ids=ids, attention_mask=ids != 0).last_hidden_state
        each = states[ids != 0].split([sum(map(len, own)) for own in windows])
        is_token = pad_sequence([own.new_ones(len(own), dtype=torch.bool) for own in each], batch_first=True)
        return self.context(phrases, pad_sequence(list(each), batch_first=True), is_token)

    def windows(self, text: str) -> list[list[int]]:
        ids = self.tokens(text).ids
        return [[START, *ids[start : start + self.room], END] for start in range(0, max(len(ids), 1), self.room)]
