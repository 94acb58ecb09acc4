"""The report of an `explain` run: each method's map, and how to read it."""

from pathlib import Path

from museumtag.adapt.explain.job import Explanation
from museumtag.adapt.tagger import Tagger
from museumtag.report.page import write_page

_METHODS = {
    "gradcam": ("Grad-CAM", "Where the model's last layer finds what raises the label's score."),
    "lime": ("LIME", "What each region adds to the score, judged by hiding about half of them at a time."),
    "shap": ("SHAP", "Each region's fair share of the score, over all numbers of hidden regions."),
    "mmshap": ("MM-SHAP", "Each square's share of the match between the picture and the label's caption."),
}


def write_explain_page(path: Path, tagger: Tagger, explanation: Explanation) -> None:
    tag, model = explanation.tag, tagger.describe()
    write_page(
        path,
        "explain.html",
        f"Why “{explanation.label}”?",
        name=tag.picture.name,
        choices=[(tagger.labels[place], confidence) for place, confidence in tag.choices],
        methods={method: _METHODS[method] for method in explanation.heats},
        contributions=explanation.contributions,
        facts={"Model": f"{model['label']}, on {model['device']}"},
    )
