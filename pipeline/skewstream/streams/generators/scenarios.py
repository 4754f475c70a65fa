"""The names of the 385 published difficulty scenarios, and the factors that each name sets."""

import re
from itertools import product
from typing import Any

NAME = re.compile(
    r"(StaticIm(?P<static>\d+)([_+]|(?=-|$)))?"
    r"((?P<movement>Split|Move|Join|Merge)(?P<clusters>\d+)(\+|(?=-|$)))?"
    r"(Im(?P<final>\d+)(\+|(?=-|$)))?"
    r"(Borderline(?P<borderline>\d+)(\+|(?=-|$)))?"
    r"(Rare(?P<rare>\d+))?"
    r"(?P<post>-post-drift)?",
    re.IGNORECASE,
)
# The published generator defines these twice, and its results come from the second definition.
REDEFINED = ({"static": "10"}, {"final": "10"}, {"final": "1"}, {"static": "10", "final": "1"})
RATES = (1, 2, 3, 5, 10, 20, 30, 40)


def factors_of(scenario: str) -> dict[str, Any]:
    """The arguments of `Difficulty` that a name stands for."""
    match = NAME.fullmatch(scenario)
    if not scenario or not match or scenario[-1] in "+_":
        raise ValueError(
            f"{scenario!r} is not a scenario. A name has any of these parts, in this order: "
            "StaticIm10_ Split5+ (or Move or Join) Im1+ Borderline20+ Rare20 -post-drift"
        )
    parts = {key: text for key, text in match.groupdict().items() if text}
    movement = parts.get("movement", "none").lower().replace("merge", "join")
    five = parts.keys() & {"borderline", "rare", "post"} or parts in REDEFINED
    shares = {
        "positive_rate": "static",
        "final_positive_rate": "final",
        "borderline": "borderline",
        "rare": "rare",
    }
    return {key: int(parts[part]) / 100 for key, part in shares.items() if part in parts} | {
        "clusters": int(parts.get("clusters", 5 if five else 1)),
        "movement": movement,
        "post_drift": "post" in parts,
    }


def family(scenario: str) -> str:
    """The factors that make a scenario hard, as in `imbalance+split+rare`."""
    factors = factors_of(scenario)
    present = {
        "imbalance": "positive_rate" in factors or "final_positive_rate" in factors,
        factors["movement"]: factors["movement"] != "none",
        "borderline": "borderline" in factors,
        "rare": "rare" in factors,
    }
    return "+".join(name for name, is_present in present.items() if is_present)


def published_scenarios() -> list[str]:
    static = [f"StaticIm{rate}" for rate in (*RATES, 50)] + [f"Im{rate}" for rate in RATES]
    changing = [
        f"StaticIm{start}_Im{end}"
        for start in RATES
        for end in sorted(
            {*(rate for rate in RATES if rate < start), 60, 70, 80, 90, max(100 - start, 90)}
        )
    ]
    imbalances = [("", ""), ("", "Im1"), ("", "Im10"), ("StaticIm10", ""), ("StaticIm10", "Im1")]
    types = [f"{kind}{share}" for kind in ("Borderline", "Rare") for share in (20, 40, 60, 80, 100)]
    types += ["Borderline20+Rare20", "Borderline40+Rare40", ""]
    drifting = [
        _name(start, split, end, kinds)
        for (start, end), split, kinds in product(imbalances, ("", "Split5"), types)
    ] + [
        _name(start, f"{movement}{clusters}")
        for start, movement, clusters in product(
            ("", "StaticIm1", "StaticIm10"), ("Split", "Move", "Join"), (3, 5, 7)
        )
    ]
    drifting = [name for name in drifting if name]
    return sorted({*static, *changing, *drifting, *(f"{name}-post-drift" for name in drifting)})


def scenario_sets() -> dict[str, list[str]]:
    """What `stream.scenario` may name in place of one scenario."""
    names = published_scenarios()
    factors = {name: family(name).count("+") + 1 for name in names}
    return {
        "all": names,
        "single": [name for name in names if factors[name] == 1],
        "pairs": [name for name in names if factors[name] == 2],
        "multiple": [name for name in names if factors[name] > 2],
    }


def _name(static: str, *drifts: str) -> str:
    return "_".join(filter(None, [static, "+".join(filter(None, drifts))]))
