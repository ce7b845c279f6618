import json

import pytest

from whichone.data.objects import read_objects
from whichone.errors import InputError
from whichone.game import Box, Object, Scene

BOLT = Object("b-1", "hex bolt", Box(10, 20, 30.5, 40), ("red", "rusty"))
NUT = Object(7, "nut", Box(100, 5, 20, 20))
ENTRIES = [
    {"id": "b-1", "label": "hex bolt", "box": [10, 20, 30.5, 40], "attributes": ["red", "rusty"]},
    {"id": 7, "label": "nut", "box": {"xmin": 100, "ymin": 5, "xmax": 120, "ymax": 25}},
]
HEADER = "id,label,x,y,width,height\n"


@pytest.fixture
def read(tmp_path):
    def read(text, size=(200, 100)):
        (tmp_path / "parts.txt").write_bytes(text.encode())
        return read_objects(tmp_path / "parts.txt", size)

    return read


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ENTRIES),
        json.dumps({"width": 200, "height": 100, "objects": ENTRIES}, indent=2),
        'id,label,x,y,w,h,attributes\nb-1,hex bolt,10,20,30.5,40,"red, rusty"\n7,nut,100,5,20,20',
        "\ufeffMy parts\r\n\r\nID; Label ;X;Y;Width;Height;Attributes\r\n"
        "b-1; hex bolt ;10;20;30,5;40;red, rusty\r\n;;;;;;\r\n7;nut;100;5;20;20;\r\n",
        "width\theight\tclass\tx_min\ty_min\tx_max\ty_max\tobject id\tattributes\n"
        "200\t100\thex bolt\t10\t20\t40.5\t60\tb-1\tred;rusty\n200\t100\tnut\t100\t5\t120\t25\t7\n",
    ],
    ids=["list", "document", "csv", "spreadsheet", "corners"],
)
def test_every_form_gives_the_same_scene(read, text):
    assert read(text) == Scene(200, 100, (BOLT, NUT))


def test_ids_keep_their_zeros_and_are_made_up_only_when_there_are_none(read):
    assert read(HEADER + "007,nut,1,1,9,9").objects[0].id == "007"
    numbered = read("label,x,y,w,h\nnut,1,1,9,9\nnut,2,2,9,9")
    assert [thing.id for thing in numbered.objects] == [0, 1]


def test_without_a_photo_the_size_is_the_files_or_else_the_boxes(read, capsys):
    stated = read("label,x,y,w,h,image_width,image_height\nnut,1,1,9,9,64,48", None)
    assert (stated.width, stated.height, capsys.readouterr().err) == (64, 48, "")
    guessed = read(json.dumps(ENTRIES), None)
    assert (guessed.width, guessed.height) == (120, 60)
    assert "120 x 60" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected JSON, or CSV"),
        ("[1, 2]", "Expected `object`"),
        ('{"boxes": []}', "expected a list of objects"),
        pytest.param('[{"a":' + "[" * 100_000, "recursion", id="nested"),
        (HEADER, "lists 0 objects"),
        pytest.param("label,x,y,w,h\n" + "nut,1,1,9,9\n" * 101, "1 to 100", id="too many"),
        (HEADER + "1,nut,1,1,9,9\n1,nut,2,2,9,9", "two objects have the id 1"),
        (HEADER + "1,nut,1,1,9,9\n,nut,2,2,9,9", "line 3: `id`"),
        (HEADER + "1,,1,1,9,9", "line 2: the label is missing"),
        (HEADER + "1,\x1b[2J,1,1,9,9", "control character"),
        ('[{"box": [NaN]}]', "near .*NaN"),
        (HEADER + "1,nut,1,1,9", "line 2: no whole box"),
        (HEADER + "1,nut,1,5,1,9,9", "line 2 has 7 cells"),
        (HEADER + "1,nut,left,1,9,9", "`x` is 'left', not a number"),
        (HEADER + '1,nut,"1,234",1,9,9', "decimals or thousands"),
        (HEADER + "1,nut,nan,1,9,9", "finite"),
        (HEADER + "1,nut,1,1,0,9", "0 wide"),
        (HEADER + "1,nut,300,1,9,9", "outside the 200 x 100 picture"),
        (HEADER + "1,nut,.1,.1,.5,.5", "fractions"),
        ("label,x,y,w,h,x\nnut,1,1,9,9,2", "two columns"),
        ("filename,label,x,y,w,h\na,nut,1,1,9,9\nb,nut,1,1,9,9", "several pictures"),
        (json.dumps({"width": 400, "height": 200, "objects": ENTRIES}), "the photo is 200 x 100"),
    ],
)
def test_faults_are_refused_by_cause(read, text, cause):
    with pytest.raises(InputError, match=rf"parts\.txt: .*{cause}"):
        read(text)
