"""The files of an `explain` run: a picture for each method, and a page that says how to read them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance

from museumtag.adapt.explain.job import Explanation
from museumtag.adapt.tagger import Tagger
from museumtag.report.page import write_page
from museumtag.report.tag_run import describe
from museumtag.runs import Run

_FOR, _AGAINST = (230, 60, 10), (20, 100, 220)
_METHODS = {
    "gradcam": ("Grad-CAM", "Where the model's last layer finds what raises the label's score."),
    "lime": ("LIME", "What each region adds to the score, judged by hiding about half of them at a time."),
    "shap": ("SHAP", "Each region's fair share of the score, over all numbers of hidden regions."),
    "mmshap": ("MM-SHAP", "Each square's share of the match between the picture and the label's caption."),
}


def write_explain_run(run: Run, tagger: Tagger, explanation: Explanation, options: Mapping[str, Any]) -> list[Path]:
    """Write and publish every file, and return the maps' paths."""
    image, tag, model = explanation.image, explanation.tag, describe(tagger)
    image.save(run.output("maps/picture.jpg"), quality=88)
    for method, heat in explanation.heats.items():
        overlay(image, heat, smooth=method == "gradcam").save(run.output(f"maps/{method}.png"), compress_level=3)
    write_page(
        run.output("report.html"),
        "explain.html",
        f"Why “{explanation.label}”?",
        name=tag.picture.name,
        choices=[(tagger.labels[place], confidence) for place, confidence in tag.choices],
        methods={method: _METHODS[method] for method in explanation.heats},
        contributions=explanation.contributions,
        facts={"Model": f"{model['label']}, on {model['device']}"},
    )
    shares = [
        {"caption": each.caption, "logit": each.logit, "text_share": each.text_share, "words": each.words}
        for each in explanation.contributions
    ]
    inputs = filter(None, (options["image"], options["classes"]))
    run.finish(options, inputs, model=model, label=explanation.label, mmshap=shares)
    return [run.folder / "maps" / f"{method}.png" for method in explanation.heats]


def overlay(image: Image.Image, heat: np.ndarray, smooth: bool) -> Image.Image:
    """Red for the label and blue against it, on a grey copy so that no colour of the picture passes for heat."""
    resample = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST
    scaled = (heat / max(float(np.abs(heat).max()), 1e-12)).astype(np.float32)
    strength = np.asarray(Image.fromarray(scaled).resize(image.size, resample))[..., None]
    grey = np.asarray(ImageEnhance.Color(image).enhance(0), np.float32)
    opacity = 0.7 * np.abs(strength)
    return Image.fromarray((grey * (1 - opacity) + np.where(strength > 0, _FOR, _AGAINST) * opacity).astype(np.uint8))
