"""How often the colours that `with_colours` gives are right.

    WHICHONE_DATA=... python benchmarks/colours.py

The labels are those of colour_labels.csv (see `described.labelled`).
"""

from described import labelled

from whichone.vision.colours import with_colours
from whichone.vision.photo import load_photo

for split in ("tune", "test"):
    right, count = [], 0
    for photo, scene, colours, only_colours in labelled(split):
        if only_colours:
            things = with_colours(scene, load_photo(photo)).objects
            right += [colour in colours[at] for at in colours for colour in things[at].attributes]
            count += len(colours)
    print(
        f"{split}: sure of {len(right)} of {count} objects ({len(right) / count:.1%}); "
        f"right on {sum(right)} ({sum(right) / len(right):.1%})"
    )
