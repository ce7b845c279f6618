"""Asking a person: one rule weighs what each question would tell against the effort it takes."""

import numpy as np

from whichone.belief.bayes import expected_gain
from whichone.belief.fold import NEWS, Belief, Heard
from whichone.belief.worlds import Worlds
from whichone.game import Answer
from whichone.language.labels import with_capitals
from whichone.language.meaning import Floats, Has, Kind, Meaning, Seen, names_kinds, topic
from whichone.language.phrasing import CHECK, plainly
from whichone.language.question import Question
from whichone.players.dialogue import Dialogue
from whichone.players.planner.manners import hesitation, judgements, seen
from whichone.players.planner.options import with_options
from whichone.players.planner.proposers import Proposal, Proposers, granted_kinds

SURE = 0.9
"""A person would rather correct a guess now and then than be asked on and on."""
_LOST = 0.8  # With this chance that the object is not in view, it is time to ask for its name.
_LONG = 7  # After so many questions, it is time as soon as it seems lost.
_HESITATION_COST = 0.85  # The share of a question's gain that is lost where a person must hesitate.
_CHECK_EASE, _NEW_CHECK_EASE = 0.2, 0.5  # Of an earlier question again, and of a new one.
_NEAR_NAME, _NAMES_TRIED = 0.005, 2
_CLEAR, _WORTH_ASKING = 0.75, 0.03  # With such a lead, a question must be worth so many bits.
_ENTAILED = 0.002
_MISSED = 0.1  # Up to this chance that it was not found is no reason to go on asking.
_NAMED = 0.85  # The only one of a kind that the person has named needs less proof.
_SPARE_QUESTIONS = 3  # With no more than the doubt needs, gain comes before ease.


class Interviewer:
    """Made once for a view."""

    def __init__(self, worlds: Worlds) -> None:
        self._worlds, self._proposers = worlds, Proposers(worlds)
        self._hesitations: dict[Meaning, Floats] = {}

    def ask(self, dialogue: Dialogue, belief: Belief) -> Question | None:
        chances, sure = belief.chances, dialogue.sure or SURE
        leader = int(belief.of_winning.argmax())
        long = len(dialogue.turns) >= _LONG
        if not chances[leader]:
            return None
        if dialogue.may_stop and belief.told and belief.is_lost:
            return self._nearest_name(dialogue, belief, leader)
        if dialogue.may_stop and (chances[-1] >= _LOST or (long and belief.is_lost)):
            return None
        last = len(dialogue.turns) + 1 >= dialogue.limit
        denial = next((heard for heard in belief.denials(leader) if not heard.checked), None)
        skipped = self._skipped(dialogue, belief)
        if denial and self._judgements(denial.question.meaning) & skipped:
            denial = None
        done = dialogue.may_stop and self._is_sure(belief, leader, dialogue.sure)
        # The kind comes first, even where it is the only one left.
        confirmation = self._confirmation(belief, leader, skipped) if sure >= SURE else None
        kin = self._worlds.members.get(self._worlds.labels[leader], [])
        if confirmation and dialogue.may_stop and chances[kin].sum() >= SURE * chances[:-1].sum():
            return belief.explained(confirmation)
        if not (done or (last and denial)):
            question = self._best(dialogue, belief, skipped)
            # A question that tells less is not worth a person's time.
            least = (1 - sure) / 2 if dialogue.may_stop else 0
            if question and question.reason and question.reason.gain >= least:
                return question
        last_word = _again(denial) if denial else confirmation
        return belief.explained(last_word) if last_word else None

    def _is_sure(self, belief: Belief, leader: int, sure: float | None) -> bool:
        """A caller's own `sure` gets none of the allowances that spare a person questions."""
        at_best, label = self._worlds.hits[leader, leader], self._worlds.labels[leader]
        if sure is None:
            if self._worlds.detected:
                at_best *= 1 - min(belief.chances[-1], _MISSED)
            named = any(told.name == label for told in belief.told)
            if named and seen(label, self._worlds.plain) == [leader]:
                at_best *= _NAMED
        return bool(belief.of_winning[leader] >= (sure or SURE) * at_best)

    def _nearest_name(self, dialogue: Dialogue, belief: Belief, leader: int) -> Question | None:
        """Words that fit nothing well may be another name: "the light", for a lamp."""
        label, meant = self._worlds.labels[leader], self._worlds.scene.objects[leader].id
        near = all(told.fits.get(meant, 0) >= _NEAR_NAME for told in belief.told)
        if not (label and near) or len(dialogue.turns) >= _NAMES_TRIED:
            return None
        question = self._question(Proposal(Kind(label), 1))
        if belief.was_said(label) or any(question in turn.question for turn in dialogue.turns):
            return None
        return belief.explained(question.but(CHECK + question))

    def _judgements(self, meaning: Meaning | None) -> set[object]:
        return judgements(meaning, self._worlds.keys) if meaning else set()

    def _skipped(self, dialogue: Dialogue, belief: Belief) -> set[object]:
        """What the person could not judge."""
        skipped = [belief.read(t.question) for t in dialogue.turns if t.answer is Answer.NA]
        each = (asked for question in skipped for asked in question.choices or [question])
        return set().union(*(self._judgements(question.meaning) for question in each))

    def _confirmation(self, belief: Belief, leader: int, skipped: set[object]) -> Question | None:
        """A kind that was only arrived at may not be the one meant: that may be missing."""
        layout = self._worlds.plain
        kind = Kind(label := layout.labels[leader])
        asked = kind in belief.heard or kind in skipped or label in granted_kinds(belief)
        if asked or not label or len(set(layout.labels)) == 1:
            return None
        return self._question(Proposal(kind, 1))

    def _best(self, dialogue: Dialogue, belief: Belief, skipped: set[object]) -> Question | None:
        proposals = [
            proposal
            for proposal in self._proposers.propose(belief)
            if topic(proposal.meaning) not in belief.heard
            and not (skipped and _needs(proposal.meaning, self._worlds.keys) & skipped)
        ]
        checks = [
            _again(heard)
            for heard in belief.heard.values()
            if dialogue.may_stop
            and not (heard.checked or self._judgements(heard.question.meaning) & skipped)
        ]
        if not proposals:
            return None
        by_slot = [
            belief.chance_of_yes(self._question(p)) if p.chances else self._worlds.where(p.meaning)
            for p in proposals
        ]
        by_slot += map(belief.chance_of_yes, checks)
        errors = [belief.error(proposal.meaning) for proposal in proposals]
        errors += [belief.error(question.meaning, again=True) for question in checks]
        stacked = np.array(by_slot, float)
        yes = belief.yes_by_object(stacked)
        gain = expected_gain(belief.chances, yes, np.array(errors))
        openness = belief.openness(stacked[: len(proposals)])
        if not self._worlds.detected and belief.by_object(belief.unrefuted)[-1] > SURE:
            openness[:] = 0  # Every object is denied, so only a check can help.
        if belief.told:
            openness[[_was_said(proposal.meaning, belief) for proposal in proposals]] = 0

        ease = self._ease(proposals, openness, dialogue, belief)
        worth = gain * np.concatenate([ease, np.full(len(checks), _CHECK_EASE)])
        best = int(worth.argmax())
        chances = belief.chances[:-1]
        clear = dialogue.may_stop and dialogue.sure is None and self._worlds.detected
        clear = clear and belief.of_winning.max() >= _CLEAR * chances.sum()
        if worth[best] <= (_WORTH_ASKING if clear else 1e-9):
            return None
        is_check = best >= len(proposals) or bool(openness[best] < NEWS and belief.events)
        reason = belief.reason(yes[best], gain[best], is_check)
        if best >= len(proposals):
            return checks[best - len(proposals)].but(reason=reason)
        question = self._question(proposals[best])
        if is_check:
            return question.but(CHECK + question, reason=reason)
        if dialogue.options:
            open_rows = np.flatnonzero(openness >= NEWS).tolist()
            others = [(self._question(proposals[row]), yes[row]) for row in open_rows]
            if choice := with_options(question, others, belief, self._worlds.keys):
                return choice
        return question.but(reason=reason)

    def _ease(
        self, proposals: list[Proposal], openness: Floats, dialogue: Dialogue, belief: Belief
    ) -> Floats:
        """The share of its gain that each question keeps, for the effort that it takes."""
        torn = np.array(list(map(self._hesitation, proposals)))
        ease = np.array([proposal.ease for proposal in proposals]) ** _patience(dialogue, belief)
        ease *= 1 - _HESITATION_COST * (torn @ belief.chances[:-1])
        # A place that is all but settled may serve as a check. What follows from the answers is
        # not asked, unless a set number of questions must be used up; and a kind never is.
        may_check = np.array([not names_kinds(proposal.meaning) for proposal in proposals])
        may_check &= (openness > _ENTAILED) | (not dialogue.may_stop)
        return ease * np.where(openness >= NEWS, 1, _NEW_CHECK_EASE * may_check)

    def _question(self, proposal: Proposal) -> Question:
        scene = self._worlds.scene
        text = proposal.text or with_capitals(f"is it {plainly(proposal.meaning)}?", scene)
        return Question(text).but(meaning=proposal.meaning, chances=proposal.chances)

    def _hesitation(self, proposal: Proposal) -> Floats:
        if proposal.chances:  # What we cannot see clearly, a person may not either.
            yes = np.array(list(proposal.chances.values()))
            return (4 * yes * (1 - yes)) ** 2
        meaning = proposal.meaning
        if meaning not in self._hesitations:
            layout = self._worlds.plain
            self._hesitations[meaning] = np.full(
                len(layout.labels), hesitation(meaning, layout), float
            )
        return self._hesitations[meaning]


def _again(heard: Heard) -> Question:
    question = heard.question
    return question.but(CHECK + question.removeprefix(CHECK), reason=None)


def _was_said(meaning: Meaning, belief: Belief) -> bool:
    """Whether the person has used its very words."""
    match meaning:
        case Kind(words) | Has(words) | Seen(_, words):
            return belief.was_said(words)
    return False


def _needs(meaning: Meaning, keys: dict[str, str]) -> set[object]:
    """Its judgements and its kind: who cannot tell a cup cannot tell the leftmost cup either."""
    kind = getattr(meaning, "kind", None)
    return judgements(meaning, keys) | ({Kind(kind)} if kind else set())


def _patience(dialogue: Dialogue, belief: Belief) -> float:
    """From 1, where easy questions can be afforded, to near 0, where every bit counts."""
    chances = belief.chances[belief.chances > 0]
    spare = dialogue.limit - len(dialogue.turns) + chances @ np.log2(chances)
    return float(np.clip(spare / _SPARE_QUESTIONS, 0.15, 1))
