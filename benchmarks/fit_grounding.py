"""Fits the grounder's weights on the tune files, and writes them into the package.

WHICHONE_DATA=... python benchmarks/fit_grounding.py
"""

from pathlib import Path
from random import Random

import numpy as np
from described import MATERIALS, described, labelled, rivals
from safetensors.numpy import save
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from whichone.game import View
from whichone.grounding import descriptions, questions, ranking
from whichone.grounding.fitted import FILE, fitted
from whichone.grounding.listener import Listener
from whichone.language.colour_names import COLOURS
from whichone.vision.photo import load_photo
from whichone.vision.siglip import siglip

# A probe starts from the difference between texts for its look and against it.
_EXCLUSIVE = {
    "person": (
        {c: [f"a person wearing a {c} shirt", f"a person in a {c} jacket"] for c in COLOURS},
        {"man": ["a man", "a boy"], "woman": ["a woman", "a girl"]},
        {pose: [f"a person {pose}", pose] for pose in ("standing", "sitting")},
    ),
    "thing": (
        {c: [f"a {c} object", f"it is {c}", f"a {c} one", c] for c in COLOURS},
        {m: [f"made of {m}", f"a {m} object"] for m in MATERIALS},
    ),
}
_PLAIN = ["a person", "a person in a shirt"]
_CONTRASTS = {
    "person child": (
        ["a child", "a little boy", "a little girl"],
        ["an adult", "a man", "a woman"],
    ),
    "person hat": (["a person wearing a hat", "a person in a cap", "a helmet"], [*_PLAIN, "hair"]),
    "person glasses": (["a person wearing glasses", "a person in sunglasses"], _PLAIN),
    "person suit": (["a person in a suit", "a suit and tie"], _PLAIN),
    "person jacket": (["a person in a jacket", "a person in a coat"], _PLAIN),
    "person dress": (["a woman in a dress"], ["a woman in a shirt", "a person in trousers"]),
    "person shorts": (["a person in shorts"], ["a person in trousers", *_PLAIN]),
    "person striped": (["a person in a striped shirt"], _PLAIN),
    "person checked": (["a person in a plaid shirt", "a person in a checked shirt"], _PLAIN),
    "person away": (["a person seen from behind", "a person's back"], ["a person's face", *_PLAIN]),
    "person smiling": (["a smiling person"], ["a serious person", "a person"]),
    "person holding": (["a person holding something", "something in a hand"], _PLAIN),
    "person riding": (["a person riding a bike", "a person riding a horse"], _PLAIN),
    "thing striped": (["a striped object", "stripes"], ["an object", "a plain object"]),
}
# How the labelled looks are put to the model as free words, to calibrate those.
_FREE_WORDS = {
    **{look: f"wearing a {look}" for look in ("hat", "suit", "tie", "jacket", "dress")},
    **{look: f"wearing {look}" for look in ("glasses", "shorts")},
    **{look: look for look in ("smiling", "standing", "sitting")},
    "riding": "riding a bike",
}
# The penalties on a probe's own slope, bias and direction. They keep it near its group's.
SLOPE, BIAS, DIRECTION = 3.0, 0.3, 0.1


def logistic(features, truth, penalty, weights=1.0):
    def loss(w):
        logits = features @ w
        cost = (weights * (np.logaddexp(0, logits) - truth * logits)).sum() + penalty * w @ w / 2
        return cost, features.T @ (weights * (expit(logits) - truth)) + penalty * w

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x


def conditional_logit(cases):
    def loss(w):
        cost, gradient = 0.1 * w @ w / 2, 0.1 * w
        for features, target in cases:
            logs = log_softmax(features @ w)
            cost, gradient = (
                cost - logs[target],
                gradient + np.exp(logs) @ features - features[target],
            )
        return cost, gradient

    return minimize(loss, np.zeros(cases[0][0].shape[1]), jac=True, method="L-BFGS-B").x


def heard(photos):
    return [(Listener(View(one.scene, photo=load_photo(one.photo))), one) for one in photos]


def directions():
    """Groups of probes that share a calibration, each with its direction."""

    def mean(texts):
        return siglip().texts(texts).mean(axis=0)

    for subject, groups in _EXCLUSIVE.items():
        for group in groups:
            means = {f"{subject} {look}": mean(texts) for look, texts in group.items()}
            yield {name: own - np.mean(list(means.values()), axis=0) for name, own in means.items()}
    yield {name: mean(yes) - mean(no) for name, (yes, no) in _CONTRASTS.items()}


def examples(photos, name):
    subject, _, look = name.partition(" ")
    for listener, one in photos:
        judge = listener.judge
        for at in one.looks:
            suits = judge.kinds.people[at] == (subject == "person") and judge.sight.visible[at]
            if suits and (truth := one.truth(at, look)) is not None:
                yield judge.sight, at, truth


def fit_probes(photos):
    for group in directions():
        found = {name: list(examples(photos, name)) for name in group}
        rows = {n: np.vstack([s.probe_features(n, [at]) for s, at, _ in found[n]]) for n in group}
        truth = {name: np.array([case[2] for case in found[name]], float) for name in group}
        # As a matrix from a probe's features to the group's three: likeness, pixels and 1.
        shared, blocks = {}, []
        for at, (name, direction) in enumerate(group.items()):
            likeness = rows[name][:, :-2] @ direction
            shared[name] = np.zeros((len(direction) + 2, 3))
            shared[name][:, 0] = np.r_[direction, 0, -likeness.mean()] / likeness.std()
            shared[name][-2:, 1:] = np.eye(2)
            three = rows[name] @ shared[name]
            blocks.append(np.hstack([three, np.kron(np.eye(len(group))[at], three[:, ::2])]))
        penalty = np.r_[0.01, 0.01, 0.01, np.tile([SLOPE, BIAS], len(group))]
        w = logistic(np.vstack(blocks), np.concatenate(list(truth.values())), penalty)
        for at, name in enumerate(group):
            slope, bias = w[3 + 2 * at : 5 + 2 * at]
            start = shared[name] @ (w[:3] + np.array([slope, 0, bias]))
            yield name, refined(start, rows[name], truth[name])
            yield f"{name} rate", truth[name].mean(keepdims=True)


def refined(start, rows, truth):
    """The probe, turned a little towards the labels."""
    centre = rows[:, :-2].mean(axis=0)
    centred, offsets = rows[:, :-2] - centre, rows @ start

    def loss(w):
        logits = offsets + centred @ w
        cost = (np.logaddexp(0, logits) - truth * logits).sum() + DIRECTION * w @ w / 2
        return cost, centred.T @ (expit(logits) - truth) + DIRECTION * w

    turn = minimize(loss, np.zeros(len(centre)), jac=True, method="L-BFGS-B").x
    return start + np.r_[turn, 0, -centre @ turn]


def fit_trust(photos, folds=3):
    """How far each probe's yes holds on photographs that it was not fitted to, as a factor on its
    log odds. Colours share one, and so do materials."""
    yeses, families = {}, {}
    for fold in range(folds):
        probes = dict(fit_probes([one for at, one in enumerate(photos) if at % folds != fold]))
        for name in (name for name in probes if not name.endswith(" rate")):
            subject, _, look = name.partition(" ")
            group = next((group for group in (COLOURS, MATERIALS) if look in group), look)
            family = families[name] = subject, group
            for sight, at, truth in examples(photos[fold::folds], name):
                odds = sight.probe_features(name, [at])[0] @ probes[name]
                # One doubtful yes to begin with, so that a probe seldom tried is little trusted.
                yeses.setdefault(family, [(2, True), (2, False)]).extend(
                    [(odds, truth)] * int(odds > 0)
                )
    for name, family in families.items():
        odds, truth = np.array(yeses[family], float).T
        yield f"{name} trust", logistic(odds[:, None], truth, 0.01).clip(0, 1)


def usual_crops(photos):
    for subject in ("person", "thing"):
        cases = examples(photos, f"{subject} black")
        yield f"usual {subject}", np.mean([s.vectors([at])[0] for s, at, _ in cases], axis=0)


def said_of(photos):
    for listener, one in photos:
        for text, target in one.descriptions:
            options, shown = descriptions.read(listener, text)
            if options:
                yield listener, listener.judge.likeliest_reading(options[0]), shown, target


def fit_rounds(photos):
    for name in ("first round", "second round"):
        cases = []
        for listener, said, text, target in said_of(photos):
            judge, seen = listener.judge, listener.judge.nobody
            if name == "second round":
                seen = ranking.shortlist(judge, ranking.glance(judge, said, None), None)
                if not (said.words and seen[target]):
                    continue
            columns = ranking.features(judge, said, text, judge.parts(said, seen), seen)
            rows, kept = np.stack(list(columns.values()), axis=1), seen | ~seen.any()
            cases.append((rows[kept], kept[:target].sum()))
        weights = conditional_logit(cases)
        print(name, dict(zip(columns, weights.round(2).tolist(), strict=True)))
        yield name, weights


def strangers(photos):
    """Each description that tells of looks, with a like object in another photograph."""
    cases = [
        case for case in said_of(photos) if case[1].unknown or case[1].colours or case[1].links
    ]
    random = Random(0)
    for listener, said, text, target in cases:
        label = listener.judge.kinds.labels[target]
        others = [
            c for c in cases if c[0] is not listener and c[0].judge.kinds.labels[c[3]] == label
        ]
        if others:
            other, _, _, at = random.choice(others)
            yield said, text, (listener, target), (other, at)


def fit_shows(looked, photos):
    cases = [
        (sight.shows_features(words, False, [at])[0], truth)
        for look, words in _FREE_WORDS.items()
        for sight, at, truth in examples(looked, f"person {look}")
    ]
    features, truth = map(np.array, zip(*cases, strict=True))
    # People ask what they suspect, so a yes is about as common as a no.
    weights = np.where(truth, 1, truth.mean() / (1 - truth.mean()))
    pairs = [
        listener.judge.sight.shows_features(text, True, [at])[0]
        for _, text, *both in strangers(photos)
        for listener, at in both
    ]
    truth = np.r_[truth, [1, 0] * (len(pairs) // 2)]
    return logistic(np.vstack([features, pairs]), truth, 0.01, np.r_[weights, [0.5] * len(pairs)])


def evidence(listener, said, text, at):
    verdict = listener.judge.fit(said, np.arange(len(listener.judge.nobody)) == at)
    return questions.evidence(listener.judge, said, text, verdict)[at]


def fit_picked(photos):
    rows = []
    for listener, said, text, target in said_of(photos):
        for at in [target, *rivals(listener.judge.layout.scene, target)[:1]]:
            rows.append((evidence(listener, said, text, at), at == target, 1))
    rows += [
        (evidence(o, said, text, at), False, 0.3) for said, text, _, (o, at) in strangers(photos)
    ]
    features, truth, weights = map(np.array, zip(*rows, strict=True))
    return logistic(features, truth, 0.01, weights)


if __name__ == "__main__":
    looked, photos = heard(labelled("tune")), heard(described("tune"))
    weights = fitted()  # Each stage is fitted over the ones before it.
    weights.update(fit_probes(looked))
    weights.update(fit_trust(looked))
    weights.update(usual_crops(looked))
    weights["any text"] = siglip().texts([case[2] for case in said_of(photos)]).mean(axis=0)
    weights["shows"] = fit_shows(looked, photos)
    weights.update(fit_rounds(photos))
    weights["picked"] = fit_picked(photos)
    Path(str(FILE)).write_bytes(save({name: w.astype(np.float32) for name, w in weights.items()}))
    print({name: weights[name].round(2).tolist() for name in ("shows", "picked")})
