"""What people call things, and the COCO labels that each word covers.

A number after a label is the chance that the word fits it. Near one half, the label alone cannot
tell: a person may or may not be a woman. A COCO super-category stands for all its labels.
"""

NOUNS = {
    "person, human, human being, people, someone, somebody, individual, anyone": "person",
    "man, guy, male, dude, gentleman, gent": "person .68",
    "adult, player, skier, surfer, skater, skateboarder, snowboarder, rider": "person .68",
    "woman, lady, female, girl, mom, mother, bride": "person .46",
    "boy, child, kid, toddler, baby, teen, teenager": "person .44",
    "batter, batsman, catcher, pitcher, umpire, referee, coach, driver, passenger, spectator, "
    "audience, crowd, groom, cop, officer, policeman, soldier, chef, photographer, biker, cyclist, "
    "worker, pedestrian": "person .46",
    "hand, arm, leg, foot, head, face, finger, body, body part": "person .4",
    "bicycle, cycle, bicycles": "bicycle, motorcycle .3",
    "bike": "bicycle, motorcycle",
    "motorcycle, motorbike, motor bike, motor cycle, scooter, moped": "motorcycle",
    "car, automobile, auto, sedan": "car, truck .4",
    "taxi, cab, jeep, suv, minivan": "car .6, truck .4",
    "van": "car .55, truck .7, bus .3",
    "truck, lorry, pickup, pickup truck, firetruck, fire truck, trailer, tractor": "truck, car .15",
    "bus, double decker": "bus",
    "train, tram, locomotive, train car, railcar, subway": "train",
    "trolley, carriage, wagon": "train .7, bus .4",
    "airplane, plane, aeroplane, air plane, aircraft, jet, flight, helicopter": "airplane",
    "boat, ship, sailboat, yacht, canoe, kayak, ferry, vessel, raft": "boat",
    "traffic light, stoplight, stop light, signal, traffic signal, signal light": "traffic light",
    "light, street light, streetlight": "traffic light .85",
    "fire hydrant, hydrant": "fire hydrant",
    "stop sign, sign, signboard, sign board, street sign, road sign, traffic sign": "stop sign, "
    "traffic light .3",
    "parking meter, meter": "parking meter",
    "bench, pew": "bench",
    "bird": "bird",
    "duck, goose, swan, pigeon, seagull, gull, parrot, owl, penguin, hen": "bird .7",
    "chicken": "bird .6",
    "cat, kitten, kitty": "cat",
    "dog, puppy, pup, doggy": "dog",
    "horse, pony, foal": "horse",
    "donkey": "horse .5",
    "sheep, lamb, ram, ewe": "sheep",
    "goat": "sheep .7",
    "cow, cattle, bull, calf, ox, buffalo": "cow",
    "bear": "bear, teddy bear",
    "backpack, back pack, rucksack, knapsack, bookbag": "backpack, handbag .3",
    "umbrella, parasol": "umbrella",
    "handbag, hand bag, purse, tote": "handbag, backpack .3",
    "bag": "handbag, backpack, suitcase .8",
    "tie, necktie, bowtie, bow tie": "tie",
    "suitcase, suit case, briefcase, case, trunk": "suitcase",
    "luggage, baggage": "suitcase, backpack .6, handbag .5",
    "frisbee, disc, disk": "frisbee",
    "skis, ski, skies": "skis, snowboard .3",
    "snowboard, snow board": "snowboard",
    "sports ball, ball, tennis ball, baseball, football, soccer ball, basketball": "sports ball",
    "kite, parachute": "kite",
    "baseball bat, bat": "baseball bat, tennis racket .55",
    "baseball glove, glove, mitt": "baseball glove",
    "skateboard, skate board, skating board, skate": "skateboard, snowboard .3, skis .3",
    "surfboard, surf board, surfing board": "surfboard",
    "board": "surfboard, skateboard, snowboard, skis .4",
    "tennis racket, racket, racquet, tennis racquet, tennis bat": "tennis racket",
    "bottle, flask": "bottle",
    "jar": "bottle .55, vase .5, cup .3, bowl .3",
    "a can, the can, soda can, jug": "bottle .45, cup .4",
    "wine glass, wineglass, goblet": "wine glass, cup .3",
    "glass": "wine glass, cup .7, vase .45, bottle .35",
    "cup, teacup": "cup, wine glass .35",
    "mug": "cup .85",
    "spoon, ladle": "spoon",
    "spatula": "spoon .5, knife .3",
    "knife, blade": "knife",
    "bowl": "bowl",
    "dish": "bowl .75",
    "plate, tray, pan, basket, platter, saucer": "bowl .35",
    "banana, plantain": "banana",
    "sandwich, burger, hamburger, sub": "sandwich, hot dog .45",
    "bread, bun, toast, roll": "sandwich .6, hot dog .55, donut .3, cake .3",
    "orange, tangerine, clementine, citrus": "orange",
    "lemon, grapefruit": "orange .45",
    "hot dog, hotdog, sausage": "hot dog",
    "donut, doughnut, bagel": "donut",
    "cake, cupcake, cup cake, muffin, pie, brownie": "cake",
    "chair, stool, armchair": "chair, couch .35, bench .3",
    "seat, seating": "chair, bench, couch, toilet .4",
    "couch, sofa, settee, loveseat": "couch, chair .25",
    "potted plant, plant, houseplant, flower pot, flowerpot, planter": "potted plant, vase .3",
    "flower, bouquet": "potted plant .6, vase .3",
    "tree, bush": "potted plant .45",
    "pot": "vase .7, potted plant .6, bowl .5",
    "vase, urn, flower vase": "vase, potted plant .3",
    "bed, mattress, cot, crib": "bed",
    "dining table, table, tabletop, table top": "dining table",
    "desk, counter, countertop, counter top, tablecloth": "dining table .5",
    "toilet, urinal, commode, loo, toilet bowl, toilet seat": "toilet",
    "tv, television, telly, monitor, tvmonitor, computer screen": "tv, laptop .2",
    "screen, display": "tv, laptop .45",
    "laptop, lap top, macbook": "laptop",
    "notebook": "laptop .7, book .6",
    "computer, pc, desktop": "laptop, tv .55, keyboard .2",
    "remote, remote control, controller, control, wiimote, joystick": "remote",
    "keyboard, key board, keypad": "keyboard",
    "cell phone, phone, cellphone, cell, mobile, mobile phone, smartphone, telephone, iphone": (
        "cell phone"
    ),
    "microwave, microwave oven": "microwave",
    "oven, stove, cooker, range, stovetop": "oven, microwave .35",
    "sink, basin, washbasin, wash basin": "sink",
    "refrigerator, fridge, freezer": "refrigerator",
    "book, novel": "book",
    "magazine, newspaper, binder, dvd": "book .5",
    "clock": "clock",
    "watch": "clock .5",
    "scissors, scissor, shears": "scissors",
    "teddy bear, teddy, stuffed animal, stuffed toy, soft toy, plush, doll, teddybear": (
        "teddy bear"
    ),
    "hair drier, hair dryer, hairdryer, dryer, blow dryer": "hair drier",
    "toothbrush, tooth brush, brush": "toothbrush",
}

# Unlike the nouns above, these may well cover a label that the lists have never heard of.
CLASSES = {
    "animal, creature": "animal, teddy bear .3",
    "mammal": "animal, bird 0, person .5",
    "pet": "dog, cat, bird .3, horse .3",
    "vehicle, transport, transportation": "vehicle, skateboard .3",
    "food, eatable, edible, snack, meal": "food, bowl .3",
    "fruit": "banana, apple, orange",
    "vegetable, veggie, veg, greens": "broccoli, carrot",
    "produce": "banana, apple, orange, broccoli, carrot",
    "meat": "hot dog .6, sandwich .3",
    "dessert, pastry, sweet": "cake, donut",
    "drink, beverage, liquid": "cup .65, wine glass .7, bottle .6",
    "furniture": "chair, couch, bed, dining table, bench, toilet .3",
    "appliance": "appliance, sink .3, hair drier, tv .55, laptop .3",
    "electronic, electronic device, electronics, electric, electrical, electricity, device, "
    "gadget, technology, machine": "electronic, appliance .8, sink 0, hair drier, "
    "traffic light .6, clock .45, parking meter .5",
    "utensil, cutlery, silverware, flatware, eat with": "fork, knife, spoon, bowl .4, cup .3",
    "kitchen item, kitchenware, tableware, dishware, crockery": "kitchen",
    "container, receptacle": "bottle .8, cup .75, bowl .85, vase .75, wine glass .65, "
    "suitcase .4, handbag .3, backpack .3",
    "tool": "scissors .8, knife .5, fork .3, spoon .3",
    "toy": "teddy bear, kite .7, frisbee .7, sports ball .5, skateboard .35",
    "sport, sports, sports item, sporting, sports equipment, sport equipment, baseball equipment, "
    "equipment, gear": "sports, bicycle .3",
    "accessory": "accessory",
    "clothing, clothes, apparel, garment, cloth": "tie, baseball glove .35",
    "decoration, decor, decorative, ornament": "vase .75, potted plant .7, clock .4",
}

# Things that are none of COCO's labels.
OTHER_THINGS = """
wall, floor, ceiling, ground, road, street, sidewalk, pavement, grass, field, sky, cloud, water,
sea, ocean, river, lake, snow, sand, beach, hill, mountain, rock, stone, building, house, tower,
bridge, roof, window, door, gate, fence, railing, rail, pole, post, lamp post, light post, pillar,
stairs, step, track, platform, court, net, tent, flag, banner, poster, painting, frame, mirror,
lamp, street lamp, candle, fan, curtain, blind, rug, carpet, mat, pillow, cushion, blanket, sheet,
towel, napkin, tissue, toilet paper, soap, shower, tub, bathtub, faucet, tap, cabinet, cupboard,
drawer, dresser, bookshelf, bookcase, rack, fireplace, box, bin, trash, trash can, garbage can,
bucket, cart, stroller, pen, pencil, speaker, printer, wire, cable, rope, stick, statue, balloon,
cone, ladder, branch, leaf, lid, straw, label, logo, sticker, letter, shadow, tire, wheel, guitar,
kettle, blender, dishwasher, tomato, potato, onion, pepper, lettuce, salad, cheese, egg, rice,
pasta, fries, soup, sauce, strawberry, grape, pineapple, cookie, fish, pig, monkey, lion, tiger,
deer, rabbit, coffee, tea, wine, beer, juice, soda, milk, kitchen, bathroom, dugout
"""

# Garments on the upper body, whose colour is read from a photo.
TOPS = """
shirt, t shirt, tshirt, tee, tee shirt, jacket, coat, sweater, sweatshirt, hoodie, jersey, blouse,
vest, dress, suit, uniform, outfit, tank top, wetsuit, apron, gown, robe
"""
OTHER_GARMENTS = """
hat, cap, helmet, beanie, hood, headband, visor, glasses, sunglasses, specs, spectacles, shades,
goggles, mask, scarf, pants, pant, trousers, trouser, jeans, shorts, skirt, shoe, boot, sock,
sneaker, belt, sleeve, necklace, hair, haired, beard, mustache, ponytail
"""
