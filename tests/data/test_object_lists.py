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
        (HEADER + "1,nut,inf,1,9,9", "finite"),
        (HEADER + "1,nut,NA,1,9,9", "line 2: no whole box: `x` has no value"),
        (HEADER + "1,NA,1,1,9,9", "line 2: the label is missing"),
        (HEADER + "1,41,1,1,9,9\n2,0,2,2,9,9", "class numbers"),
        (HEADER + '1,"nut,1,1,9,9\n2,nut,2,2,9,9\n', "line 2 opens a quotation mark"),
        ('label,x,y,w,h,note\nnut,1,1,9,9,"5\nnut,2,2,9,9,6"', "line 2 opens a quotation mark"),
        ("label;x;y;w;h\nnut;1;1;9,5;9\nnut;1.200;1;9;9", "line 3: the point in 1.200"),
        ("label;x;y;w;h\nnut;1.200;1;9;9", "line 2: the point in 1.200"),
        ("label,x,y,w,h,Image Name\nnut,1,1,9,9,a\nnut,1,1,9,9,b", "several pictures"),
        ('[{"label": "nut", "bbox": [120, 40, 150, 55]}]', "overruns.*look like corners"),
        (HEADER + "1,nut,150,1,120,9", "reaches far outside"),
        ("class,class_id,confidence,x,y,width,height\nnut,0,1,9,9,9,9", "may be Roboflow's"),
        ("label,x,y,width,height,original_width\nnut,150,1,9,9,200", "in percent"),
        ("label,x,y,w,h,relations\nnut,1,1,9,9,on=tray", "'tray', which is not the id"),
        ("label,x,y,w,h,relations\nnut,1,1,9,9,on the tray", "line 2: `relations` must name ids"),
        (json.dumps([ENTRIES[0] | {"attributes": {"lid": {"open": 1}}}]), "'lid' holds a dict"),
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


CUP = {"class": "cup", "confidence": 0.9, "x": 50, "y": 40, "width": 20, "height": 10}
STUDIO = {"original_width": 200, "original_height": 100, "rectanglelabels": ["cup"]}


@pytest.mark.parametrize(
    "content",
    [
        ",xmin,ymin,xmax,ymax,confidence,class,name\n0,40,35,60,45,0.9,41,cup",
        "xcenter,ycenter,width,height,class,name\n50,40,20,10,41.0,cup",
        [CUP | {"class_id": 1, "detection_id": "a"}],
        {"image": {"width": 200, "height": 100}, "predictions": [CUP]},
        [STUDIO | {"x": 20, "y": 35, "width": 10, "height": 10, "rotation": 0}],
        [STUDIO | {"x": 30, "y": 35, "width": 5, "height": 20, "rotation": 90}],
    ],
    ids=["yolov5", "yolov5 centres", "roboflow", "roboflow reply", "label studio", "turned"],
)
def test_other_tools_output_gives_the_same_cup(read, content):
    [cup] = read(content if isinstance(content, str) else json.dumps(content)).objects
    assert (cup.label, cup.box) == ("cup", (40, 35, 20, 10))


@pytest.mark.parametrize(
    ("cell", "attributes"),
    [
        ("['red', 'rusty']", ("red", "rusty")),
        ("['red' 'rusty']", ("red", "rusty")),
        ('c("red", "rusty")', ("red", "rusty")),
        ("[]", ()),
        ("NA", ()),
        ("red, nan", ("red",)),
        ("{'size': 'M', 'open': False, 'lid': None}", {"size": "M", "open": False}),
        ("size=M; open=no; rusty", {"size": "M", "open": False, "rusty": True}),
    ],
)
def test_a_cell_of_attributes_reads_as_its_writer_meant(read, cell, attributes):
    quoted = cell.replace('"', '""')
    scene = read(f'label,x,y,w,h,attributes,colour,score\nnut,1,1,9,9,"{quoted}",NA,NA')
    assert scene.objects[0].attributes == attributes


MUG = {
    "attributes": {"size": "M", "sealed": False, "colour": "red"},
    "relations": {"on": 7, "held by": (7, "b-1")},
    "aliases": ("cup", "beaker"),
    "salience": 2,
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"id": "m", "label": "mug", "box": [1, 1, 9, 9], **MUG}, *ENTRIES]),
        "id,label,x,y,w,h,attributes,colour,relations,aliases,salience\n"
        "m,mug,1,1,9,9,size=M;sealed=false,red,on=7;held by=7;held by=b-1,cup;beaker,2\n"
        "7,nut,1,1,9,9\nb-1,bolt,1,1,9,9",
        "id,label,x,y,w,h,attributes.size,attributes.sealed,attributes.colour,relations.on,"
        "relations.held by,aliases,salience\n"
        "m,mug,1,1,9,9,M,FALSE,red,7.0,\"[7, 'b-1']\",cup|beaker,2\n"
        "7,nut,1,1,9,9,NA,NA,NA,NA,NA,NA,NA\nb-1,bolt,1,1,9,9",
    ],
    ids=["json", "cells", "columns"],
)
def test_a_list_can_give_all_that_a_caller_knows(read, text):
    assert read(text).objects[0] == Object("m", "mug", Box(1, 1, 9, 9), **MUG)
