"""The planner: an agent that needs no training."""

from collections.abc import Sequence

from whichone.language.meaning import Layout, topic
from whichone.language.phrasing import Reader, phrase
from whichone.language.repertoire import own_clauses
from whichone.players.dialogue import Dialogue
from whichone.players.scripted import ScriptedGuesser


class Planner:
    def ask(self, dialogues: Sequence[Dialogue]) -> list[str | None]:
        return [self._ask(dialogue) for dialogue in dialogues]

    def believe(self, dialogues: Sequence[Dialogue]) -> list[list[float]]:
        return [ScriptedGuesser(Reader([d.view.scene])).believe([d])[0] for d in dialogues]

    def _ask(self, dialogue: Dialogue) -> str | None:
        belief = self.believe([dialogue])[0]
        belief = [b * p for b, p in zip(belief, dialogue.prior or [1.0] * len(belief), strict=True)]
        if not any(belief) or (dialogue.may_stop and max(belief) > 0.9 * sum(belief)):
            return None
        layout, reader = Layout(dialogue.view.scene), Reader([dialogue.view.scene])
        asked = {topic(m) for turn in dialogue.turns if (m := reader.read(turn.question))}
        lean = {
            clause: abs(sum(b if layout.holds(clause, i) else -b for i, b in enumerate(belief)))
            for clause in own_clauses(layout)
            if topic(clause) not in asked
        }
        return phrase(min(lean, key=lean.__getitem__)) if lean else None
