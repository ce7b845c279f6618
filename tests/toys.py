"""Small scenes, games and models that many tests share."""

import json
from random import Random

import numpy as np
import torch
from msgspec.structs import replace

from whichone.data.vocabulary import END, Vocabulary
from whichone.evaluation.tracks import draw_games, simulate
from whichone.game import Answer, Box, Object, Scene, Turn, View
from whichone.hardware import precision
from whichone.models import fast
from whichone.models.build import build
from whichone.models.config import QuestionerConfig
from whichone.players.dialogue import Dialogue
from whichone.players.neural import TeacherForcing
from whichone.training.presets import MODELS

LABELS = ["cat", "cup", "dog", "person"]
WORDS = ["a", "cat", "cup", "dog", "is", "it", "left"]


def scene(random, objects=None, labels=LABELS, id=0):
    things = (
        Object(i, random.choice(labels), Box(*(random.uniform(12, 100) for _ in range(4))))
        for i in range(objects or random.randint(3, 7))
    )
    return Scene(200, 240, tuple(things), id)


def games(count, seed=0, labels=LABELS):
    random = Random(seed)
    scenes = [scene(random, labels=labels, id=1000 * seed + i) for i in range(count // 2)]
    return simulate(draw_games(scenes, count, seed), seed)


def coco_file(path, scenes):
    labels = sorted({thing.label for scene in scenes for thing in scene.objects})
    annotations = [
        {"id": 100 * s.id + t.id, "image_id": s.id, "category_id": labels.index(t.label) + 1}
        | {"bbox": list(t.box)}
        for s in scenes
        for t in s.objects
    ]
    images = [{"id": s.id, "width": s.width, "height": s.height} for s in scenes]
    categories = [{"id": i, "name": label} for i, label in enumerate(labels, 1)]
    path.write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )
    return path


def model(name, features=0, words=WORDS, seed=0):
    """Tiny, with weights large enough for every part to matter."""
    config = replace(MODELS[name], width=8)
    if isinstance(config, QuestionerConfig):
        config = replace(config, hidden=6, regions=9, features=features)
    torch.manual_seed(seed)
    built = build(config, Vocabulary(words, LABELS))
    with torch.no_grad():
        for name, parameter in built.named_parameters():
            parameter *= 60 if name == "attention.weight" else 8 if "score" in name else 2.5
    return built.eval()


def dialogues(count, features=0, seed=0, rounds=None):
    """Of different lengths, about scenes of different sizes."""
    random, made = Random(seed), []
    for index in range(count):
        own = scene(random, id=index)
        rows = np.random.default_rng(index).random((len(own.objects), features), np.float32)
        turns = tuple(
            Turn(
                " ".join(random.choices(WORDS, k=random.randint(1, 5))) + "?",
                random.choice(list(Answer)),
            )
            for _ in range(random.randint(1, 4) if rounds is None else rounds)
        )
        made.append(Dialogue(View(own, rows if features else None), 8, turns=turns))
    return made


def allowed(logits, position, max_tokens):
    """The rules of a question, written plainly: a word first, and "?" by the last position."""
    word, position = torch.arange(logits.shape[1]), position[:, None]
    may_come = ((word > END) & (position < max_tokens - 1)) | ((word == END) & (position > 0))
    return logits.masked_fill(~may_come, -torch.inf)


def loss(model, dialogues, bfloat16):
    """Of the words and of the last belief, so that it reaches the decoder and the tracker."""
    with precision(torch.device("cpu"), bfloat16):
        twin = fast.accelerated(model)
        output = TeacherForcing(model).read(dialogues, twin=twin)
        nll = twin.word_losses(output)[0].sum()
    return nll - output.beliefs[:, -1, 0].log().sum()
