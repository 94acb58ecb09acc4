"""Where a picture's bytes are."""

import zipfile
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO


@dataclass(frozen=True)
class Picture:
    """A picture file, or the part `member` of the workbook at `path`."""

    path: Path
    name: str  # as listings show it: the path below the picture folder, with forward slashes
    member: str | None = None

    def open(self) -> BinaryIO:
        if self.member is None:
            return self.path.open("rb")
        with zipfile.ZipFile(self.path) as workbook:
            return BytesIO(workbook.read(self.member))
