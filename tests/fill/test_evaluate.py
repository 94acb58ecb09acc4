import json

import numpy as np
import pytest

from museumtag.fill.evaluate.metrics import measure


def test_metrics_by_hand():
    scores = np.array([[6, 5, 4, 3, 2, 1], [7, 4, 5, 2, 1.5, 0.5]])
    truth = np.array([[1, 0, 1, 0, 0, 0], [0, 0, 0, 0, 1, 0]], bool)
    metrics = measure(scores, truth)
    assert (metrics.first, metrics.first_five) == (0.5, 1)
    assert metrics.mean_average_accuracy == pytest.approx(((1 + 2 / 3) / 2 + 1 / 5) / 2)
    assert metrics.mean_average_precision == pytest.approx((0.5 + 0.5 + 0.5) / 6)


def test_evaluation_beside_the_baselines_and_the_papers_systems(museum, run):
    result = run(museum, "evaluate fill", "--column", "Material", "--column", "Date", "--compare", "--epochs", 3)
    material, date = json.loads((museum.folder / "out/run.json").read_text("utf-8"))["quality"]
    assert 30 < material["hidden"] < 70
    assert material["metrics"]["museumtag"]["first"] > 0.9 > 0.6 > material["metrics"]["most common value"]["first"]
    assert material["filled"] > 0.7
    assert material["precision"] >= 0.9
    assert date["median_years"] == 100
    systems = ["CLIP", "CLIP-FC", "CLIP-FA", "CLIP-CTX", "MUZE-C", "MUZE-CFC", "MUZE-CFA", "museumtag"]
    assert list(material["comparison"]) == systems
    assert material["comparison"]["MUZE-C"]["first"] > 0.5
    assert "MUZE-CFA" in result.stderr
    assert (museum.folder / "out/report.html").read_text("utf-8").count("<svg") == 2
