"""Writes the dictionary of things from WordNet 3.0.

    python benchmarks/dictionary.py WORDNET_FOLDER

The folder holds data.noun and index.sense, as Debian's wordnet-base and wordnet-sense-index do.
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from whichone.language.english.dictionary import FILE

ANIMAL, ARTIFACT, BODY, FOOD, OBJECT, PERSON, PLANT, SUBSTANCE = 5, 6, 8, 13, 17, 18, 20, 27
PHYSICAL = {ANIMAL, ARTIFACT, BODY, FOOD, OBJECT, PERSON, PLANT, SUBSTANCE}
TOPS = {"animal", "person", "plant", "food", "organism"}  # WordNet files these apart.
MOST_SENSES = 4

folder = Path(sys.argv[1])
lines = (folder / "data.noun").read_text("utf-8").splitlines()
licence = "\n".join(line.strip().partition(" ")[2] for line in lines if line.startswith(" "))
parents = {line[:8]: re.findall(r"@ (\d{8}) n", line) for line in lines if line[0] != " "}
common = {(line[:8], word) for line in lines for word in line.partition("|")[0].split()}

found, uses, uses_as_thing = defaultdict(list), Counter(), Counter()
for line in (folder / "index.sense").read_text("utf-8").splitlines():
    key, concept, rank, count = line.split()
    lemma, part, field = re.match(r"(.*)%(\d):(\d\d)", key).groups()
    word, field = re.sub("[_-]", " ", lemma), int(field)
    uses[word] += int(count) + 0.3
    physical = part == "1" and (field in PHYSICAL or (field == 3 and word in TOPS))
    if physical and (concept, lemma) in common and re.fullmatch(r"[a-z]{3,}( [a-z]+)?", word):
        uses_as_thing[word] += int(count) + 0.3
        obscure = field in (ANIMAL, PLANT, PERSON, BODY, SUBSTANCE) and " " in word
        if not obscure or int(count):
            found[word].append((int(rank), field, concept))

senses = {}
for word, listed in sorted(found.items()):
    # A tool and a dish are also people, in slang, and a hammer is a bone.
    first = min(listed)[1]
    plain = [s for s in sorted(listed) if s[1] not in (PERSON, BODY) or s[1] == first]
    senses[word] = [concept for _, _, concept in plain[:MOST_SENSES]]

concepts = list(dict.fromkeys(concept for listed in senses.values() for concept in listed))
number = {concept: at for at, concept in enumerate(concepts)}
for concept in concepts:
    for parent in parents[concept]:
        if parent not in number:
            number[parent] = len(concepts)
            concepts.append(parent)

dictionary = {
    "licence": licence,
    "senses": {word: [number[concept] for concept in listed] for word, listed in senses.items()},
    "parents": [[number[parent] for parent in parents[concept]] for concept in concepts],
    "ambiguous": [word for word in senses if uses_as_thing[word] < 0.4 * uses[word]],
    "other_words": sorted(w for w in uses if w not in senses and w.isalpha() and uses[w] > 0.5),
}
Path(str(FILE)).write_bytes(gzip.compress(json.dumps(dictionary).encode(), mtime=0))
print(f"{len(senses):,} names of things, {len(dictionary['other_words']):,} other words")
