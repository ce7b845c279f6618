"""What a file holds, and what is wrong with it. The readers do the judging."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import h5py
from msgspec import Raw, Struct, json

from whichone.data.coco import MAX_CANDIDATES, MIN_CANDIDATES, is_playable
from whichone.data.datasets import read_scenes
from whichone.data.features import read_features
from whichone.data.games import find_splits, iter_games
from whichone.data.objects import read_objects
from whichone.data.reading import BAD_CONTENT, a_few, read_start, read_text
from whichone.data.regions import INDEX, RegionStore
from whichone.data.yolo import is_yolo
from whichone.errors import InputError
from whichone.language.attributes import attributes_of, relations_of
from whichone.language.labels import spoken

_GAME_KEYS = {"qas", "dialogue_id", "object_id", "target_id"}
_COCO_KEYS = {"images", "annotations", "categories"}
_NO_LABELS = "no labels (enough for VDST, not for OCVD)"


class Report(Struct):
    holds: list[str]
    problems: list[str]


def check(path: Path) -> Report:
    """Read the whole of a file or a store, going on past every fault that allows it."""
    report = Report([], [])
    try:
        report.holds = _examiner(path)(path, report.problems)
    except InputError as error:
        report.problems.append(str(error))
    except OSError as error:
        report.problems.append(f"{error.filename or path}: {error.strerror or error}.")
    return report


def _examiner(path: Path) -> Callable[[Path, list[str]], list[str]]:
    if path.is_dir():
        if (path / INDEX).exists():
            return _store
        return _data_set if is_yolo(path) else _data_folder
    if is_yolo(path):
        return _data_set
    if h5py.is_hdf5(path):
        return _features
    if ".jsonl" in path.name.lower():
        return _games
    line = read_start(path).lstrip().partition(b"\n")[0]
    if not line.startswith((b"{", b"[")):
        # Even one box in base64 is longer than any word of a header.
        return _features if b"\t" in line and max(map(len, line.split())) > 20 else _objects
    if _GAME_KEYS & _keys(line):
        return _games
    text = read_text(path)
    if keys := _keys(text):
        return _data_set if _COCO_KEYS & keys else _games if _GAME_KEYS & keys else _objects
    # Broken JSON, or a list: the likeliest reader gives the most useful message.
    if '"qas"' in text:
        return _games
    return _data_set if '"images"' in text or '"annotations"' in text else _objects


def _keys(text: str | bytes) -> set[str]:
    with suppress(*BAD_CONTENT):
        return set(json.decode(text, type=dict[str, Raw]))
    return set()


def _games(path: Path, problems: list[str]) -> list[str]:
    games = list(iter_games(path, problems))
    if not games:
        return []
    statuses = Counter[str](game.status for game in games)
    answers = Counter(turn.answer.value for game in games for turn in game.turns)
    labels = {spoken(thing.label) for game in games for thing in game.scene.objects}
    images = {game.scene.id for game in games}
    holds = [
        f"games: {len(games):,}, images: {len(images):,}, categories: {len(labels):,}",
        f"status: {_tally(statuses)}",
        f"questions: {answers.total():,}" + (f", answered {_tally(answers)}" if answers else ""),
    ]
    if bare := sum(game.target is None for game in games):
        holds.append(f"games without objects: {bare:,} (they can be analysed, not trained on)")
    if silent := sum(not game.turns for game in games):
        holds.append(f"games without turns: {silent:,}")
    first = {game.id: game for game in reversed(games)}
    later = [game for game in games if game is not first[game.id]]
    if copies := [game.id for game in later if game == first[game.id]]:
        holds.append(f"exact copies of an earlier game: {len(copies):,} (ids {a_few(copies)})")
    if twice := dict.fromkeys(game.id for game in later if game != first[game.id]):
        problems.append(f"{path}: {len(twice):,} game ids are used twice or more: {a_few(twice)}.")
    return holds


def _data_folder(path: Path, problems: list[str]) -> list[str]:
    splits = find_splits(path).items()
    return [f"{split}: {line}" for split, file in splits for line in _games(file, problems)]


def _data_set(path: Path, problems: list[str]) -> list[str]:
    scenes = read_scenes(path, problems)
    labels = Counter(spoken(thing.label) for scene in scenes for thing in scene.objects)
    fit = sum(map(is_playable, scenes))
    wanted = f"{MIN_CANDIDATES} to {MAX_CANDIDATES} candidates"
    kind = "a YOLO data set" if is_yolo(path) else "COCO instances"
    if not fit:
        problems.append(f"{path}: no image has {wanted}, so it makes no games.")
    return [
        f"{kind}: {len(scenes):,} images, {fit:,} of them with {wanted}",
        f"{labels.total():,} candidates in {len(labels):,} categories: {_tally(labels)}",
    ]


def _features(path: Path, problems: list[str]) -> list[str]:
    counts, last = [], None
    for last in read_features([path], problems, duplicates=problems):
        counts.append(len(last.scene.objects))
    if last is None:
        return []
    labels = "Visual Genome labels" if last.scene.objects[0].label else _NO_LABELS
    span = " to ".join(map(str, sorted({min(counts), max(counts)})))
    return [
        f"region features of {len(counts):,} images, with {span} regions each",
        f"{last.features.shape[1]} features a region, {labels}",
    ]


def _store(path: Path, problems: list[str]) -> list[str]:
    store = RegionStore(path)
    if not store.is_intact():
        problems.append(f"{path} has changed since it was written. Copy or make it again.")
    return describe_store(store)


def describe_store(store: RegionStore) -> list[str]:
    labels = f"{len(store.labels):,} labels" if store.has_labels else _NO_LABELS
    return [
        f"a region store of {len(store.image_ids):,} images and {store.region_count:,} regions",
        f"{store.feature_size} features a region, {labels}",
        f"detector {store.detector or 'not recorded'}, fingerprint {store.fingerprint}",
    ]


def _objects(path: Path, problems: list[str]) -> list[str]:
    scene = read_objects(path)
    holds = [f"a list of {len(scene.objects)} objects in {scene.width:g} x {scene.height:g} pixels"]
    for thing in scene.objects:
        box = ", ".join(f"{side} {value:g}" for side, value in thing.box._asdict().items())
        words = [spoken(thing.label), *(f"also called {alias}" for alias in thing.aliases)]
        words += ["not " * (not known.true) + known.said for known in attributes_of(thing)]
        words += [f"{relation} {other.id}" for relation, other in relations_of(thing, scene)]
        holds.append(f"{thing.id}: {', '.join(words)} ({box})")
    return holds


def _tally(counts: Counter[str]) -> str:
    return a_few(f"{count:,} {name}" for name, count in counts.most_common())
