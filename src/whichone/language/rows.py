"""Objects that stand in rows, as on a shelf."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_LEAST = 5  # Fewer objects are told apart without counting rows.
_LEVEL = 0.5  # The most that a row's centres may differ in height, as a share of a box's height.


def shelf_places(boxes: NDArray[np.float64], kinds: Iterable[list[int]]) -> NDArray[np.int_]:
    """[4, objects]: the place in its row from the left and right, and its row's from the top and
    bottom. They count from 1, and are 0 for an object that is in no plain row.

    The rows are those of all the objects if they have any, and else those of each kind.
    """
    places = np.zeros((4, len(boxes)), int)
    everything = list(range(len(boxes)))
    for members in [everything] if _rows(boxes, everything) else kinds:
        rows = _rows(boxes, members)
        for number, row in enumerate(rows):
            along = np.arange(1, len(row) + 1)
            places[0, row], places[1, row] = along, along[::-1]
            places[2, row], places[3, row] = number + 1, len(rows) - number
    return places


def _rows(boxes: NDArray[np.float64], members: list[int]) -> list[NDArray[np.int_]]:
    """From the top, each from the left. None, unless anybody would see the same rows."""
    if len(members) < _LEAST:
        return []
    across, down = (boxes[:, :2] + boxes[:, 2:] / 2).T
    width, height = np.median(boxes[members, 2:], axis=0)
    falling = np.array(members)[np.argsort(down[members])]
    rows = np.split(falling, np.flatnonzero(np.diff(down[falling]) > _LEVEL * height) + 1)
    rows = [row[np.argsort(across[row])] for row in rows]
    level = all(np.ptp(down[row]) <= _LEVEL * height for row in rows)
    apart = all((np.diff(across[row]) > width / 2).all() for row in rows)
    lengths = list(map(len, rows))
    column = max(lengths) == 1 and np.ptp(across[members]) <= width / 2
    return rows if level and apart and (column or np.median(lengths) >= 3) else []
