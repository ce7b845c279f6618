import random

import pytest

from whichone.errors import InputError
from whichone.game import Answer
from whichone.language.english.requests import thing_asked_for
from whichone.language.replies import Reply, chosen_option, read_reply

YES, NO, NA = Answer.YES, Answer.NO, Answer.NA

VERDICTS = {
    YES: """yes | Y | yeah | yep | yup | TRUE | \ufeffYes. | yes please | Yes, thanks! | yesss |
        sure | I think so | i guess so | it is | yes it is | yes, that's the one |
        that\u2019s right | ok | correct | uh-huh | of course | probably | um, yeah | oh yes |
        exactly | yes yes | no wait, yes | yeah I think so | you got it |
        not sure, probably yes | yes, I think | ok yes | absolutely! | I'd say so | yes it does |
        yes that one | yes sir | I believe it is |
        yes, good boy | yes my friend | hold on a second, yes | no, wait, yes""",
    NO: """no | N | nope. | nah | false | not really | no thanks | no, sorry | I don't think so |
        it isn't | no it's not | no it is not | neither | none of them | nooo | probably not |
        definitely not | I'm afraid not | yeah no | yes, sorry, no | wrong | not quite | hmm no |
        no no no | no way | that's not right | no it doesn't | no handle | I think not | ok, no |
        nope, try again | sorry, no | neither of those | not at all""",
    NA: """n/a | na | ? | don't know | dont know | I don't know | i dont know | dk | idk |
        not sure | unsure | maybe | skip | no idea | no clue | I have no idea | can't tell |
        I can't see it | I'm not sure | hard to say | I don't know if it's red | dunno |
        yes and no | sort of | sorry, I don't remember | it doesn't matter | no, I don't know |
        hmm, maybe | ??? | I really don't know what that means | I'm not really sure about that""",
}


def listed(text):
    return [" ".join(phrase.split()) for phrase in text.split("|")]


@pytest.mark.parametrize("answer", VERDICTS)
def test_verdicts(answer):
    read = {text: read_reply(text) for text in listed(VERDICTS[answer])}
    assert {text: reply for text, reply in read.items() if reply != Reply(answer)} == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (True, (YES,)),
        (False, (NO,)),
        ("the blue one", (None, "the blue one")),
        ("No, on the left.", (NO, "on the left")),
        ("no the blue one", (NO, "the blue one")),
        ("no blue", (NO, "blue")),
        ("no, right", (NO, "right")),
        ("yes, but the small one", (YES, "the small one")),
        ("yes the one on the left please", (YES, "the one on the left")),
        ("a mug, but not the tall one", (None, "a mug, not the tall one")),
        ("no it's not red", (NO, "not red")),
        ("no, it's blue", (NO, "blue")),
        ("I don't think it's red", (None, "not red")),
        ("I don't want the tall one", (None, "not the tall one")),
        ("I think it's the blue one", (None, "the blue one")),
        ("maybe the blue one", (None, "the blue one")),
        ("not sure, but it's red", (NA, "red")),
        ("no, I meant the wrench", (NO, "the wrench")),
        ("no, give me the 2.5 mm bit", (NO, "the 2.5 mm bit")),
        ("right of the tray", (None, "right of the tray")),
        ("right next to the cup", (None, "right next to the cup")),
        ("the right one", (None, "the right one")),
        ("close to the sink", (None, "close to the sink")),
        ("it has a handle", (None, "it has a handle")),
        ("behind the mug", (None, "behind the mug")),
        ("he's holding a bat", (None, "holding a bat")),
        ("notebook", (None, "notebook")),
        ("yellow", (None, "yellow")),
        ("on the other side", (None, "on the other side")),
        ("no, the other one", (NO, None, True)),
        ("not that one", (None, None, True)),
        ("that's not it", (None, None, True)),
        ("yes but not that one", (YES, None, True)),
        ("no I want the other mug", (NO, "the mug", True)),
        ("not that one, the blue one", (None, "the blue one", True)),
        ("a different one", (None, None, True)),
        ("right", (YES, "right", False, True)),
    ],
)
def test_replies_with_more_than_a_verdict(text, expected):
    assert read_reply(text) == Reply(*expected)


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("is it red?", "it's red", (YES,)),
        ("is it red?", "no it's not red", (NO,)),
        ("is it red?", "not red", (NO,)),
        ("is it red?", "blue", (None, "blue")),
        ("is it a mug?", "yes, the mug", (YES,)),
        ("is it a mug?", "right", (YES,)),
        ("is it a mug?", "no hammer", (NO, "hammer")),
        ("does it have a handle?", "no handle", (NO,)),
        ("is it on the left?", "right", (None, "on the right")),
    ],
)
def test_the_question_settles_an_echo(question, text, expected):
    assert read_reply(text, question) == Reply(*expected)


@pytest.mark.parametrize("text", ["", "  ", "...", "um", "one moment", "yes no", "a" * 301, None])
def test_what_says_nothing_raises(text):
    with pytest.raises(InputError):
        read_reply(text)


def test_any_words_give_a_reply_or_an_input_error():
    words = [
        "yes",
        "no",
        "not",
        "the",
        "other",
        "one",
        "that",
        "it",
        "is",
        ",",
        ".",
        "?",
        "right",
        "put",
        "in",
        "to",
        "me",
        "and",
        "red",
        "'",
        "(",
        "-",
        "where",
    ]
    draw = random.Random(0)
    for _ in range(2000):
        try:
            reply = read_reply(" ".join(draw.choices(words, k=draw.randint(1, 12))), "is it red?")
        except InputError:
            continue
        assert reply.answer or reply.description or reply.other


COLOURS, SIDES = ["the red one", "the blue one"], ["on the left", "on the right"]


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        (COLOURS, "red", 0),
        (COLOURS, "The blue one, please.", 1),
        (COLOURS, "the first", 0),
        (COLOURS, "the latter", 1),
        (COLOURS, "2", 1),
        (COLOURS, "not the red one", 1),
        (COLOURS, "blue not red", 1),
        (COLOURS, "neither", None),
        (COLOURS, "yes", None),
        (COLOURS, "the green one", None),
        (COLOURS, "the third", None),
        (COLOURS, "the red one on the left", None),
        (SIDES, "right", 1),
        (SIDES, "the left one", 0),
        (["a red mug", "a blue mug"], "the mug", None),
        (["a cup", "a cup holder"], "cup", 0),
        (["bin 2", "bin 1"], "1", 1),
    ],
)
def test_chosen_option(options, text, expected):
    assert chosen_option(text, options) == expected


REQUESTS = {
    "the tape": """put the tape in the box | Put the tape in the box on the left. |
        pick the tape up | where is the tape? | where's my tape | where did I leave the tape |
        have you seen the tape | do you know where the tape is |
        could you please hand me that tape, thanks | the tape | sterilise the tape |
        pick up the tape and put it in the drawer | give John the tape |
        put the tape back on the shelf | move the tape to the left | throw the tape away |
        I'm busy, get me the tape | the tape, pick it up | would you mind passing me the tape |
        the tape goes in the box | use the tape to close the box | bring the tape over here |
        hey robot, I'd like you to fetch the tape for me | get rid of the tape |
        lend me the tape | place the tape next to the mug | grab the tape so I can seal this |
        give the tape to Ann | can you put the tape on top of the box |
        cut the tape with the scissors | weigh the tape""",
    "the white mug": "bring the white mug to the table | take the white mug into the kitchen",
    "the cup on the shelf": "take the cup from the shelf | take the cup off the shelf | "
    "move the cup from the shelf to the sink | take the cup down from the shelf | "
    "put the cup on the shelf into the box | put the cup on the shelf away",
    "the cup in the box": "take the cup out of the box | hand me the cup in the box",
    "the cup on the left": "put the cup on the left in the sink | pick up the cup on the left",
    "the cup next to the plate": "put the cup next to the plate in the sink | "
    "bring the cup next to the plate to me | bring me the cup next to the plate",
    "the cup to the left of the plate": "hand me the cup to the left of the plate | "
    "grab the cup to the left of the plate",
    "the cup that is on the table": "put the cup that is on the table on the shelf",
    "the cup closest to me": "pass the cup closest to me",
    "the second cup from the left": "take the second cup from the left",
    "the jar with the lid on": "grab the jar with the lid on",
    "the box at the back": "open the box at the back",
    "the mug, the blue one": "hand me the mug, the blue one",
    "something to cut with": "I need something to cut with | find something to cut with",
    "scissors": "pass me scissors | grab scissors",
}


@pytest.mark.parametrize("thing", REQUESTS)
def test_requests_name_their_object(thing):
    named = {request: thing_asked_for(request) for request in listed(REQUESTS[thing])}
    assert {request: name for request, name in named.items() if name != thing} == {}


def test_words_that_are_no_request_stay():
    texts = listed(
        """open valve | hand drill | mug on the left | switch on the left | is it a cup |
        robot arm | the tape in the box | left of the tray | not the tall one |
        wearing a red shirt | go kart | the cup to the left of the plate | something red |
        box that holds the nails | the robot"""
    )
    assert [thing_asked_for(text) for text in texts] == texts
