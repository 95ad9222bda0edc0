"""The shapes of marks, as polygons of about unit radius that both renderers fill."""

from typing import Any, NamedTuple

import numpy as np

from foragesim.plots.style import INK

OWN = "own"
"""Stands for the colour of the mark."""

PETALS = (5, 4, 8, 3, 6, 12)


class Part(NamedTuple):
    points: np.ndarray
    fill: str = OWN
    edge: str = ""
    width: float = 1
    """Of the edge, in pixels."""


def _polar(radius: Any, count: int = 28) -> np.ndarray:
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    length = radius(angle) if callable(radius) else radius
    return np.column_stack([length * np.sin(angle), length * np.cos(angle)])


def _oval(x: float, y: float, long: float, wide: float, turn: float = 0) -> np.ndarray:
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    return (_polar(1, 16) * (long, wide)) @ rotation + (x, y)


def _petals(count: int) -> np.ndarray:
    return _polar(lambda angle: 0.42 + 0.66 * abs(np.cos(count * angle / 2)) ** 0.7, 10 * count)


def _insect(spread: float) -> list[Part]:
    """A bee that faces right, with its wings `spread` radians from its back."""
    x, y = 0.25 - 0.6 * np.cos(spread), 0.12 + 0.6 * np.sin(spread)
    wings = [_oval(x, side * y, 0.6, 0.27, -side * spread) for side in (1, -1)]
    return [
        *(Part(wing, "#FFFFFFD9", "#22222299", 0.8) for wing in wings),
        Part(_oval(-0.2, 0, 0.85, 0.42), OWN, INK),
        *(Part(_oval(x, 0, 0.09, wide), INK) for x, wide in ((-0.58, 0.36), (-0.15, 0.41))),
        Part(_oval(0.72, 0, 0.28, 0.3), INK),
    ]


def _lobed(angle: np.ndarray) -> np.ndarray:
    return 0.92 + 0.07 * np.sin(5 * angle) + 0.04 * np.sin(9 * angle + 1)


_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
_TRIANGLE = _polar(1.3, 3)
_ARM = np.array([(0.25, 0), (1, 0.75), (0.75, 1)])
_CROSS = np.concatenate([_ARM, _ARM @ [[0, 1], [-1, 0]], -_ARM, _ARM @ [[0, -1], [1, 0]]])
_NECK = np.array([(-0.5, 0.62), (-1.1, 0.3), (-2, 0.1)])
_FAN = np.vstack([_polar(_lobed, 64)[:33], _NECK * (1, -1), _NECK[::-1]])

GLYPHS: dict[str, list[Part]] = {
    "dot": [Part(_polar(1), OWN, "#FFFFFF")],
    "ring": [Part(_polar(1, 40), "#FFFFFF45", OWN, 2.5)],
    "up": [Part(_TRIANGLE, OWN, "#FFFFFF")],
    "down": [Part(-_TRIANGLE, OWN, "#FFFFFF")],
    "cross": [Part(_CROSS, OWN, "#FFFFFF", 0.8)],
    "bar": [Part(_SQUARE)],
    "block": [Part(_SQUARE, OWN, "#00000030", 0.8)],
    "blob": [Part(_polar(_lobed, 64))],
    "fan": [Part(_FAN)],
    "blob outline": [Part(_polar(_lobed, 64), "", OWN, 1.8)],
    "fan outline": [Part(_FAN, "", OWN, 1.8)],
    "flying": _insect(1.15),
    "resting": _insect(0.5),
    **{
        f"flower{count}": [
            Part(_petals(count), OWN, "#00000040", 0.6),
            Part(_polar(0.22, 10), "#FFF3B0"),
        ]
        for count in PETALS
    },
    **{f"empty{count}": [Part(_petals(count), "#FFFFFF", OWN, 0.8)] for count in PETALS},
}
