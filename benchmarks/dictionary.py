"""Writes the dictionary of things from WordNet 3.0.

    python benchmarks/dictionary.py WORDNET_FOLDER

The folder holds index.sense, data.noun and data.adj, as Debian's wordnet packages do.
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from whichone.language.english.dictionary import FILE

ANIMAL, ARTIFACT, BODY, FOOD, OBJECT, PERSON, PLANT, SUBSTANCE = 5, 6, 8, 13, 17, 18, 20, 27
PHYSICAL = {ANIMAL, ARTIFACT, BODY, FOOD, OBJECT, PERSON, PLANT, SUBSTANCE}
TOPS = {"animal", "person", "plant", "food", "organism"}  # WordNet files these apart.
PARTS = {"1": "noun", "2": "verb", "3": "adjective", "4": "adverb", "5": "adjective"}
PERSONAL = (
    "ill health, disability, mental illness, sick person, religious person, religion, criminal, "
    "homosexual, person of color, inhabitant, migrant, unfortunate"
)
MOST_SENSES = 4

folder = Path(sys.argv[1])
lines = (folder / "data.noun").read_text("utf-8").splitlines()
licence = "\n".join(line.strip().partition(" ")[2] for line in lines if line.startswith(" "))
parents = {line[:8]: re.findall(r"@ (\d{8}) n", line) for line in lines if line[0] != " "}
adjectives = (folder / "data.adj").read_text("utf-8").splitlines()
pertains = {line[:8]: re.findall(r"\\ (\d{8}) n", line) for line in adjectives}
spelled = {(line[:8], w) for line in lines + adjectives for w in line.partition("|")[0].split()}

found, uses, meanings = defaultdict(list), defaultdict(Counter), defaultdict(list)
for line in (folder / "index.sense").read_text("utf-8").splitlines():
    key, concept, rank, count = line.split()
    lemma, part, field = re.match(r"(.*)%(\d):(\d\d)", key).groups()
    word, part, field = re.sub("[_-]", " ", lemma), PARTS[part], int(field)
    proper = (concept, lemma.title()) in spelled
    if rank == "1":
        meanings[word].append((part, concept, proper and (part == "adjective" or field == PERSON)))
    physical = part == "noun" and (field in PHYSICAL or (field == 3 and word in TOPS))
    if physical and (concept, lemma) in spelled and re.fullmatch(r"[a-z]{3,}( [a-z]+)?", word):
        part = "thing"
        obscure = field in (ANIMAL, PLANT, PERSON, BODY, SUBSTANCE) and " " in word
        if not obscure or int(count):
            found[word].append((int(rank), field, concept))
    uses[word][part] += int(count) + 0.3

senses = {}
for word, listed in sorted(found.items()):
    # A tool and a dish are also people, in slang, and a hammer is a bone.
    first = min(listed)[1]
    plain = [s for s in sorted(listed) if s[1] not in (PERSON, BODY) or s[1] == first]
    if uses[word]["thing"] > uses[word]["adjective"]:
        senses[word] = [concept for _, _, concept in plain[:MOST_SENSES]]

concepts = list(dict.fromkeys(concept for listed in senses.values() for concept in listed))
number = {concept: at for at, concept in enumerate(concepts)}
for concept in concepts:
    for parent in parents[concept]:
        if parent not in number:
            number[parent] = len(concepts)
            concepts.append(parent)

roots = {c for name in PERSONAL.split(", ") for part, c, _ in meanings[name] if part == "noun"}


@cache
def under_a_root(concept):
    return concept in roots or any(map(under_a_root, parents[concept]))


def personal(word):
    """Of a people, a faith or an illness, in the word's commonest use."""
    usual = uses[word].most_common(1)[0][0].replace("thing", "noun")
    return any(
        proper or any(map(under_a_root, [concept] if part == "noun" else pertains[concept]))
        for part, concept, proper in meanings[word]
        if part == usual and part in ("noun", "adjective")
    )


words = sorted(word for word in uses if word.isalpha())
dictionary = {
    "licence": licence,
    "senses": {word: [number[concept] for concept in listed] for word, listed in senses.items()},
    "parents": [[number[parent] for parent in parents[concept]] for concept in concepts],
    "ambiguous": [word for word in senses if uses[word]["thing"] < 0.4 * uses[word].total()],
    "verbs": [word for word in words if uses[word]["verb"] > 0.5],
    "personal": [word for word in words if personal(word)],
    "other_words": [word for word in words if word not in senses and uses[word].total() > 0.5],
}
Path(str(FILE)).write_bytes(gzip.compress(json.dumps(dictionary).encode(), mtime=0))
print({name: len(listed) for name, listed in dictionary.items()})
