"""Naming a guess by its looks."""

import numpy as np

from whichone.game import View
from whichone.language.meaning import Layout
from whichone.players.planner.manners import seen

_MOST_COMPARED = 5
_PLAINLY_SO, _LEAST_LEAD = 0.75, 0.45  # Chances of a yes: its own, and over any rival's.


def telling_looks(view: View, index: int) -> list[str]:
    """How an object looks, as far as that tells it from its like: "wearing a red shirt"."""
    layout = Layout(view.scene)
    if view.photo is None or not layout.labels[index]:
        return []
    from whichone.grounding import looks

    things = view.scene.objects
    others = [other for other in seen(layout.labels[index], layout) if other != index]
    others = sorted(others, key=lambda other: -things[other].box.area)[:_MOST_COMPARED]
    if not others:
        return []
    among = np.isin(np.arange(len(things)), [index, *others])
    leads = {
        look.words: look.chances[index] - look.chances[others].max()
        for look in looks(view, among)
        if look.chances[index] >= _PLAINLY_SO
    }
    best = max(leads, key=leads.__getitem__, default=None)
    return [best] if best and leads[best] >= _LEAST_LEAD else []
