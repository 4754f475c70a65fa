"""Times skewstream beside its peers. Usage: python benchmarks DATA_DIR [SUITE ...]"""

import argparse
import importlib
import os
from pathlib import Path

SUITES = (
    "mining",
    "searching",
    "single_rows",
    "chunked",
    "learners",
    "reading",
    "commands",
    "scaling",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; default all")
    arguments = parser.parse_args()
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    for suite in arguments.suites or SUITES:
        importlib.import_module(suite).main(arguments.data.resolve())
