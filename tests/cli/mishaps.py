"""Running a command in a process of its own, to which something may happen. Any use of the network fails it."""

import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Children are forked from a server that has paid for the slow imports.
PROCESSES = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
PROCESSES.set_forkserver_preload(
    [
        "open_clip",
        "accelerate",
        "sklearn.linear_model",
        "sklearn.manifold",
        "transformers.models.detr.modeling_detr",
        "transformers.models.grounding_dino.modeling_grounding_dino",
    ]
)


@dataclass(frozen=True)
class Outcome:
    code: int
    said: str
    moments: int


def attempt(folder, arguments, environment, stop_at=None, stop_with=signal.SIGINT, largest_file=None):
    """A moment is the start of a stage, a step in one, or the renaming of a file. The signal comes at `stop_at`."""
    moments, (ours, theirs) = PROCESSES.Value("i", 0, lock=False), PROCESSES.Pipe(duplex=False)
    settings = folder, list(map(str, arguments)), environment, theirs, moments, stop_at, stop_with, largest_file
    child = PROCESSES.Process(target=_run, args=settings)
    child.start()
    theirs.close()
    with open(ours.fileno(), encoding="utf-8", closefd=False) as pipe:
        said = pipe.read()
    child.join()
    return Outcome(child.exitcode, said, moments.value)


def _run(folder, arguments, environment, pipe, moments, stop_at, stop_with, largest_file):
    os.chdir(folder)
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(pipe.fileno(), stream)
    signal.signal(signal.SIGINT, signal.default_int_handler)

    from museumtag import progress
    from museumtag.cli import main
    from museumtag.fill.parsenet import training as parsenet
    from museumtag.models import training, weights

    def moment():
        moments.value += 1
        if moments.value == stop_at:
            signal.raise_signal(stop_with)

    def watch(event, details):
        if event in ("socket.connect", "socket.getaddrinfo"):
            os._exit(99)
        if event == "os.rename" and Path(details[1]).suffix not in (".jpg", ".pyc"):
            moment()

    @contextmanager
    def stage(label, total=None, real=progress.stage):
        moment()
        with real(label, total) as advance:
            yield lambda steps: (advance(steps), moment())

    progress.stage, weights._downloaded = stage, lambda source: None
    parsenet.MOST_EPOCHS = 3
    sys.addaudithook(watch)
    if stop_at or largest_file:
        training.SECONDS_BETWEEN_CHECKPOINTS = 0.2
    if largest_file:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    main(arguments)
