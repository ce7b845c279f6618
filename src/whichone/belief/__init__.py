"""The one belief about which object is meant: Bayes' rule, folded over a log of events."""

from whichone.belief.bayes import updated
from whichone.belief.events import Event, Evidence, Gone, Rejected, Stopped, Told
from whichone.belief.fold import Belief

__all__ = ["Belief", "Event", "Evidence", "Gone", "Rejected", "Stopped", "Told", "updated"]
