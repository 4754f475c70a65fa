"""`skewstream export`: the stream that a job's learner would be taught, as a file."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from skewstream.errors import InputError, blaming, choices_hint
from skewstream.store.atomic import replacing
from skewstream.streams.export import WRITERS
from skewstream.streams.stream import Stream
from skewstream.sweep import settings
from skewstream.sweep.components import Recipe, forget_streams, open_stream
from skewstream.sweep.jobs import Job
from skewstream.sweep.plan import child_seeds, noise_of


def export_stream(path: Path, jobs: list[Job]) -> Stream:
    if len(jobs) > 1:
        raise InputError(f"export writes one stream, but these overrides make {len(jobs)}")
    job, chosen = jobs[0], settings.settle_stream(jobs[0])
    if str(path.resolve()) in settings.paths_of(chosen.settings):
        raise InputError(f"{path} is the file being read; export to another name")
    forget_streams()
    stream = open_stream(
        Recipe.of(settings.located(job, chosen), child_seeds(job.config["seed"]).stream)
    )
    writers, ending = WRITERS[stream.info.kind], path.suffix.lower()
    if ending not in writers:
        raise InputError(
            f"this stream cannot be written as {ending!r}. {choices_hint('', writers)}"
        )
    with blaming(f"cannot write {path}", OSError), replacing(path) as file:
        writers[ending](file, stream.info, _taught_blocks(stream, job))
    return stream


def _taught_blocks(stream: Stream, job: Job) -> Iterator[tuple[Any, Any]]:
    noise, windows = noise_of(job, stream.info), stream.cuts(job.config["window_size"])
    for span in pairwise(stream.cuts(stream.info.block_size).tolist()):
        noisy, classes = noise.examples(stream, windows, *span), np.array(stream.info.classes)
        labels = classes[noise.labels(stream, windows, *span)] if len(classes) else None
        yield stream.examples(slice(*span)) if noisy is None else noisy, labels
