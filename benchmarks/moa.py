"""MOA's warm test-then-train loop. It needs Java, and the jar in the capymoa wheel."""

import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

from skewstream import Stream
from skewstream.streams.export import write_arff


def moa_run(stream: Stream, learner: str) -> tuple[float, float]:
    """The best CPU seconds of three passes over data in memory, and the accuracy."""
    jar = Path(find_spec("capymoa").origin).parent / "jar/moa.jar"
    with tempfile.NamedTemporaryFile(suffix=".arff") as file:
        write_arff(file, stream.info, stream.chunks())
        file.flush()
        line = ["java", "-cp", jar, Path(__file__).with_name("MoaLoop.java"), file.name, learner]
        seconds, accuracy = subprocess.check_output(
            line, text=True, stderr=subprocess.DEVNULL
        ).split()[-2:]
    return float(seconds), float(accuracy)
