"""LIME and SHAP: hide regions of the picture at random, and fit a line to what that does to the score."""

import numpy as np
from PIL import Image, ImageFilter
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, Ridge

from museumtag.adapt.explain.score import LabelScore

REGIONS = 30
_GRID = 56  # regions are found on a copy of this side
_COMPACTNESS = 2.5
_KERNEL_WIDTH = 0.25


def superpixels(pixels: np.ndarray, seed: int) -> np.ndarray:
    """A region's number for each pixel: k-means on colour and place, which is what SLIC approximates."""
    image = Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(len(pixels) / _GRID))

    def features(side: int) -> np.ndarray:
        colours = np.asarray(image.resize((side, side)), np.float32).reshape(-1, 3) / 255
        places = (np.indices((side, side), np.float32).reshape(2, -1).T + 0.5) / side
        return np.hstack([colours, _COMPACTNESS * places])

    regions = KMeans(REGIONS, n_init=1, random_state=seed).fit(features(_GRID))
    return regions.predict(features(len(pixels))).reshape(pixels.shape[:2])


def lime(target: LabelScore, regions: np.ndarray, samples: int, seed: int) -> np.ndarray:
    """Each region's weight in a ridge regression that favours the samples nearest the whole picture."""
    shown = np.random.default_rng(seed).random((samples, REGIONS)) < 0.5
    shown[0] = True
    distances = 1 - np.sqrt(shown.mean(1))  # cosine distances to the whole picture
    nearness = np.exp(-((distances / _KERNEL_WIDTH) ** 2) / 2)
    return Ridge().fit(shown, _scores(target, regions, shown), nearness).coef_


def shap(target: LabelScore, regions: np.ndarray, samples: int, seed: int) -> np.ndarray:
    """Each region's Shapley value, by KernelSHAP. They add up to the picture's score less a blank one's."""
    random, sizes = np.random.default_rng(seed), np.arange(1, REGIONS)
    kernel = 1 / (sizes * (REGIONS - sizes))
    drawn = random.choice(sizes, (samples // 2 - 1, 1), p=kernel / kernel.sum())
    half = random.random((len(drawn), REGIONS)).argsort(1) < drawn
    # Each sample comes with its opposite, which lowers the variance. The whole and the blank pin the line's ends.
    half = np.vstack([np.ones(REGIONS, bool), half])
    shown, weights = np.vstack([half, ~half]), np.tile([1e6, *[1] * len(drawn)], 2)
    return LinearRegression().fit(shown.astype(float), _scores(target, regions, shown), weights).coef_


def _scores(target: LabelScore, regions: np.ndarray, shown: np.ndarray) -> np.ndarray:
    # The colour of the picture's edges: a hidden region then looks like more of the backdrop.
    pixels = target.pixels
    cover = np.median(np.vstack([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    return target.of(target.embed_parts(regions, shown, cover, own=True)).detach().double().numpy()
