"""The user's classes, and what the text tower makes of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from museumtag.catalog.vocabulary import Term, read_vocabulary
from museumtag.errors import MuseumtagError
from museumtag.models.backbone import Backbone
from museumtag.models.embedding import embed_texts
from museumtag.terms.thesaurus import load_thesaurus

TEMPLATES = (
    "a photo of a {}.",
    "a drawing of a {}.",
    "a painting of a {}.",
    "a sketch of a {}.",
    "an artwork showing a {}.",
    "a picture of the {}.",
    "{}",
)
MOST_CLASSES = 20_000  # above the whole of Nomenclature
EVERYDAY_WORDS = tuple(files(__package__).joinpath("everyday_words.txt").read_text("utf-8").splitlines())
_SLOT = re.compile(r"\{[^{}]*\}")
_ARTICLE_BEFORE_SLOT = re.compile(r"\b([Aa]) (?=\{)")


@dataclass(frozen=True)
class TextEmbeddings:
    """Text embeddings, all of unit length."""

    classes: Tensor  # one row a class: all its sentences together
    # Each name and description, and each everyday word, in one and the same template, so that their scores compare.
    names: Tensor
    owners: Tensor  # the class of each row of `names`
    everyday: Tensor


def read_classes(path: Path) -> list[Term]:
    """A term list in any form that `read_vocabulary` takes, or the classes side by side on a single line."""
    classes = read_vocabulary(path)
    if len(classes) == 1 and not (classes[0].uri or classes[0].description):
        names = (part.strip() for name in (classes[0].label, *classes[0].synonyms) for part in re.split("[,;|]", name))
        classes = [Term(name) for name in dict.fromkeys(names) if name] or classes
    if len(classes) > MOST_CLASSES:
        raise MuseumtagError(
            f"{path} lists {len(classes):,} classes, and the limit is {MOST_CLASSES:,}. Keep those that may occur."
        )
    return classes


def check_templates(templates: Sequence[str]) -> tuple[str, ...]:
    """The user's templates, or ours if there are none."""
    for template in templates:
        if not _SLOT.search(template):
            raise MuseumtagError(
                f'The template {template!r} has no {{}} for the class. Write it like "a woodcut of a {{}}".'
            )
    return tuple(templates) or TEMPLATES


def with_synonyms(classes: Sequence[Term]) -> list[Term]:
    """Each class with the further English words that the built-in terms have for it."""
    thesaurus, worded = load_thesaurus(), []
    for term in classes:
        concept = thesaurus.lookup(term.label, language="en")
        words = (*term.synonyms, *(concept.words.get("en", ()) if concept else ()))
        worded.append(replace(term, synonyms=tuple(word for word in dict.fromkeys(words) if word != term.label)))
    return worded


def sentence(template: str, name: str) -> str:
    name = " ".join(name.replace("_", " ").split())
    if name[:1].lower() in "aeiou":
        template = _ARTICLE_BEFORE_SLOT.sub(r"\1n ", template)
    return _SLOT.sub(lambda slot: name, template)


def class_sentences(backbone: Backbone, classes: Sequence[Term], templates: Sequence[str]) -> tuple[Tensor, Tensor]:
    """Every template with every name, then the descriptions: their unit embeddings, and the class of each."""
    return _embed_groups(backbone, [_named(term, templates) + _described(term) for term in classes])


def embed_classes(backbone: Backbone, classes: Sequence[Term], templates: Sequence[str]) -> TextEmbeddings:
    sentences, owners = class_sentences(backbone, classes, templates)
    # A description weighs as much as all the names together: it may be all that explains a local term.
    groups = [group for term in classes for group in (_named(term, templates), _described(term))]
    weights = torch.tensor([1 / len(group) for group in groups for _ in group])
    summed = torch.zeros(len(classes), backbone.width).index_add_(0, owners, sentences * weights[:, None])
    names, name_owners = class_sentences(backbone, classes, templates[:1])
    everyday, _ = _embed_groups(backbone, [[sentence(templates[0], word) for word in EVERYDAY_WORDS]])
    return TextEmbeddings(F.normalize(summed, dim=1), names, name_owners, everyday)


def _named(term: Term, templates: Sequence[str]) -> list[str]:
    return [sentence(template, name) for name in (term.label, *term.synonyms) for template in templates]


def _described(term: Term) -> list[str]:
    return [f"{term.label}: {line.strip()}" for line in term.description.splitlines() if line.strip()]


def _embed_groups(backbone: Backbone, groups: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
    vectors = torch.from_numpy(embed_texts(backbone, [text for group in groups for text in group]))
    return F.normalize(vectors, dim=1), torch.tensor([place for place, group in enumerate(groups) for _ in group])
