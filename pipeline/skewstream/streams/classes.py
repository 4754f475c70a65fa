"""From the label texts in a file to a stream's classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from skewlearn.arrays import Array, Ints
from skewstream.errors import InputError, choices_hint
from skewstream.streams.formats.layout import NUMBER

REST = "rest"


def settle_classes(
    texts: Sequence[str], counts: Array, positive: object = None
) -> tuple[tuple[Any, ...], Ints]:
    """The classes in order, and the class of each text.

    Of two classes the positive one comes last; unless it is named, it is the rarer one. Naming one
    of many classes sets it against the rest.
    """
    values = _values(texts)
    classes = sorted(set(values))
    codes = np.array([classes.index(value) for value in values], np.int32)
    if positive is not None:
        chosen = _find(positive, classes)
    elif len(classes) == 2:
        sizes = np.bincount(codes, counts)
        chosen = int(sizes[1] <= sizes[0])
    else:
        return tuple(classes), codes
    if len(classes) == 1:
        return tuple(classes), codes
    pair = (
        (classes[1 - chosen], classes[chosen])
        if len(classes) == 2
        else (REST, str(classes[chosen]))
    )
    return pair, (codes == chosen).astype(np.int32)


def refuse_stray_labels(texts: Sequence[str], counts: Ints, subject: str) -> None:
    """One spoilt cell would otherwise turn two classes into three, and change every metric."""
    values = _values(texts)
    sizes = {value: counts[[other == value for other in values]].sum() for value in values}
    strays = [value for value, size in sizes.items() if size == 1]
    if strays and len(sizes) - len(strays) == 2 and counts.sum() >= 20 * len(strays):
        classes = " and ".join(repr(value) for value in sizes if value not in strays)
        raise InputError(
            f"{subject}: the classes are {classes}, but one example has {strays[0]!r}. Mend that "
            "label, or empty it to leave the example out."
        )


def _values(texts: Sequence[str]) -> list[Any]:
    """Numbers if all are numbers, so that 1, 1.0 and +1 agree; otherwise words in one spelling."""
    if all(NUMBER.fullmatch(text) for text in texts):
        numbers = [float(text.replace(",", ".")) for text in texts]
        return [int(n) for n in numbers] if all(n.is_integer() for n in numbers) else numbers
    # Y, y, N and n are two classes, but among many classes a and A may well be two.
    spelling = {text.casefold(): text for text in reversed(texts)}
    are_two_letters = len(spelling) == 2 and all(len(text) == 1 for text in texts)
    return [spelling[text.casefold()] for text in texts] if are_two_letters else list(texts)


def _find(positive: object, classes: list[Any]) -> int:
    wanted = _values([str(positive).strip()])[0]
    if wanted in classes:
        return classes.index(wanted)
    for place, value in enumerate(classes):
        if str(value).casefold() == str(positive).strip().casefold():
            return place
    raise InputError(
        f"stream.positive: no class is {positive!r}. {choices_hint(positive, classes)}"
    )
