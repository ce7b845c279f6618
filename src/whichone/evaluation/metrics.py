"""The figures of a set of recorded games, human or model. All rates are percentages."""

from collections import Counter
from collections.abc import Sequence
from math import exp, lgamma, log, sqrt

from msgspec import Struct

from whichone.data.vocabulary import tokenize
from whichone.errors import InputError
from whichone.evaluation.question_types import ATTRIBUTES, ENTITIES, TYPES, question_type
from whichone.evaluation.settings import differences, settings_of
from whichone.game import Answer, Game, Id
from whichone.language.meaning import topic
from whichone.language.phrasing import Reader
from whichone.language.rewording import meaning_of

_Z = 1.959964


class Metrics(Struct, frozen=True):
    games: int
    won: int
    success: float
    interval: tuple[float, float]
    """95%, allowing for games that share an image."""
    mean_questions: float
    repeated: float
    """Games with two identical questions."""
    repeated_meaning: float
    """Games that ask about one topic twice, in any words or negated."""
    well_formed: float
    lexical_diversity: float
    distinct_tokens: int
    tokens: int
    question_diversity: float
    distinct_questions: int
    questions: int
    strategy: float
    """Games that ask about entities until a yes, and from then on about attributes."""
    question_types: dict[str, float]
    success_by_objects: dict[int, tuple[int, float]]
    """The number of games, and their success, for each number of objects."""
    unanswered: float | None = None
    """Questions that got n/a. None only in figures that version 0.1 saved."""


class Comparison(Struct, frozen=True):
    games: int
    only_first: int
    only_second: int
    difference: float
    """The first's success minus the second's."""
    interval: tuple[float, float]
    p_value: float
    """McNemar's exact test, two-sided."""
    unlike: tuple[str, ...] = ()
    """How the two sides' settings differ, so that more than the agents is compared."""


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 3) if whole else 0.0


def _won(game: Game) -> bool:
    return game.status == "success"


def _variance_by_image(games: Sequence[Game], values: Sequence[float]) -> float:
    """Of the mean value, where each image and not each game is an independent draw."""
    mean, residuals = sum(values) / len(values), dict[Id, float]()
    for game, value in zip(games, values, strict=True):
        residuals[game.scene.id] = residuals.get(game.scene.id, 0.0) + value - mean
    return sum(residual**2 for residual in residuals.values()) / len(values) ** 2


def success_interval(games: Sequence[Game]) -> tuple[float, float]:
    """Wilson's interval, for as many independent games as these are worth."""
    wins = [float(_won(game)) for game in games]
    rate, variance = sum(wins) / len(wins), _variance_by_image(games, wins)
    count = min(len(wins), rate * (1 - rate) / variance) if variance > 1e-12 else len(wins)
    centre = rate + _Z**2 / (2 * count)
    reach = _Z * sqrt(rate * (1 - rate) / count + (_Z / (2 * count)) ** 2)
    return percent(centre - reach, 1 + _Z**2 / count), percent(centre + reach, 1 + _Z**2 / count)


def _follows_strategy(game: Game, types: dict[str, str]) -> bool:
    found = next((i + 1 for i, turn in enumerate(game.turns) if turn.answer is Answer.YES), 0)
    asked = [types[turn.question] for turn in game.turns]
    return (
        found > 0
        and all(name in ENTITIES for name in asked[:found])
        and all(name in ATTRIBUTES for name in asked[found:])
    )


def measure(games: Sequence[Game]) -> Metrics:
    reader = Reader.of_games(games)
    asked = Counter(turn.question for game in games for turn in game.turns)
    words = {question: tokenize(question) for question in asked}
    meanings = {question: meaning_of(question, reader) for question in asked}
    topics = {q: topic(meaning) if meaning else words[q] for q, meaning in meanings.items()}
    types = {question: question_type(question, reader) for question in asked}

    def repeating(identity: dict[str, object]) -> float:
        repeats = (len({identity[t.question] for t in g.turns}) < len(g.turns) for g in games)
        return percent(sum(repeats), len(games))

    questions, tokens = asked.total(), sum(len(words[q]) * times for q, times in asked.items())
    distinct_tokens = len({token for question in words.values() for token in question})
    distinct_questions = len(set(words.values()))
    by_type: Counter[str] = Counter()
    for question, times in asked.items():
        by_type[types[question]] += times
    sizes = Counter(len(game.scene.objects) for game in games if game.scene.objects)
    wins = Counter(len(game.scene.objects) for game in games if _won(game))
    return Metrics(
        games=len(games),
        won=wins.total(),
        success=percent(wins.total(), len(games)),
        interval=success_interval(games),
        mean_questions=round(questions / len(games), 3),
        repeated=repeating(dict(words)),
        repeated_meaning=repeating(dict(topics)),
        well_formed=percent(sum(times for q, times in asked.items() if reader.read(q)), questions),
        lexical_diversity=round(100 * distinct_tokens / max(tokens, 1), 4),
        distinct_tokens=distinct_tokens,
        tokens=tokens,
        question_diversity=percent(distinct_questions, questions),
        distinct_questions=distinct_questions,
        questions=questions,
        strategy=percent(sum(_follows_strategy(game, types) for game in games), len(games)),
        question_types={name: percent(by_type[name], questions) for name in TYPES},
        success_by_objects={n: (sizes[n], percent(wins[n], sizes[n])) for n in sorted(sizes)},
        unanswered=percent(sum(t.answer is Answer.NA for g in games for t in g.turns), questions),
    )


def _identity(game: Game) -> tuple[str, str, str]:
    return str(game.id), str(game.scene.id), str(game.target and game.target.id)


def compare(first: Sequence[Game], second: Sequence[Game]) -> Comparison:
    """Two agents' results on the same games, which may come in any order."""
    first, second = sorted(first, key=_identity), sorted(second, key=_identity)
    ours, theirs = Counter(map(_identity, first)), Counter(map(_identity, second))
    if unpaired := (ours - theirs) + (theirs - ours):
        raise InputError(
            f"A paired test needs the same games, with the same images and targets, on both "
            f"sides. {unpaired.total():,} have no partner, such as game {min(unpaired)[0]}."
        )
    leads = [float(_won(a) - _won(b)) for a, b in zip(first, second, strict=True)]
    ahead, behind = leads.count(1), leads.count(-1)
    lead, reach = (ahead - behind) / len(leads), _Z * sqrt(_variance_by_image(first, leads))
    interval = percent(lead - reach, 1), percent(lead + reach, 1)
    p_value, unlike = (
        _sign_test(ahead, behind),
        differences(settings_of(first), settings_of(second)),
    )
    return Comparison(len(leads), ahead, behind, percent(lead, 1), interval, p_value, unlike)


def _sign_test(heads: int, tails: int) -> float:
    total = heads + tails
    chances = (
        exp(lgamma(total + 1) - lgamma(k + 1) - lgamma(total - k + 1) - total * log(2))
        for k in range(min(heads, tails) + 1)
    )
    return min(1.0, 2 * sum(chances))
