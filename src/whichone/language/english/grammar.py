"""The words that say how a question's nouns fit together, by role and then by value."""

from enum import Enum, auto


class Role(Enum):
    NOUN = auto()
    TRAIT = auto()
    ATTRIBUTE = auto()
    """One that the caller gave to an object of the scene."""
    PERSONAL = auto()
    """Race, religion, health and the like, which are never judged of a person."""
    COLOUR = auto()
    GARMENT = auto()
    PLACE = auto()
    UTMOST = auto()
    """A superlative. Its value is the place meant when no other follows: "farthest"."""
    ORDINAL = auto()
    NUMBER = auto()
    RELATION = auto()
    MARK = auto()
    """A little word that the parser looks for."""
    FILLER = auto()
    UNKNOWN = auto()


def _adverb(*phrases: str) -> str:
    """The phrases, also after a "right" that is no direction: "right behind"."""
    return ", ".join(f"{phrase}, right {phrase}" for phrase in phrases)


GRAMMAR = {
    Role.PLACE: {
        "left": "left, lefthand, left hand, left to right, left side, leftside, leftish, "
        "9 o clock, 9 oclock",
        "right": "right, righthand, right hand, right to left, right side, rightside, "
        "3 o clock, 3 oclock",
        "top": "top, upper, up, high, higher, top to bottom",
        "bottom": "bottom, lower, low, down, bottom to top",
        "middle": _adverb("in the middle", "in the center")
        + ", middle, center, centre, central, mid",
        "front": _adverb("in front", "in the front")
        + ", front, foreground, forefront, fore ground, closer, nearer, close up, focus, "
        "upfront, up front, close to you, closest to you, near you",
        "back": "back, background, back ground, rear, distance, distant, far away, farther, "
        "further, backside",
        "corner": "corner",
        "edge": "edge, border, margin",
        "cut off": "cut off, cutoff, cropped, partially, partly, partial, half visible, barely",
        "in full": "fully visible, completely visible, totally visible, fully seen",
        "big": "big, large, huge, giant, bigger, larger",
        "small": "small, tiny, little, smaller, mini, short, shorter",
        "tall": "tall, taller",
    },
    Role.UTMOST: {
        "": "most, very, extreme, all the way, end",
        "far": "far, farthest, furthest, farthest away, furthest away",
        "close": "closest, nearest",
        "left": "leftmost",
        "right": "rightmost",
        "top": "topmost, highest, uppermost",
        "bottom": "bottommost, lowest",
        "front": "frontmost",
        "back": "backmost, rearmost",
        "big": "biggest, largest",
        "small": "smallest, tiniest, shortest",
        "tall": "tallest",
    },
    Role.ORDINAL: {
        "1": "first, 1st",
        "2": "second, 2nd",
        "3": "third, 3rd, 3th",
        "4": "fourth, 4th, forth",
        "5": "fifth, 5th",
        "6": "sixth, 6th",
        "7": "seventh, 7th",
        "8": "eighth, 8th",
        "9": "ninth, 9th",
        "10": "tenth, 10th",
        "last": "last, final",
    },
    Role.NUMBER: {"2": "two, 2", "3": "three, 3", "4": "four, 4", "5": "five, 5", "6": "six, 6"},
    Role.RELATION: {
        "near": _adverb("next to", "beside", "by", "near")
        + ", next, close to, close, closer to, nearer to, nearby, besides, adjacent, against, "
        "alongside, around, at",
        "touching": "touching, touch, touches, in contact with, attached, connected, leaning",
        "between": "between, in between",
        "above": _adverb("above") + ", over",
        "higher than": "higher than",
        "lower than": "lower than",
        "bigger than": "bigger than, larger than",
        "smaller than": "smaller than",
        "closer than": "closer than, nearer than",
        "farther than": "farther than, further than, further away than",
        "below": _adverb("below", "under") + ", beneath, underneath",
        "behind": _adverb("behind"),
        "before": _adverb("in front of") + ", ahead of, before, infront of",
        "on": "on, onto, upon, on top of, atop, sitting on, standing on, lying on, laying on",
        "in": "in, inside, within, into, inside of, sitting in",
        "riding": "riding, riding on, rides",
        "ridden by": "ridden by",
        "holding": "holding, holds, hold, carrying, carries",
        "held by": "held by, being held by, carried by",
        "worn by": "worn by",
        "with": "with, have, has, having, got, contain, contains, containing",
        "doing": "using, part of, used by, used on, used with, made by, owned by",
        "wearing": "wearing, wears, wear, dressed",
        "away from": "far from, away from, far away from",
    },
    Role.MARK: {
        "a": "a, an, any, some",
        "the": "the, th",
        "it": "it, the object, the item, the thing, this object",
        "he": "he, she, his, hes, shes",
        "them": "him, her, them",
        "of": "of",
        "from": "from, to, towards, toward",
        "or": "or",
        "and": "and",
        "but": "but",
        "not": "not, other than, except, neither",
        "without": "without, with no",
        "one": "one, ones",
        "one of": "one of, among, any of, either of, amongst",
        "half": "half, quarter, quadrant",
        "row": "row, shelf, shelves, line, column, layer, level, lane",
        "picture": "picture, photo, image, pic, photograph, scene, the frame, the screen, the shot",
        "viewer": "camera, cam, us, viewer, me",
        "open": "what, which, where, how, why, who, whose",
    },
    Role.PERSONAL: {
        "": "race, racial, ethnic, ethnicity, skin, skinned, complexion, of color, of colour, "
        "nationality, foreign, foreigner, native, latino, latina, middle eastern, religious, "
        "atheist, gay, lesbian, bisexual, queer, trans, transgender, heterosexual, straight man, "
        "straight woman, sexuality, pregnant, disabled, handicapped, blind person, deaf, sick, "
        "ill, healthy, unhealthy, injured, depressed, autistic, drunk, covid, fat, obese, "
        "overweight, chubby, skinny, ugly, attractive, poor, rich, homeless, terrorist, illegal, "
        "liberal, conservative, republican, democrat, stupid, intelligent",
    },
    Role.UNKNOWN: {
        "": "his left, his right, her left, her right, their left, their right, facing left, "
        "facing right, looking left, looking right, facing the left, facing the right, facing to "
        "the left, facing to the right, looking to the left, looking to the right, looking down, "
        "looking up, upside down, his back, her back, "
        "their back, left arm, right arm, number",
    },
    Role.FILLER: {
        "": "is, are, was, were, be, being, been, am, does, do, did, could, would, will, "
        "isnt, arent, doesnt, dont, s, its, this, that, thats, these, those, they, their, there, "
        "you, your, we, our, i, my, u, object, item, thing, something, anything, stuff, side, "
        "part, portion, section, area, region, piece, slice, pair, bunch, group, set, stack, pile, "
        "kind, type, sort, form, article, all, just, only, single, "
        "color, colour, colored, coloured, made, out, used, use, for, as, like, see, seen, "
        "visible, shown, showing, located, placed, kept, positioned, situated, starting, counting, "
        "directly, immediately, exactly, really, mostly, mainly, more, slightly, almost, somewhat, "
        "actually, also, still, again, then, so, now, ok, okay, well, oh, um, hi, hello, sorry, "
        "please, maybe, perhaps, yes, no, lol, think, mean, thinking of, itself, shape, shaped, "
        "probably, definitely, bright, pale, somewhere, anywhere, either, both, way, things, "
        "objects, items, "
        "pieces, looks, if, r, sry, si, seems, clearly, kinda, bit, particular, specific",
    },
}
