"""The plain way to do each job: open_clip and scikit-learn as their READMEs show them, and nothing of museumtag's.

python -m benchmarks.baseline embed IMAGES
python -m benchmarks.baseline tag IMAGES CLASSES
python -m benchmarks.baseline fill FOLDER OUT.csv COLUMN...
"""

import sys
from pathlib import Path

import numpy as np
import open_clip
import torch
from huggingface_hub import snapshot_download
from PIL import Image

MODEL = "timm/vit_base_patch32_clip_224.openai"


@torch.no_grad()
def encode(paths, texts=()):
    name = f"local-dir:{snapshot_download(MODEL)}"
    model, _, preprocess = open_clip.create_model_and_transforms(name)
    model.eval()
    loader = torch.utils.data.DataLoader(paths, 32, collate_fn=lambda some: [preprocess(Image.open(p)) for p in some])
    pictures = torch.cat([model.encode_image(torch.stack(batch), normalize=True) for batch in loader])
    return pictures, model.encode_text(open_clip.get_tokenizer(name)(texts), normalize=True) if texts else None


def embed(images):
    encode(sorted(Path(images).iterdir()))


def tag(images, classes):
    names = Path(classes).read_text("utf-8").splitlines()
    pictures, texts = encode(sorted(Path(images).iterdir()), [f"a photo of a {name}" for name in names])
    print(*(names[best] for best in (pictures @ texts.T).argmax(1)), sep="\n")


def fill(folder, out, *columns):
    """A logistic regression for each column, written wherever a random fifth of the known cells shows 90%."""
    import pandas as pd
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import train_test_split
    from sklearn.preprocessing import normalize

    table = pd.read_excel(Path(folder, "catalog.xlsx"), dtype=str, keep_default_na=False, engine="openpyxl")
    files = table.pop(next(name for name in table if name.casefold() == "image"))
    pictures = encode([Path(folder, "images", name) for name in files])[0].numpy()
    pictures, found = normalize(pictures - pictures.mean(0)), []
    for column in columns:
        words = TfidfVectorizer(min_df=2).fit_transform(table.drop(columns=column).apply(" ".join, axis=1))
        inputs, values = hstack([words, pictures], "csr", "float32"), table[column].str.casefold().to_numpy()
        known, blank = np.flatnonzero(values != ""), np.flatnonzero(values == "")
        learned, held = train_test_split(known, test_size=0.2, random_state=0)
        model = LogisticRegression(C=30).fit(inputs[learned], values[learned])
        right = pd.Series(model.predict(inputs[held]) == values[held], model.predict_proba(inputs[held]).max(1))
        precision = right.sort_index(ascending=False).expanding().mean()
        least = precision.index[precision >= 0.9].min()
        model.fit(inputs[known], values[known])
        confidence = model.predict_proba(inputs[blank]).max(1)
        lines = {"row": blank + 2, "column": column, "value": model.predict(inputs[blank]), "confidence": confidence}
        found.append(pd.DataFrame(lines | {"status": np.where(confidence >= least, "filled", "suggested")}))
    pd.concat(found).to_csv(out, index=False)


if __name__ == "__main__":
    {"embed": embed, "tag": tag, "fill": fill}[sys.argv[1]](*sys.argv[2:])
