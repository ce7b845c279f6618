"""The words and object labels that a model knows, and their numbers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from whichone.game import Answer, Game, Scene
from whichone.language.labels import COCO_SUPERCATEGORY, group_of, plain, spoken

SPECIALS = ("<pad>", "<unknown>", "<start>", "<yes>", "<no>", "<n/a>", "<stop>", "?")
PAD, UNKNOWN, START, YES, NO, NA, STOP, END = range(len(SPECIALS))
ANSWER_TOKENS = {Answer.YES: YES, Answer.NO: NO, Answer.NA: NA}
UNKNOWN_LABEL = 0
MAX_TOKENS = 12
MIN_COUNT = 3
_ONLY_WORDS = re.compile(r"[A-Za-z ]*\?")


@cache
def _tokenizer() -> Callable[[str], list[str]]:
    from nltk.tokenize import TweetTokenizer  # Slow to import, and self-play does without it.

    return TweetTokenizer(preserve_case=False).tokenize


@lru_cache(maxsize=1 << 18)
def tokenize(question: str) -> tuple[str, ...]:
    """The papers' tokens. Spaces inside one, as in ". . .", are closed up."""
    if _ONLY_WORDS.fullmatch(question):  # Nearly all are, and NLTK takes a second to import.
        return (*question[:-1].lower().split(), "?")
    return tuple("".join(token.split()) for token in _tokenizer()(question))


class Vocabulary:
    def __init__(self, words: Sequence[str], labels: Sequence[str]) -> None:
        """Take the ordinary words and labels: the special tokens are put in front."""
        self.ordinary_words = tuple(words)
        self.words = (*SPECIALS, *words)
        self.labels = ("<unknown>", *labels)
        self._word_ids = {word: i for i, word in enumerate(words, len(SPECIALS))}
        # A model that learnt "sofa" knows "couch" too. One that learnt both keeps them apart.
        self._label_ids = {spoken(label): i for i, label in enumerate(labels, 1)}
        self._label_ids |= {label: i for i, label in enumerate(labels, 1)}
        self.encode = lru_cache(maxsize=1 << 18)(self._encode)
        """A question as one turn: at most 12 tokens, of which only the last is "?"."""
        self.label_id = lru_cache(maxsize=1 << 14)(self._label_id)

    @classmethod
    def build(
        cls, games: Iterable[Game], scenes: Iterable[Scene], region_labels: Iterable[str] = ()
    ) -> "Vocabulary":
        """The words of the games' questions; the scenes' labels and super-categories."""
        counts: Counter[str] = Counter()
        for question, times in Counter(t.question for game in games for t in game.turns).items():
            for token in tokenize(question):
                counts[token] += times
        words = [w for w, count in counts.items() if count >= MIN_COUNT and w not in SPECIALS]
        things = {thing.label: thing for scene in scenes for thing in scene.objects}.values()
        labels = {plain(thing.label) for thing in things}.union(map(plain, region_labels))
        for thing in things:
            # A group that is only inferred, as "tool" from "hammer", counts if it is asked about.
            stated = thing.supercategory or plain(thing.label) in COCO_SUPERCATEGORY
            if (group := group_of(thing)) and (stated or group.split()[0] in words):
                labels.add(group)
        return cls(sorted(words), sorted(filter(None, labels)))

    def _encode(self, question: str) -> tuple[int, ...]:
        # Text that `decode` wrote must give back the very same tokens, so try plain spaces first.
        tokens: Sequence[str] = question.replace("?", " ").split()
        if not all(token in self._word_ids for token in tokens):
            tokens = [token for token in tokenize(question) if token != "?"]
        return (*(self._word_ids.get(token, UNKNOWN) for token in tokens[: MAX_TOKENS - 1]), END)

    def decode(self, tokens: Iterable[int]) -> str:
        return " ".join([self.words[token] for token in tokens if token > END]) + "?"

    def _label_id(self, label: str) -> int:
        ids = self._label_ids
        return ids.get(plain(label)) or ids.get(spoken(label), UNKNOWN_LABEL)
