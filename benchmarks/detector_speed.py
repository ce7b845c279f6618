"""The wait from a photo's bytes to the first question, beside transformers' default way.

    WHICHONE_DATA=... python benchmarks/detector_speed.py [float32]

Each figure is the median over warm runs on different photographs.
"""

import os
import statistics
import sys
import time
from pathlib import Path

import torch
import transformers

import whichone
from whichone.hardware import best_device
from whichone.vision import fast
from whichone.vision.detector import DETR, OWL_VIT
from whichone.vision.hub import model_folder
from whichone.vision.hugging_face import quiet
from whichone.vision.kinds import KINDS
from whichone.vision.perceive import look_for, perceive
from whichone.vision.photo import load_photo

RUNS = 5


def timed(what, work, inputs):
    """The first input warms up."""
    seconds = []
    for one in inputs:
        start = time.perf_counter()
        work(one)
        seconds.append(time.perf_counter() - start)
    print(f"{what}: {statistics.median(seconds[1:]):.3f} s", flush=True)
    return statistics.median(seconds[1:])


def pipeline(task, model):
    with quiet():
        return transformers.pipeline(task, model=str(model_folder(model)))


def by_default(data, names):
    """With as many names as one call takes. The zero-shot pipeline would make a call for each."""
    photo = load_photo(data)
    detr(photo)
    inputs = processor(text=[names], images=photo, return_tensors="pt").to(owl.device)
    with torch.inference_mode():
        processor.post_process_grounded_object_detection(owl(**inputs))


if sys.argv[1:] == ["float32"]:
    fast.native_bfloat16 = lambda device: False
print(f"{fast.fast_dtype(best_device())}, {torch.get_num_threads()} threads")
paths = sorted(Path(os.environ["WHICHONE_DATA"], "photos").glob("*.jpg"))[: 2 * (RUNS + 1)]
photos, others = ([path.read_bytes() for path in paths[start::2]] for start in (0, 1))

ours = timed("perceive", perceive, photos)
timed("perceive, the same photo again", perceive, photos)
view = perceive(photos[0])
timed("look_for, a new name", lambda n: look_for(view, f"gadget {n}"), range(RUNS + 1))
timed("start, to the first question", lambda data: whichone.start(data).question, others)

detr = pipeline("object-detection", DETR)
owl = pipeline("zero-shot-object-detection", OWL_VIT).model
processor = transformers.AutoProcessor.from_pretrained(model_folder(OWL_VIT))
for what, names in ((f"the same {len(KINDS)} names", list(KINDS)), ("one name", ["cup"])):
    theirs = timed(f"transformers, {what}", lambda data, n=names: by_default(data, n), photos)
    print(f"  {theirs / ours:.1f} times as long as perceive")
