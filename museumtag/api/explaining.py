"""`explain`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

lazy import pandas

from museumtag.api.result import PathLike, Result, as_frame, existing, running
from museumtag.api.tag_inputs import Classes, class_file, given_classes, given_pictures
from museumtag.errors import MuseumtagError
from museumtag.runs import Run
lazy from museumtag.adapt.choice import choose_tagger, for_one
lazy from museumtag.adapt.explain.job import explain_label
lazy from museumtag.adapt.explain.overlay import overlay
lazy from museumtag.api.opening import OpenCollection
lazy from museumtag.images.picture import Picture
lazy from museumtag.report.explain_page import write_explain_page

if TYPE_CHECKING:
    from museumtag.adapt.explain.job import Explanation
    from museumtag.adapt.tagger import Tagger

METHODS = ("gradcam", "lime", "shap", "mmshap")


@dataclass
class Explaining(Result):
    """A map for each method, in `explanation.heats`."""

    command = "explain"
    tagger: Tagger
    explanation: Explanation
    options: dict[str, Any]

    def to_frame(self) -> pandas.DataFrame:
        """MM-SHAP's figures, if it was among the methods."""
        lines = ((each.caption, each.logit, each.text_share) for each in self.explanation.contributions)
        return as_frame(("caption", "logit", "text_share"), lines)

    def write(self, run: Run) -> None:
        explanation, image = self.explanation, self.explanation.image
        image.save(run.output("maps/picture.jpg"), quality=88)
        for method, heat in explanation.heats.items():
            overlay(image, heat, smooth=method == "gradcam").save(run.output(f"maps/{method}.png"), compress_level=3)
        write_explain_page(run.output("report.html"), self.tagger, explanation)
        shares = [
            {"caption": each.caption, "logit": each.logit, "text_share": each.text_share, "words": each.words}
            for each in explanation.contributions
        ]
        inputs = filter(None, (self.options["image"], self.options["classes"]))
        options = {**self.options, "out": run.folder}
        run.finish(options, inputs, model=self.tagger.describe(), label=explanation.label, mmshap=shares)


def explain(
    opened: OpenCollection,
    label: str | None = None,
    *,
    image: str | None = None,
    model: PathLike | None = None,
    classes: Classes | None = None,
    templates: Sequence[str] = (),
    methods: Sequence[str] = METHODS[:1],
    foils: Sequence[str] = (),
    samples: int | None = None,
    backbone: str | None = None,
    device: str | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    overwrite: bool = False,
) -> Explaining:
    """Map what in a picture speaks for `label`, or for the one that `model` or `classes` choose.

        museumtag.open(images="print.jpg").explain("bridge").save("why")

    Where several pictures are open, `image` names one as `tags.csv` does.
    """
    label, methods, model = (label or "").strip(), METHODS if "all" in methods else methods, existing(model)
    if unknown := set(methods) - set(METHODS):
        raise MuseumtagError(f"There is no method {min(unknown)!r}. Choose from {', '.join(METHODS)} and all.")
    if not (label or model or classes):
        raise MuseumtagError("Say what to explain with --label, or let --model or --classes choose the label.")
    if foils and ("mmshap" not in methods or not all(map(str.strip, foils))):
        raise MuseumtagError("--foil takes a wrong label, and needs --method mmshap.")
    with running("explain", out, overwrite, opened.notes) as job:
        picture, terms = _one_picture(opened, image), given_classes(classes if classes or model else [label])

        tagger = for_one(choose_tagger(terms, model, templates, backbone, device))
        explanation = explain_label(tagger, picture, label, methods, foils, samples, seed)
        options = {"image": Path(picture.path), "label": label, "model": model, "classes": class_file(classes)}
        options |= {"template": templates, "method": methods, "foil": foils, "samples": samples}
        options |= {"backbone": backbone, "device": device, "seed": seed}
        return job.finish(Explaining(tagger, explanation, options))


def _one_picture(opened: OpenCollection, name: str | None) -> Picture:
    pictures = [picture for picture in given_pictures(opened) if name in (None, picture.name)]
    if len(pictures) == 1:
        return pictures[0]
    raise MuseumtagError(f"No picture is called {name!r}." if name else "Name one of the pictures with `image`.")
