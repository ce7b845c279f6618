"""How often what whichone sees of colours, clothes, poses and materials is right.

    WHICHONE_DATA=... python benchmarks/looks.py [tune]

Each look that it may ask about is put to each labelled object (see `described.labelled`).
"""

import sys
from collections import defaultdict

import numpy as np
from described import labelled

from whichone.game import View
from whichone.grounding.looks import CLEAR, LAST_RESORT, OF_PEOPLE, OF_THINGS
from whichone.grounding.questions import SURE, verdict_on
from whichone.vision.photo import load_photo

LABELS = {"stripes": "striped", "plaid": "checked"}

results = defaultdict(list)
for one in labelled(sys.argv[1] if sys.argv[1:] else "test"):
    photo, things = load_photo(one.photo), one.scene.objects
    people = np.array([thing.label == "person" for thing in things])
    chosen = np.isin(range(len(things)), list(one.looks))
    for sees in (True, False):
        view = View(one.scene, photo=photo, sees=sees)
        for table, among in ((OF_PEOPLE | LAST_RESORT, people), (OF_THINGS, ~people)):
            for topic, options in table.items() if (among & chosen).any() else ():
                if not sees and "colour" not in topic:
                    continue
                for words in options:
                    label = words.removesuffix(" top").removesuffix(" something").split()[-1]
                    truths = {at: one.truth(at, LABELS.get(label, label)) for at in one.looks}
                    known = [at for at in truths if among[at] and truths[at] is not None]
                    if known:
                        verdict = verdict_on(f"is it {words}?", view, among & chosen)
                        name = topic if sees else f"{topic}, from pixels alone"
                        results[name] += [(*verdict[:, at], truths[at]) for at in known]

print("| Topic | Objects that have it | Clearly seen | Right, of those | Firmly denied |")
print("|---|---|---|---|---|")
for topic, rows in sorted(results.items()):
    low, best, high, truth = np.array(rows).T
    clear, has = (best >= CLEAR) & (low > 0), truth == 1
    denied = (high[has] <= 1 - SURE).mean() if has.any() else 0
    right = f"{truth[clear].mean():.0%} (stated {best[clear].mean():.0%})" if clear.any() else ""
    print(f"| {topic} | {has.sum()} | {clear.sum()} | {right} | {denied:.0%} |")
