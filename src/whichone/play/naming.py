"""Naming a guess by its looks."""

import numpy as np

from whichone.belief import Belief
from whichone.game import Answer
from whichone.language.labels import with_article
from whichone.language.meaning import Kind, Seen
from whichone.players.planner.manners import seen

_MOST_COMPARED = 5
_PLAINLY_SO, _LEAST_LEAD = 0.75, 0.45  # Chances of a yes: its own, and over any rival's.


def looks_to_name(belief: Belief, index: int) -> list[str]:
    """The person's own name for an object, and a look that they granted or else one that tells."""
    thing, label = belief.view.scene.objects[index], belief.layout.labels[index]
    names = [name for name in thing.aliases if thing.confidence < 1 and belief.was_said(name)]
    denials = [
        heard.question.meaning for heard in belief.heard.values() if heard.answer is Answer.NO
    ]
    denied = thing.confidence < 1 and Kind(label) in denials
    names += ["thing"] * denied  # The box may be right though the detector's name for it is not.
    granted = [
        question.meaning.words
        for question, answer, fits, _ in belief.heard.values()
        if isinstance(question.meaning, Seen)
        and answer is Answer.YES
        and fits[..., index].mean() > 0.5
    ]
    return [*map(with_article, names[:1]), *(granted[:1] or _telling_looks(belief, index))]


def _telling_looks(belief: Belief, index: int) -> list[str]:
    """How an object looks, as far as that tells it from its like: "wearing a red shirt"."""
    view, layout = belief.view, belief.layout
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
