"""Question banks and spreadsheets."""

import base64
import zipfile
from xml.sax.saxutils import escape

import pytest
from helpers import Student

from tutorloop.authoring.check import check_course
from tutorloop.authoring.importing import import_source
from tutorloop.authoring.new import write_course
from tutorloop.course import load_course
from tutorloop.course.posing import pose
from tutorloop.display.render import render
from tutorloop.errors import InputError
from tutorloop.files.tables import to_bytes
from tutorloop.importers.banks import sheet

SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" onload="x()"><script>x()</script><a'
    ' href="javascript:x()"/><image href="http://example.org/a.png"/><circle r="4"/></svg>'
)


@pytest.fixture
def bring(tmp_path):
    def imported(name, content):
        source = tmp_path / name
        if isinstance(content, dict):
            with zipfile.ZipFile(source, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, text in content.items():
                    archive.writestr(member, text)
        else:
            source.write_bytes(content if isinstance(content, bytes) else content.encode())
        result, folder = import_source(source), tmp_path / f"out{len([*tmp_path.iterdir()])}"
        write_course(folder, result.files)
        course = load_course(folder)
        assert check_course(course).errors == []
        return result, [pose(s, {}) for s in course.sections.values() if s.question]

    return imported


def verdicts(posed, *replies):
    return [posed.mark(reply)[0].verdict == "correct" for reply in replies]


def moodle(kind, text, rest=""):
    asked = f'<questiontext format="html"><text>{escape(text)}</text></questiontext>'
    return (
        f'<quiz><question type="{kind}"><name><text>Q</text></name>{asked}{rest}</question></quiz>'
    )


def canvas(kind, text, responses, rules, rest=""):
    field = f"<fieldlabel>question_type</fieldlabel><fieldentry>{kind}_question</fieldentry>"
    return (
        '<questestinterop><assessment title="Unit"><section><item'
        f' title="Q"><itemmetadata><qtimetadata><qtimetadatafield>{field}</qtimetadatafield>'
        "</qtimetadata></itemmetadata>"
        "<presentation><material><mattext"
        f' texttype="text/html">{escape(text)}</mattext></material>{responses}</presentation>'
        f"<resprocessing>{rules}</resprocessing>{rest}</item></section></assessment></questestinterop>"
    )


@pytest.mark.parametrize(
    ("gift", "right", "wrong"),
    [
        ("Warm?{=sun#Yes ~ice}", "sun", "ice"),
        ("Ice is hot.{F#No.#Yes.}", "false", "true"),
        ("Odd?{~%50%1 ~%50%3 ~%-100%4}", "1 and 3", "1"),
        ("Pi?{#3.14:0.01}", "3.15", "3.16"),
        ("Pick.{#-2..5}", "-2", "5.1"),
        ("Year?{#=1900:0 =%50%1900:2#Near}", "1900", "1901"),
        ("Sign?{=a\\=b =C\\#}", "c#", "c"),
        ("Pair.{=cat -> kitten =dog -> puppy}", "kitten, puppy", "puppy, kitten"),
        ("::T:: The {=cat ~cod} purrs, “don’t” it?", "cat", "cod"),
    ],
)
@pytest.mark.parametrize("saved", ["{}", "\ufeff// note\r\n\r\n{}\r\n \r\n"])
def test_gift(bring, gift, right, wrong, saved):
    result, (posed,) = bring("Bank.TXT", saved.format(gift))
    assert (verdicts(posed, right, wrong), result.skipped) == ([True, False], [])


def test_what_is_left_out_is_listed_with_its_line(bring):
    result, _ = bring(
        "a.gift", "$CATEGORY: top/Sums\n\nA?{#1}\n\nWrite.{}\n\nB?{#1} C?{#2}\n\nD?{~a ~b}"
    )
    assert [(r.source[-1], r.reason[:12]) for r in result.skipped] == [
        ("5", "It is an ess"),
        ("7", "It needs one"),
        ("9", "Dead end: th"),
    ]
    assert (result.questions, "sums.md" in result.files) == (1, True)


def test_a_banks_text_is_never_taken_for_syntax(bring):
    text = (
        "<h2>Say: x</h2><p>let: a = 1..2</p><ul><li>right `9`</li></ul><p>@{a} $5 &lt;!--"
        " x<sup>2</sup> \\(y^2\\) <a href='b.md'>b</a></p><script>x()</script>"
    )
    result, (posed,) = bring(
        "a.xml", moodle("numerical", text, '<answer fraction="100"><text>4</text></answer>')
    )
    shown = render(posed.prompt)
    assert all(
        part in shown.text for part in ("let: a = 1..2", "right `9`", "@{a} $5 <!-- x² y^2 b")
    )
    assert ("x()" in shown.html, verdicts(posed, "4", "9"), len(result.notes)) == (
        False,
        [True, False],
        2,
    )


def test_moodle_keeps_pictures_feedback_hints_units_and_marks(bring):
    rest = (
        '<file name="a b.svg"'
        f' path="/">{base64.b64encode(SVG.encode()).decode()}</file><defaultgrade>3</defaultgrade>'
        '<answer fraction="100"><text>2</text><tolerance>0.1</tolerance></answer><answer'
        ' fraction="50"><text>3</text><feedback><text>Half.</text></feedback></answer>'
        "<answer"
        ' fraction="0"><text>*</text><feedback><text>Other.</text></feedback></answer><hint>'
        "<text>Look.</text></hint>"
        "<units><unit><unit_name>m</unit_name></unit></units><unitgradingtype>1</unitgradingtype>"
    )
    result, (posed,) = bring(
        "a.xml", moodle("numerical", '<img src="@@PLUGINFILE@@/a%20b.svg" alt="A disc">', rest)
    )
    (svg,) = (data.decode() for name, data in result.files.items() if name.endswith(".svg"))
    assert ("<circle" in svg, "x()" in svg, "example.org" in svg) == (True, False, False)
    assert verdicts(posed, "205 cm", "2.2 m", "2") == [True, False, False]
    assert (posed.mark("3 m")[1].worth, posed.mark("3.05 m")[1], posed.section.difficulty) == (
        0.5,
        None,
        3,
    )
    assert [text.source for text in (*posed.question.hints, *posed.question.otherwise)] == [
        "Look.",
        "Other.",
    ]


@pytest.mark.parametrize(
    ("kind", "text", "rest", "right", "wrong"),
    [
        ("cloze", "{1:SAC:=Na} and {1:NM:=2:0.5} {1:MC:=up~down}", "", "Na; 2.4; up", "NA; 2; up"),
        (
            "gapselect",
            "[[2]] [[1]]",
            "".join(
                f"<selectoption><text>{t}</text><group>1</group></selectoption>" for t in ("b", "a")
            ),
            "a; b",
            "b; a",
        ),
        (
            "ordering",
            "Sort.",
            "".join(
                f'<answer fraction="{n}"><text>{t}</text></answer>'
                for n, t in ((2, "two"), (1, "one"))
            ),
            "one, two",
            "two, one",
        ),
    ],
)
def test_moodle_types_in_parts(bring, kind, text, rest, right, wrong):
    assert verdicts(bring("a.xml", moodle(kind, text, rest))[1][0], right, wrong) == [True, False]


def test_a_canvas_package(bring):
    bounds = "<or><varequal>5</varequal><and><vargte>4.5</vargte><varlte>5.5</varlte></and></or>"
    rule = (
        f"<respcondition><conditionvar>{bounds}</conditionvar><setvar>100</setvar><displayfeedback"
        ' linkrefid="1_fb"/></respcondition>'
    )
    note = '<itemfeedback ident="1_fb"><material><mattext>Neat.</mattext></material></itemfeedback>'
    text = (
        '<img src="$IMS-CC-FILEBASE$/Uploaded%20Media/d.svg?x=1" alt="Disc"><img'
        ' data-equation-content="x^2">'
    )
    labels = "".join(
        f'<response_label ident="{t}"><material><mattext>{t}</mattext></material></response_label>'
        for t in ("grey", "gray")
    )
    scored = (
        '<respcondition><conditionvar><varequal respident="response_c">grey</varequal>'
        "</conditionvar><setvar>100</setvar></respcondition>"
    )
    files = {
        "a/a.xml": canvas("numerical", text, "<response_str/>", rule, note),
        "b/b.xml": canvas(
            "fill_in_multiple_blanks",
            "Ash is [c].",
            f'<response_lid ident="response_c">{labels}</response_lid>',
            scored,
        ),
        "c/c.xml": canvas("essay", "Discuss.", "", ""),
        "web_resources/Uploaded Media/d.svg": SVG,
    }
    result, (number, blank) = bring("export.zip", files)
    assert (verdicts(number, "5.5", "5.6"), verdicts(blank, "gray", "red")) == ([True, False],) * 2
    assert ("![Disc](figures/" in number.prompt, "$x^2$" in number.prompt) == (True, True)
    assert (number.mark("5")[1].feedback[0].source, len(result.skipped)) == ("Neat.", 1)


@pytest.mark.parametrize("kind", [".csv", ".xlsx"])
def test_the_spreadsheet_template(bring, kind):
    _, (choice, number) = bring(f"a{kind}", to_bytes([*sheet.COLUMNS], sheet.EXAMPLES, kind))
    assert (number.mark("54")[1].feedback[0].source, number.section.skills) == (
        "That is 6 × 9.",
        ("times tables",),
    )
    assert verdicts(choice, "carbon dioxide", "oxygen") == [True, False]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.xml",
            '<!DOCTYPE q [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><quiz>&b;</quiz>',
            "entities",
        ),
        ("a.xml", "<a>" * 500 + "</a>" * 500, "nested"),
        ("a.xml", "<quiz>", "not well-formed"),
        ("a.zip", {"../a.gift": "A?{#1}"}, "leads out"),
        ("a.zip", {"a.xml": " " * 21_000_000}, "over 20 MB"),
        ("a.gift", "é?{#1}".encode("utf-16"), "UTF-8"),
    ],
    ids=range(6),
)
def test_refusals(bring, name, content, message):
    with pytest.raises(InputError, match=message):
        bring(name, content)


@pytest.mark.parametrize(
    ("folder", "count", "skipped"), [("gift", 43, 1), ("moodle-xml", 18, 2), ("qti12-canvas", 7, 0)]
)
def test_real_banks_import_and_accept_their_own_keys(
    tmp_path, outside_data, folder, count, skipped
):
    source = outside_data / "content" / folder
    write_course(tmp_path, (result := import_source(source)).files)
    student = Student(load_course(tmp_path))
    while not student.chat.state.done:
        student.answers()
    assert [event.unaided for event in student.logged("closed")] == [True] * count
    assert (result.questions, len(result.skipped)) == (count, skipped)
