"""Opening models in the format of transformers, without its logging and progress bars."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError
lazy import transformers
lazy from transformers.utils import logging

from museumtag import progress
from museumtag.errors import MuseumtagError

# The library's Swin has a final norm that GroundingDINO neither saves nor uses.
UNUSED = "swin.layernorm."


def silence_transformers() -> None:
    logging.set_verbosity_error()
    logging.disable_progress_bar()


def load_network(class_name: str, folder: Path) -> Any:
    with progress.stage("Loading the model"):
        silence_transformers()
        try:
            network, report = getattr(transformers, class_name).from_pretrained(
                folder, use_safetensors=True, local_files_only=True, output_loading_info=True
            )
            # The library would fill the gaps with random numbers and carry on.
            if missing := sorted(name for name in report["missing_keys"] if UNUSED not in name):
                raise ValueError(f"{missing[0]} is missing")
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise MuseumtagError(
                f"{folder} is not a whole model of the kind needed ({str(error).splitlines()[0].rstrip('.')}). "
                "It needs config.json and model.safetensors; `museumtag weights remove` clears a damaged download."
            ) from error
        return network.float().eval().requires_grad_(False)
