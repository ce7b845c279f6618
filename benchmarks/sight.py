"""The wait for the vision model, beside the same model as transformers runs it by default.

    WHICHONE_DATA=... python benchmarks/sight.py [PHOTOS]

The work is that of one turn at its worst: six new crops and one new text. The last rows time whole
calls on a photo that was never seen. All times are medians, with the model already loaded.
"""

import sys
import time
from itertools import islice
from statistics import median

import numpy as np
import torch
from described import described
from transformers import AutoModel, AutoProcessor

from whichone.game import View
from whichone.grounding import firm_answer, ground_description, looks, warm_up
from whichone.grounding.ranking import MOST_COMPARED
from whichone.hardware import native_bfloat16
from whichone.vision.photo import load_photo
from whichone.vision.siglip import SIGLIP, Siglip, crop

COUNT = int(sys.argv[1]) if sys.argv[1:] else 7
crowded = (one for one in described("tune") if len(one.scene.objects) >= MOST_COMPARED)
cases = [(load_photo(p), scene, *said[0]) for p, scene, said in islice(crowded, 3 * COUNT)]


def report(name, work, cases=cases[:COUNT]):
    waits, spent = [], []
    for case in cases:
        start, cpu = time.perf_counter(), time.process_time()
        work(*case)
        waits.append(time.perf_counter() - start)
        spent.append(time.process_time() - cpu)
    print(f"| {name} | {median(waits):.2f} | {median(spent):.2f} |", flush=True)


def largest(scene):
    return sorted(scene.objects, key=lambda thing: -thing.box.area)[:MOST_COMPARED]


def by_default():
    model = AutoModel.from_pretrained(SIGLIP.name, revision=SIGLIP.revision)
    processor = AutoProcessor.from_pretrained(SIGLIP.name, revision=SIGLIP.revision)

    @torch.inference_mode()
    def work(photo, scene, text, target):
        boxes = (thing.box for thing in largest(scene))
        crops = [photo.crop((x, y, x + width, y + height)) for x, y, width, height in boxes]
        model(
            **processor(
                text=[text], images=crops, padding="max_length", max_length=64, return_tensors="pt"
            )
        )

    return work


def by_whichone(bfloat16):
    model = Siglip(bfloat16)

    def work(photo, scene, text, target):
        model.encode_crops([crop(photo, scene, thing.box) for thing in largest(scene)])
        model.encode_texts([text])

    return work


def ask(photo, scene, text, target):
    among = np.array([thing in largest(scene) for thing in scene.objects])
    looks(View(scene, photo=photo), among)


def describe(photo, scene, text, target):
    ground_description(text, View(scene, photo=photo))


def reply(photo, scene, text, target):
    firm_answer(f"is it the {text}?", View(scene, photo=photo), target)


print(f"{torch.get_num_threads()} threads\n| Work | Seconds | CPU seconds |\n|---|---|---|")
report("transformers' defaults", by_default())
report("whichone, float32", by_whichone(False))
if native_bfloat16(torch.device("cpu")):
    report("whichone, bfloat16", by_whichone(True))
warm_up()
report("Choosing looks to ask of six objects", ask)
report("Reading a description", describe, cases[COUNT : 2 * COUNT])
report("Answering a question", reply, cases[2 * COUNT :])
