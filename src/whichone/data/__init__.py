"""Files in and out: games, COCO annotations, regions and the vocabulary."""
