"""A model's file: a zip of `model.json` and the learner's state.

The state is stored by skops, which builds only the types that it is told to trust. A learner of
other types is pickled, and then loads only on request.
"""

import io
import json
import os
import pickle
import zipfile
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from skewstream.errors import InputError, blaming
from skewstream.models.model import Model
from skewstream.store.atomic import replacing
from skewstream.streams.files import UNREADABLE
from skewstream.streams.tables import Feature

FORMAT = 1
FACTS, SAFE_STATE, PICKLED_STATE = "model.json", "learner.skops", "learner.pickle"
OTHER_TRUSTED_TYPES = ("numpy.dtype", "sklearn.tree._tree.Tree")  # the second is Learn++'s base


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    content = model_bytes(model)
    with blaming(f"cannot write {path}", OSError), replacing(Path(path)) as file:
        file.write(content)


def model_bytes(model: Model) -> bytes:
    import skops.io  # slow to import

    facts = {key: value for key, value in vars(model).items() if key != "learner"}
    facts |= {"format": FORMAT, "skewstream": version("skewstream")}
    name, state = PICKLED_STATE, b""
    with suppress(Exception):  # skops cannot store every object
        state = skops.io.dumps(model.learner)
        if all(map(_is_trusted, skops.io.get_untrusted_types(data=state))):
            name = SAFE_STATE
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(FACTS, json.dumps(facts))
        archive.writestr(name, state if name == SAFE_STATE else pickle.dumps(model.learner))
    return buffer.getvalue()


def load_model(path: str | os.PathLike[str], trust: bool = False) -> Model:
    """Load a saved model. A built-in learner's file runs no code.

    Your own learner, or river's, is a pickle, which can run any code. It needs `trust=True`.
    """
    with (
        blaming(f"{path} is not a whole skewstream model", KeyError, TypeError, *UNREADABLE),
        zipfile.ZipFile(_existing(path)) as archive,
    ):
        facts = json.loads(archive.read(FACTS))
        if (found := facts.pop("format")) > FORMAT:
            raise InputError(f"{path} has format {found}; upgrade skewstream to use it")
        if SAFE_STATE in archive.namelist():
            learner = _safe_learner(archive.read(SAFE_STATE), path)
        elif trust:
            with blaming(f"{path} needs its learner's module", ImportError, AttributeError):
                learner = pickle.loads(archive.read(PICKLED_STATE))
        else:
            raise InputError(
                f"{path} holds a learner that is not built in, and loading it can run any code. "
                "If you made the file, pass --trust, or trust=True in Python."
            )
        del facts["skewstream"]
        features = [
            Feature(name, values and tuple(values)) for name, values in facts.pop("features")
        ]
        return Model(learner, features=features, **facts)


def _existing(path: str | os.PathLike[str]) -> Path:
    if not Path(path).is_file():
        raise InputError(f"there is no file {path}")
    return Path(path)


def _safe_learner(state: bytes, path: object) -> Any:
    import skops.io

    types = skops.io.get_untrusted_types(data=state)
    if foreign := [name for name in types if not _is_trusted(name)]:
        raise InputError(f"{path} holds a {foreign[0]}, which no model of this version does")
    return skops.io.loads(state, trusted=types)


def _is_trusted(name: str) -> bool:
    """Classes that skewlearn defines, but not its functions or what it imports."""
    module, _, attribute = name.rpartition(".")
    if module.partition(".")[0] != "skewlearn":
        return name in OTHER_TRUSTED_TYPES
    with suppress(ImportError, AttributeError):
        found = getattr(import_module(module), attribute)
        return isinstance(found, type) and found.__module__ == module
    return False
