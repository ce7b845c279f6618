"""What is true of whole categories, written as in `nouns`. `*` stands for all labels not named."""

_HELD = (
    "cell phone .7, remote .65, umbrella .7, tennis racket .9, baseball bat .85, handbag .6, "
    "baseball glove .7, frisbee .55, surfboard .45, toothbrush .55, hot dog .45, wine glass .35"
)
_PORTABLE = (
    "kitchen, food, accessory, sports, indoor, electronic, tv .4, clock .5, toaster .7, "
    "potted plant .5, cat .6, dog .5, bird .5, chair .3, bicycle .3, microwave .3"
)
# What a thing is made of, and its shape, vary within most labels.
_ANY_OBJECT = "* .2, person 0, animal 0, food 0"
_WHEELED = "car, truck, bus, train, bicycle, motorcycle, skateboard, airplane .75, suitcase .45"

TRAITS = {
    "alive, living, living thing, living being, live, animate, breathe, life": "person, animal, "
    "potted plant .7",
    "inanimate, nonliving, non living, man made, manmade, artificial": "*, person 0, animal 0, "
    "potted plant .35, food .4",
    "an object, a object, a thing, an item": "* .9, person .12, animal .25",
    "eat, eaten, for eating": "food, bowl .3",
    "you drink, to drink, drink from, drink out, for drinking, drinkable": "cup, wine glass, "
    "bottle .75",
    "sit, sat, for sitting": "chair, couch, bench, toilet .8, bed .7, bicycle .7, motorcycle .7, "
    "horse .6, car .55, bus .55, truck .5, train .5, boat .5",
    "sleep, for sleeping, lie on, lay on": "bed, couch .7",
    "ride, for riding, ridden": "vehicle, horse .85, skateboard .85, surfboard .85, snowboard .85, "
    "skis .7, elephant .5",
    "drive, driven, for driving": "car, truck, bus, train .8, motorcycle .8, boat .6, bicycle .4",
    "engine, motor, motorized": "vehicle, bicycle 0, boat .6",
    "fly, flies": "airplane, kite, bird .9, frisbee .9, sports ball .4",
    "wings, winged": "airplane, bird, kite .4",
    "flying, in flight, airborne": "airplane .6, kite .8, bird .45, frisbee .6, sports ball .4, "
    "person .15, skateboard .2, snowboard .2, skis .2",
    "float, sail, swim": "boat, surfboard .8, bird .4",
    "move, movable": "person, animal, vehicle, sports .55, * .2",
    "wearable, worn, you wear, to wear, be worn, people wear": "tie, backpack .8, "
    "baseball glove .85, handbag .55, skis .55, snowboard .4",
    "held, being held, carried": f"{_HELD}, kitchen .4, food .35, accessory .45, sports .35, "
    "indoor .35, electronic .2, cat .2, dog .2, bird .2, person .15",
    "you hold, i hold, you hold it, i hold it, hold it, be held, be carried, handheld, hand held, "
    "carry it, you carry, i carry, portable, pick it up, be picked up, lift it": _PORTABLE,
    "bulky, heavy": "vehicle, furniture, appliance, animal, outdoor .6, cat 0, dog .4, bird 0, "
    "sheep .6, person .5, tv .5, toaster 0, microwave .5, sink .5, chair .5, potted plant .4, "
    "suitcase .5, surfboard .5, umbrella .4, skis .3, snowboard .3, kite .3, pizza .3, clock .3",
    "to cut, you cut, cut with, cut things, for cutting, sharp": "knife, scissors",
    "cook, for cooking, bake": "oven, microwave, toaster, bowl .3, spoon .3",
    "you read, to read, for reading, have pages": "book",
    "tell time, tell the time, tells time, show time": "clock, cell phone .4",
    "hold things, hold items, hold something, hold stuff, hold objects, holds things, to hold": (
        "bowl, cup, bottle .8, vase, wine glass, handbag, backpack, suitcase, refrigerator .8, "
        "dining table .6, sink .5"
    ),
    "hold liquid, hold water, holds liquid, holds water, contain liquid, contain water, "
    "hold liquids": "cup, bottle, wine glass, vase .8, sink .8, toilet .7, bowl .55",
    "play with, to play, for playing": "sports, teddy bear, remote .5",
    "wheels, wheeled, tires": _WHEELED,
    "two wheels, 2 wheels, two wheeler, 2 wheeler, two wheeled": "bicycle, motorcycle",
    "four wheels, 4 wheels, four wheeler, 4 wheeler, four wheeled": "car, truck .85, bus .75, "
    "skateboard .85",
    "legs": "person, animal, chair .85, dining table .85, bench .8, teddy bear .8, bed .4, "
    "couch .4",
    "four legs, 4 legs, four legged, 4 legged": "animal, bird 0, chair .75, dining table .7, "
    "bench .6",
    "two legs, 2 legs, two legged": "person, bird",
    "fur, furry, hairy, fluffy": "animal .85, bird .1, elephant .2, teddy bear",
    "feathers, beak": "bird",
    "tail": "animal, airplane .7, kite .6",
    "eyes, a face, a head, mouth": "person, animal, teddy bear",
    "a screen": "tv, laptop, cell phone",
    "buttons, keys": "keyboard, remote, laptop, cell phone .75, mouse .8, microwave .8, oven .6",
    "cord, plug, plugged": "electronic .6, cell phone .2, remote .2, appliance .7, sink 0, "
    "hair drier",
    "handle": "cup .55, suitcase .85, handbag .85, umbrella .8, knife .85, fork .7, spoon .7, "
    "tennis racket, baseball bat .7, refrigerator .85, oven .8, toothbrush .7, scissors .7, * .2",
    "metal, metallic, steel, iron, stainless, stainless steel": f"{_ANY_OBJECT}, "
    "vehicle .85, boat .5, fork, knife, spoon .8, scissors, "
    "fire hydrant, parking meter, stop sign .85, traffic light .8, appliance .72, bench .4, "
    "chair .3, laptop .4, clock .45, baseball bat .45, bowl .2",
    "wood, wooden": f"{_ANY_OBJECT}, car 0, bus 0, airplane 0, electronic 0, appliance 0, "
    "dining table .7, bench .68, chair .52, baseball bat .55, bed .35, "
    "skateboard .55, boat .35, spoon .2, clock .25",
    "plastic": f"{_ANY_OBJECT}, "
    "electronic .7, toothbrush, frisbee, bottle .48, cup .35, bowl .3, chair .25, "
    "fork .2, spoon .2, suitcase .35",
    "of glass, from glass, clear, transparent, see through": "wine glass, bottle .55, cup .52, "
    "vase .58, bowl .3, dining table .2, umbrella .15",
    "paper, cardboard": "book .9, cup .15, kite .3, bowl .15, handbag .15",
    "leather": "couch .3, chair .2, handbag .5, suitcase .3, backpack .2, baseball glove .9, "
    "sports ball .3",
    "ceramic, porcelain": "toilet, sink .7, vase .55, bowl .6, cup .45",
    "fabric, soft": "teddy bear, bed .85, couch .85, tie, backpack .65, handbag .55, umbrella .55, "
    "chair .35, animal .45, cat .55, kite .5, food .3, suitcase .45",
    "round, circular, circle, spherical": "sports ball, frisbee, orange, apple, donut, bowl .85, "
    "clock .85, pizza .7, cake .55, cup .55, vase .5, umbrella .55, wine glass .5, bottle .4, "
    "sink .45, toilet .4, dining table .35, stop sign .35, * .15, person 0, animal 0",
    "rectangular, rectangle, square": "electronic .78, mouse .15, book .8, appliance .75, "
    "sink .45, suitcase .8, bed .7, dining table .55, bench .55, bus .55, traffic light .55, * .15",
    "striped, stripes, stripped, stripy": "zebra, tie .48, * .3",
    "checked, plaid, checkered, chequered, tartan": "* .3",
    "floral, flowered, flowery": "* .3",
    "holding something, holding anything, carrying something": "* .3, person .44",
    "riding something": "person .3",
    "smiling": "person .44, teddy bear .4, dog .3",
    "sitting, seated, sitting down": "person .44, animal .35, teddy bear .6, * .3",
    "lying, laying, lying down, laying down": "* .3",
    "facing away, turned away, seen from behind": "* .3",
    "parked": "car .62, truck .6, motorcycle .6, bicycle .58, bus .45, boat .5, airplane .5",
    "standing, standing up, stand": "person .62, animal .68, * .45",
    "whole, entire, complete": "* .74",
    "hanging": "clock .7, tv .4, traffic light .7, tie .5, * .25",
}

# Where things are usually found, for "on the wall" when no wall is among the objects.
_TABLEWARE = "kitchen .75, food .72, vase .7, laptop .65, keyboard .72, mouse .72, book .4"
WHEREABOUTS = {
    "wall": "clock .72, tv .45, sink .35, microwave .35, toilet .35, * .12",
    "sky": "kite .9, airplane .6, bird .45, frisbee .6, sports ball .5, * .06",
    "water, sea, ocean, river, lake": "boat .9, surfboard .72, bird .5, person .55, * .15",
    "road, street": "vehicle .75, boat .05, airplane .2, train .15, person .42, * .25",
    "ground, floor": "furniture .68, vehicle .68, animal .65, outdoor .62, traffic light .2, "
    "person .58, suitcase .62, skateboard .6, skis .7, refrigerator .7, oven .6, * .25",
    "table, desk, counter, countertop, counter top": f"{_TABLEWARE}, cell phone .45, remote .45, "
    "tv .5, microwave .55, toaster .75, potted plant .45, scissors .55, * .12",
    "plate, tray, platter, dish": "food .72, fork .62, knife .52, spoon .45, bowl .3, * .05",
}

# The dictionary's names for what a class or a trait covers, for labels beyond COCO's. The first
# table leaves no doubt: what the dictionary files elsewhere is not of that class.
SHARP_CLASSES = {
    "alive": "organism",
    "person": "person",
    "animal": "animal",
    "mammal": "mammal",
    "vehicle": "vehicle",
    "food": "food",
    "eat": "food",
    "fruit": "fruit",
    "vegetable": "vegetable",
    "meat": "meat",
}
LOOSE_CLASSES = {
    "drink": "beverage",
    "dessert": "dessert, baked goods",
    "furniture": "furniture",
    "appliance": "home appliance",
    "electronic": "electronic equipment",
    "utensil": "utensil, cutlery",
    "kitchen item": "tableware, kitchen utensil, crockery",
    "container": "container",
    "tool": "tool",
    "toy": "plaything",
    "sport": "sports equipment",
    "clothing": "clothing, footwear",
    "wearable": "clothing, footwear, jewelry, spectacles",
    "you hold": "hand tool, tableware, writing implement, edible fruit, cutlery",
    "bulky": "vehicle, furniture, building, tree",
}
