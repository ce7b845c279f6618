"""Carrying a game over to a changed scene or a new frame."""

from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from whichone.belief import Belief, Event, Gone
from whichone.game import MAX_OBJECTS, Id, Object, Scene, View

_SAME_KIND_OVERLAP, _OTHER_KIND_OVERLAP = 0.2, 0.7  # The least IoU of one object's two boxes.
_SURE = 0.5
_MISSED_IF = 0.3  # The least chance of an object whose going matters.


def tracked(new: Scene, old: Scene, used: set[Id]) -> Scene:
    """The new frame, whose detections take the ids of the old objects that they show again.

    The other detections get ids that are not among those `used`.
    """
    found = [thing for thing in new.objects if thing.confidence < 1]
    given = {thing.id for thing in new.objects if thing.confidence == 1}
    before = [thing for thing in old.objects if thing.id not in given]
    pairs = [(_likeness(now, then), now, then) for now in found for then in before]
    ids: dict[Id, Id] = {}
    for likeness, now, then in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness and now.id not in ids and then.id not in ids.values():
            ids[now.id] = then.id
    # If one cup has gone and one has come, it was moved.
    come = [thing for thing in found if thing.id not in ids and thing.confidence >= _SURE]
    gone = [thing for thing in before if thing.id not in ids.values() and thing.confidence >= _SURE]
    for now in come:
        alike = [[t for t in things if t.label == now.label] for things in (come, gone)]
        if len(alike[0]) == len(alike[1]) == 1:
            ids[now.id] = alike[1][0].id
    fresh = (number for number in count() if number not in used and number not in given)
    ids |= {thing.id: next(fresh) for thing in found if thing.id not in ids}
    things = (replace(t, id=ids[t.id]) if t.confidence < 1 else t for t in new.objects)
    return replace(new, objects=tuple(things))


class Departed:
    """Objects that left the scene while they were likely. Their chance passes to no other."""

    def __init__(self, things: Sequence[Object], view: View) -> None:
        present = {thing.id for thing in view.scene.objects}
        self._things = [t for t in things if t.id not in present][: MAX_OBJECTS - len(present)]
        whole = replace(view.scene, objects=(*view.scene.objects, *self._things))
        self._start = Belief(replace(view, scene=whole)) if self._things else None

    def after_update(self, belief: Belief, view: View) -> "Departed":
        pairs = zip(belief.view.scene.objects, belief.chances, strict=False)
        likely = [thing for thing, chance in pairs if chance >= _MISSED_IF and belief.events]
        return Departed([*self._things, *likely], view)

    def evidence(self, events: Sequence[Event]) -> tuple[Gone, ...]:
        if self._start is None:
            return ()
        *gone, unseen = self._start.after(events).chances[-1 - len(self._things) :]
        return (Gone(1 + sum(gone) / unseen),)


def _likeness(now: Object, then: Object) -> float:
    overlap = now.box.iou(then.box)
    if now.label == then.label:
        # A doubtful double must not take the place of a sure box.
        agreed = 1 - abs(now.confidence - then.confidence)
        return (1 + overlap * agreed) * (overlap >= _SAME_KIND_OVERLAP)
    return overlap * (overlap >= _OTHER_KIND_OVERLAP)
