"""Questions with options: "the red one or the blue one?"."""

from collections.abc import Sequence

import numpy as np

from whichone.belief.fold import Belief
from whichone.language.meaning import Floats, Has, Kind, Meaning, Seen, Zone
from whichone.language.question import Question

_MAX_OPTIONS = 4
_LEAST_SHARE = 0.08  # Of the belief, for each option.
_LEAST_COVERED = 0.5  # For all of them together.
_MAX_OVERLAP = 0.25  # The share of an option that an earlier one may cover too.


def with_options(
    best: Question, others: Sequence[tuple[Question, Floats]], belief: Belief, keys: dict[str, str]
) -> Question | None:
    """The best question widened to its alternatives, if it has any. `others` are all the open
    questions, each with its chance of a yes for each object."""
    aspect, chances = _aspect(best.meaning, keys), belief.chances
    alike = [(q, yes) for q, yes in others if aspect and _aspect(q.meaning, keys) == aspect]
    if aspect == "kind":  # "A mug or a knife?", and not "a kitchen item or a tool?".
        labels = set(map(Kind, belief.layout.labels))
        alike = [(question, yes) for question, yes in alike if question.meaning in labels]
    chosen: list[tuple[Question, Floats]] = []
    covered = np.zeros(len(chances))
    for question, yes in sorted(alike, key=lambda pair: -(pair[1] @ chances)):
        share = yes @ chances
        if share >= _LEAST_SHARE and (yes * covered) @ chances <= _MAX_OVERLAP * share:
            chosen.append((question, yes))
            covered = np.maximum(covered, yes)
        if len(chosen) == _MAX_OPTIONS:
            break
    if len(chosen) < 2 or covered @ chances < _LEAST_COVERED:
        return None
    across = np.append(belief.layout.axes[0].mean(axis=0)[: len(chances) - 1], 0.5)
    chosen.sort(key=lambda pair: np.average(across, weights=pair[1] * chances))  # From the left.
    *most, last = options = tuple(_option(question) for question, _ in chosen)
    # Each object's chance of each reply, the last of which is "neither".
    replies = np.array([*(yes for _, yes in chosen), 1 - covered]) + 1e-9
    replies /= replies.sum(axis=0)
    heard = replies @ chances
    gain = (replies * np.log2(replies)).sum(axis=0) @ chances - heard @ np.log2(heard)
    return Question(f"{', '.join(most)} or {last}?").but(
        options=options,
        choices=tuple(question for question, _ in chosen),
        reason=belief.reason(chosen[0][1], gain, checks=False),
    )


def _aspect(meaning: Meaning | None, keys: dict[str, str]) -> str | None:
    """What alternatives have in common."""
    match meaning:
        case Kind():
            return "kind"
        case Has(attribute):
            return keys.get(attribute)
        case Seen(aspect):
            return aspect
        case Zone("left" | "right"):
            return "side"
    return None


def _option(question: Question) -> str:
    words = question.removeprefix("is it ").removesuffix("?")
    if isinstance(question.meaning, Seen):
        words = question.meaning.words
    elif not question.startswith("is it "):
        return f"the one with {words.removeprefix('is its ')}"
    if isinstance(question.meaning, Kind):
        return words
    adjective = " " not in words and not words.endswith("ing")
    if adjective or words.startswith(("size ", "light ", "dark ")):
        return f"the {words} one"
    placed = isinstance(question.meaning, Zone | Seen) or " the " in words
    return f"the one {words}" if placed else f"the one that is {words}"
