"""How well `whichone.answer` agrees with people, and how well `guess_from` follows them.

    WHICHONE_DATA=... python benchmarks/english.py [GAMES...]

Both are given only categories and boxes. By default, the games are the 57 human ones.
"""

import os
import sys
import time
from pathlib import Path

from whichone import Answer, answer, read_games
from whichone.players.english import guess_from

files = sys.argv[1:] or [
    Path(os.environ["WHICHONE_DATA"], "human", f"{name}.jsonl") for name in ("original", "rebuilt")
]
games = [game for file in files for game in read_games(file)]
asked = [(turn, game) for game in games for turn in game.turns]


def report(what, hits):
    print(f"{what}: {sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.1%})")


start = time.process_time()
forced = [answer(turn.question, game.scene, game.target, force=True) for turn, game in asked]
seconds = time.process_time() - start
free = [answer(turn.question, game.scene, game.target) for turn, game in asked]
human = [turn.answer for turn, _ in asked]

report("Always no agrees", [theirs == Answer.NO for theirs in human])
report("Forced agrees", [ours == theirs for ours, theirs in zip(forced, human, strict=True)])
report("Unforced answers", [ours != Answer.NA for ours in free])
report("Unforced is right", [a == b for a, b in zip(free, human, strict=True) if a != Answer.NA])

# A tie wins its share, so that the order of the objects plays no part.
wins = 0.0
for game in games:
    belief = guess_from(game.turns, game.scene)
    best = [t for t, p in zip(game.scene.objects, belief, strict=True) if p > max(belief) - 1e-9]
    wins += (game.target in best) / len(best)
chance = sum(1 / len(game.scene.objects) for game in games)
print(
    f"Guessed from the dialogue: {wins / len(games):.1%} of {len(games)} games "
    f"(a random guess: {chance / len(games):.1%})"
)
print(f"{1000 * seconds / len(asked):.2f} ms of CPU time an answer")
