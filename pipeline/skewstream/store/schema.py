"""The columns of the result tables. Changing their meaning needs a new FORMAT and a migration."""

import pyarrow as pa

from skewstream.evaluation.metrics import METRICS

FORMAT = 1
FORMAT_KEY = b"skewstream.format"

TEXT, WHOLE, REAL, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()

# Every table starts with these, so that none needs a join to be grouped.
IDENTITY = {
    "run_id": TEXT,
    "learner": TEXT,
    "stream": TEXT,
    "learner_id": TEXT,
    "stream_id": TEXT,
    "noise": REAL,
    "chunk_size": WHOLE,
    "ensemble_size": WHOLE,
    "seed": WHOLE,
    "stale": FLAG,
}

RUNS = IDENTITY | {
    "status": TEXT,
    "error": TEXT,
    "noise_kind": TEXT,
    "window_size": WHOLE,
    "warmup": WHOLE,
    "label_delay": TEXT,  # a number of examples, or `chunk`
    "examples": WHOLE,
    "windows": WHOLE,
    "one_class_windows": WHOLE,
    **dict.fromkeys(METRICS, REAL),
    **{f"pooled_{name}": REAL for name in METRICS},
    "learner_seconds": REAL,
    "false_alarms": WHOLE,
    "false_alarm_rate": REAL,
    "missed_drifts": WHOLE,
    "drift_delay": REAL,
    "classes": pa.list_(TEXT),
    "positive": TEXT,
    "drift_starts": pa.list_(WHOLE),
    "drift_ends": pa.list_(WHOLE),
    "notes": TEXT,
    "traceback": TEXT,
    "config": TEXT,
    "versions": TEXT,
    "command": TEXT,
    "finished": pa.timestamp("us", "UTC"),
    "slot": TEXT,  # equal for runs of one config, whatever their code and data
    "code_key": TEXT,
    "code_digest": TEXT,
    "data_key": TEXT,
    "data_digest": TEXT,
}

# The tables with many rows for each run.
DETAILS = {
    "windows": {
        "window": WHOLE,
        "start": WHOLE,
        "examples": WHOLE,
        "in_warmup": FLAG,
        "positives": WHOLE,
        "negatives": WHOLE,
        "class_counts": pa.list_(WHOLE),
        **dict.fromkeys(METRICS, REAL),
        "learner_seconds": REAL,
    },
    "events": {"window": WHOLE, "example": WHOLE, "event": TEXT, "detail": TEXT, "value": REAL},
    "subgraphs": {
        "window": WHOLE,
        "example": WHOLE,
        "subgraph": TEXT,
        "pattern": TEXT,
        "smarts": TEXT,
        "weight": REAL,
        "positive_support": REAL,
        "negative_support": REAL,
    },
}
