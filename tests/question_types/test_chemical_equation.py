"""Chemical equations, marked as a chemistry teacher would."""

from contextlib import suppress

import pytest
from helpers import Student, course_of, run, write_course
from hypothesis import given
from hypothesis import strategies as st

from tutorloop.authoring.check import check_course
from tutorloop.course import build_course
from tutorloop.course.posing import pose
from tutorloop.dialogue import view
from tutorloop.marking.verdicts import NotMarkable
from tutorloop.question_types.chemical_equation.notation import ELEMENTS, read_equation

WATER = "2H2 + O2 -> 2H2O"
SALT = "Ag+(aq) + Cl-(aq) -> AgCl(s)"
IRON = "Fe3+ + e- -> Fe2+"
CHLORINE = "2Cl- -> Cl2 + 2e-"
OXIDE = "O2 + 4e- -> 2O^2-"
BARIUM = "Ba^2+ + SO4^2- -> BaSO4"
AMMONIA = "NH3 + H+ <=> NH4+"
HYDRATE = "CuSO4.5H2O -> CuSO4 + 5H2O"
LIME = "Ca(OH)2 + 2HNO3 -> Ca(NO3)2 + 2H2O"
COPPER = "Cu2+ + 4NH3 -> [Cu(NH3)4]2+"
CARBON = "2CO + O2 -> 2CO2"
COBALT = "2Co + O2 -> 2CoO"
ETHANOL = "C2H5OH + 3O2 -> 2CO2 + 3H2O"
MOLE = "C2H6 + 7/2O2 -> 2CO2 + 3H2O"
PEROXIDE = "2KMnO4 + 5H2O2 + 3H2SO4 -> 2MnSO4 + 5O2 + K2SO4 + 8H2O"


def lesson(key, more="", quiz=False):
    top = "---\nkind: quiz\n---\n" * quiz
    return f"{top}## Question: q\n\nWrite it.\n\n- right `{key}`{more}\n- tell: So.\n"


def mark(key, reply, quiz=False):
    return pose(course_of(lesson(key)).sections["lesson#q"], {}).mark(reply, quiz=quiz)[0]


RIGHT = {
    WATER: [
        *(f"2H2 + O2 {arrow} 2H2O" for arrow in "-> → = --> => ⇌ <=> <-> ⟶ —> > ➡️".split()),
        *("2H2 + O2 - > 2H2O", "2H2(g) + O2(g) -> 2H2O(I)"),
        *("O2+2H2->2H2O", "2H2+O2-->2H2O", "2H₂ + O₂ → 2H₂O", "2 H_2 + 1 O_{2} = 2 H_2O"),
        *("I think it's 2H2+ O2 -> 2H2O.", r"$2H_2 + O_2 \to 2H_2O$"),
        "2H2(g) + O2 (g) -> 2H2O(l)",
    ],
    SALT: ["Cl⁻(aq) + Ag⁺(aq) → AgCl(s)", "Ag^+ (AQ)+Cl^-(aq)=AgCl (s)"],
    IRON: ["Fe^3+ + e -> Fe^2+", "e⁻ + Fe³⁺ → Fe²⁺", "Fe3++e-->Fe2+", "Fe^{3+} + e^- = Fe 2+"],
    CHLORINE: ["2Cl- - 2e- -> Cl2", "2Cl-->Cl2+2e-", "2Cl⁻->2e⁻+Cl₂", "2Cl−  →  Cl2 + 2e−"],
    OXIDE: ["O2 + 4e- -> 2O2-", "O₂ + 4e⁻ → 2O²⁻"],
    BARIUM: [
        "Ba2+ + SO42- -> BaSO4",
        "SO₄²⁻ + Ba²⁺ → BaSO₄",
        "Ba2+ + SO4 2- -> BaSO4",
        "Ba+2 + SO4-2 -> BaSO4",
        "Ba(2+) + (SO4)2- -> BaSO4",
        "SO4^-2(aq)+Ba+2(aq)->BaSO4",
    ],
    AMMONIA: ["H+ + NH3 -> NH4+", "NH₃ + H⁺ ⇌ NH₄⁺"],
    HYDRATE: ["CuSO₄·5H₂O → 5H₂O + CuSO₄", "CuSO4 * 5H2O -> CuSO4 + 5H2O"],
    LIME: ["2HNO3+Ca(OH)2=2H2O+Ca(NO3)2"],
    COPPER: ["Cu²⁺ + 4NH₃ → [Cu(NH₃)₄]²⁺"],
    MOLE: [f"C2H6 + {amount}O2 -> 2CO2 + 3H2O" for amount in ("3.5", "3½", "3 1/2 ", "7/2 ")],
    "I2 + I- -> I3^-": ["I2 + I- -> I3-"],
    "2C4H10 + 13O2 -> 8CO2 + 10H2O": ["13O2 + 2C4H10 -> 10H2O + 8CO2"],
    "C10H22 -> C10H20 + H2": ["C10H22 -> H2 + C10H20"],
    "2NO + O2 -> 2NO2": ["O2 + 2NO -> 2NO2"],
}


@pytest.mark.parametrize(("key", "reply"), [(k, r) for k in RIGHT for r in RIGHT[k]])
def test_right_however_it_is_typed(key, reply):
    assert mark(key, reply).verdict == mark(key, reply, quiz=True).verdict == "correct"


@pytest.mark.parametrize(
    ("key", "reply", "heard"),
    [
        (WATER, "H2 + O2 -> H2O", "the O atoms: 2 on the left, and 1 on the right"),
        (WATER, "H2 + O2 -> 2H2O", "the H atoms: 2 on the left, and 4 on the right"),
        (LIME, "Ca(OH)2 + HNO3 -> Ca(NO3)2 + H2O", "the O atoms: 5 on the left, and 7 on"),
        (HYDRATE, "CuSO4.5H2O -> CuSO4 + H2O", "the O atoms: 9 on the left, and 5 on"),
        (IRON, "Fe3+ -> Fe2+", "it is +3 on the left, and +2 on the right"),
        (CHLORINE, "2Cl- + 2e- -> Cl2", "it is -4 on the left, and 0 on the right"),
        (WATER, "H2 + O2 -> H2O2", "H₂O₂ is a different substance"),
        (WATER, "2H2 + 2O -> 2H2O", "O is a different substance"),
        (IRON, "Fe2+ + e- -> Fe+", "Fe⁺ is a different substance"),
        (OXIDE, "O2 + 4e- -> 2O₂-", "O₂⁻ is a different substance"),
        (OXIDE, "O2 + 4e- -> 2O_2-", "O₂⁻ is a different substance"),
        (WATER, "2H2 + O2 + Pt -> 2H2O + Pt", "Pt is not in this reaction"),
        (WATER, "2H2O -> 2H2 + O2", "reverse reaction"),
        (AMMONIA, "NH4+ <=> NH3 + H+", "reverse reaction"),
        (WATER, "H2O -> H2O", "isn't this reaction"),
        (PEROXIDE, "2KMnO4 + 7H2O2 + 3H2SO4 -> 2MnSO4 + 6O2 + K2SO4 + 10H2O", "isn't this"),
        (SALT, "Ag+(aq) + Cl-(aq) -> AgCl(aq)", "the state of AgCl"),
        (SALT, "Ag+ + Cl- -> AgCl(g)", "the state of AgCl"),
    ],
)
def test_a_wrong_equation_is_told_why(key, reply, heard):
    student = Student(course_of(lesson(key)))
    assert heard in student.says(reply)
    assert student.logged("answered")[0].verdict == "incorrect"


@pytest.mark.parametrize(
    ("key", "reply", "note"),
    [
        (WATER, "4H2 + 2O2 -> 4H2O", "smallest-numbers"),
        (WATER, "H2 + ½O2 -> H2O", "smallest-numbers"),
        (WATER, ".5O2 + H2 -> H2O", "smallest-numbers"),
        (WATER, "H2 + H2 + O2 -> 2H2O", "smallest-numbers"),
        (MOLE, "2C2H6 + 7O2 -> 4CO2 + 6H2O", "other-amounts"),
        (SALT, "Ag+ + Cl- -> AgCl(s)", "missing-states"),
        (ETHANOL, "CH3OCH3 + 3O2 -> 2CO2 + 3H2O", "usual-formula"),
    ],
)
def test_a_balanced_equation_in_the_wrong_form_is_unfinished_or_in_a_quiz_wrong(key, reply, note):
    assert (mark(key, reply).verdict, mark(key, reply).note) == ("unfinished", note)
    assert mark(key, reply, quiz=True).verdict == "incorrect"


UNCLEAR = {
    "no-equation": ["water", "2H2O", "2H2 + O2 ->", "H2 -> H2O -> O2", f"{WATER} or {CARBON}"],
    "not-a-formula": [
        *("2h2 + o2 -> 2h2o", "2H2 O2 -> 2H2O"),
        *("Ca(OH -> Ca", "Ca(OH]2 -> Ca", "Ca()2 -> Ca"),
        *("2H2 + + + O2 -> 2H2O", "1/0H2 -> H2", "H2O. -> H2O", "H2٣ -> H2", "Fe^3 -> Fe"),
    ],
    "only-the-equation": ["hydrogen + oxygen -> water", f"not {WATER}", f"{WATER} + heat"],
    "zero-for-o": ["2H2 + 02 -> 2H2O", "2H2 + O2 -> 2H20", "C + O2 -> C02", "20H- -> Fe203"],
    "capitals": ["C + O2 -> Co2", "2Co + O2 -> 2COO"],
    "long-equation": ["H2 + " * 70 + "O2 -> H2O", "((((H))))2 -> H2", "H99999 -> H2"],
}


@pytest.mark.parametrize(("note", "reply"), [(n, r) for n in UNCLEAR for r in UNCLEAR[n]])
def test_what_is_not_understood_is_asked_again_whatever_the_key(note, reply):
    for key, quiz in ((WATER, False), (WATER, True), (IRON, False)):
        assert (mark(key, reply, quiz).note, mark(key, reply, quiz).is_answer) == (note, False)
    student = Student(course_of(lesson(WATER)))
    student.says(reply, WATER)
    assert student.logged("closed")[0].unaided


@pytest.mark.parametrize(
    ("key", "reply"), [(CARBON, "2Co + O2 -> 2Co2"), (COBALT, "2CO + O2 -> 2COO")]
)
def test_only_a_lesson_asks_about_capitals_by_the_keys_elements(key, reply):
    assert mark(key, reply).note == "capitals"
    assert mark(key, reply, quiz=True).verdict == "incorrect"


def test_an_equation_that_starts_like_a_word_is_no_request():
    assert "Check the capitals" in Student(course_of(lesson(CARBON))).says("NO + CO -> No + Co2")


PIECES = "2 3 0 H O Cl Co C Fe e + + - ^ _ ( ) [ ] . (aq) ₂ ⁺ ½ /".split() + [" ", " + "] * 2
NOISE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
TERMS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "2", "4", "1/2"]),
    st.sampled_from("H2 O2 H2O H2O2 O2- e- Cl- Cl2 CO Co CO2 Fe3+ SO42- CuSO4.5H2O".split()),
    st.sampled_from(["", "", "(g)"]),
)
SIDES = st.lists(TERMS, min_size=1, max_size=3).map(" + ".join)
EQUATIONS = st.builds("{} -> {}".format, SIDES, SIDES)
REPLIES = EQUATIONS | st.builds("{}{}->{}".format, SIDES, NOISE, SIDES | NOISE)


@given(REPLIES)
def test_what_is_shown_reads_back_the_same(reply):
    with suppress(NotMarkable):
        equation = read_equation(reply)
        assert mark(WATER, reply).verdict == mark(WATER, str(equation)).verdict
        assert read_equation(str(equation)) == equation


@given(st.tuples(*[st.integers(1, 4)] * 3))
def test_only_the_keys_numbers_are_right(numbers):
    verdict = mark(WATER, "{}H2 + {}O2 -> {}H2O".format(*numbers)).verdict
    assert verdict == {(2, 1, 2): "correct", (4, 2, 4): "unfinished"}.get(numbers, "incorrect")


@given(REPLIES | st.sampled_from([WATER, CARBON, "4H2 + 2O2 -> 4H2O", "2Co + O2 -> 2Co2"]))
def test_a_quiz_says_the_same_whatever_the_key(reply):
    last = "## Question: last\n\nAnd?\n- right `1`"
    keys = (WATER, CARBON, COBALT, OXIDE)
    assert len({Student(course_of(lesson(k, quiz=True) + last)).says(reply) for k in keys}) == 1


@pytest.mark.parametrize(
    ("key", "first", "second", "score"),
    [
        (WATER, "4H2 + 2O2 -> 4H2O", WATER, 1),
        (WATER, "4H2 + 2O2 -> 4H2O", "4H2 + 2O2 -> 4H2O", 0),
        (SALT, "Ag+ + Cl- -> AgCl", SALT, 1),
        (SALT, "Na+ + Cl- -> NaCl", "Ag+ + Cl- -> AgCl", 0),
    ],
)
def test_a_quiz_asks_once_about_form(key, first, second, score):
    student = Student(course_of(lesson(key, quiz=True)))
    assert "Give me" in student.says(first)
    assert f"You got {score} out of 1" in student.says(second)


def test_an_authors_branches_and_alternatives():
    more = (
        " or `CH3CH2OH + 3O2 -> 2CO2 + 3H2O`\n- wrong `C2H5OH + O2 = CO2 + H2O` (raw): Count `O2`."
    )
    student = Student(course := course_of(lesson(ETHANOL, more)))
    assert check_course(course).errors == []
    assert student.says("O2 + C2H5OH -> H2O + CO2") == "Count O₂."
    student.says("3O2 + CH3CH2OH -> 2CO2 + 3H2O")
    assert [(e.verdict, e.tag) for e in student.logged("answered")] == [
        ("incorrect", "raw"),
        ("correct", ""),
    ]


def test_equations_are_shown_with_real_subscripts_and_get_no_maths_preview():
    course = course_of(
        f"## Question: q\n\nBalance `Ba2+ + SO42- -> ?` or `x`, from `SO42-`.\n- right `{BARIUM}`"
    )
    student = Student(course)
    assert "or x, from SO₄²⁻." in student.heard
    assert view(course, student.chat.state).wants == "notation"
    assert "The answer is Ba²⁺ + SO₄²⁻ → BaSO₄." in student.says("show me the answer")


def test_a_key_may_hold_drawn_numbers_or_stand_in_a_blank():
    key = "C@{n}H@{2n + 2} -> C@{n}H@{2n} + H2"
    course = course_of(lesson(key).replace("Write it.", "let: n = 2..12\n\nCrack it, for @{n}."))
    assert check_course(course).errors == []
    blanks = course_of(f"## Question: q\n\n___ gives ___ moles.\n- blank `{WATER}`\n- blank `2`")
    assert pose(blanks.sections["lesson#q"], {}).mark("O2 + 2H2 -> 2H2O; 2")[0].verdict == "correct"


@pytest.mark.parametrize(
    ("key", "more", "line", "message"),
    [
        ("H2 + O2 -> H2O", "", 5, "doesn't balance: O is 2 on the left, and 1 on the right"),
        ("Fe3+ -> Fe2+", "", 5, "doesn't balance: charge is +3 on the left"),
        ("2H2 + O2 -> 2H20", "", 5, "can't read the equation"),
        (WATER, "\n- wrong `H2O`", 6, "can't read the equation"),
        (WATER, "\n- wrong `O2 + 2H2 -> 2H2O`", 6, "same answer as line 5"),
    ],
)
def test_check_finds_a_bad_key(key, more, line, message):
    (error,) = check_course(build_course({"a.md": lesson(key, more)}, {})).errors
    assert (error.line, message in error.message) == (line, True)


def test_a_key_that_could_be_maths_is_unless_it_says_otherwise():
    def read(more):
        return course_of(lesson("Fe + S = FeS", more)).sections["lesson#q"].question.type

    assert (read(""), read(" marked as a chemical equation")) == ("maths", "chemical-equation")


def test_its_phrases_can_be_translated():
    french = '[note]\nunbalanced = "{detail} : {left} à gauche, {right} à droite."'
    course = build_course({"a.md": lesson(WATER), "language.toml": french}, {})
    assert Student(course).says("H2 + O2 -> H2O") == "O : 2 à gauche, 1 à droite."


def test_in_the_terminal(tmp_path):
    done = run("chat", write_course(tmp_path, lesson(WATER)), stdin=f"H2 + O2 -> H2O\n{WATER}\n")
    assert "Count the O atoms" in done.stdout
    assert "whole course" in done.stdout


def test_every_element_is_known():
    assert len(ELEMENTS) == 118


@pytest.mark.parametrize("quiz", [False, True])
@pytest.mark.parametrize(
    ("key", "reply", "verdict", "note"),
    [
        (CHLORINE, "2CI- -> CI2 + 2e-", "ambiguous", "capital-i"),
        (CHLORINE, "2Cl- -> Cl2 - 2e-", "incorrect", "unbalanced-charge"),
        (WATER, "2H2 + O2 -> 2H2O thanks miss", "unreadable", "only-the-equation"),
        (WATER, "2H2 + O2 -> H2O +", "no_answer", "no-equation"),
        (BARIUM, "Ba+3 + SO4-2 -> BaSO4", "incorrect", "changed-formula"),
        ("C + 2I2 -> CI4", "2I2 + C -> CI4", "correct", ""),
    ],
)
def test_slips_of_typing_are_told_from_mistakes(key, reply, verdict, note, quiz):
    found = mark(key, reply, quiz)
    assert (found.verdict, found.note) == (verdict, note)


def test_the_formula_with_the_wrong_capitals_is_the_one_named():
    assert mark(LIME, "Ca(OH)2 + 2HNO3 -> Ca(No3)2 + 2H2O").detail == "Ca(No₃)₂"


@pytest.mark.parametrize(
    ("key", "kind"),
    [("C + O2 = CO2", "chemical-equation"), ("F = P + W", "maths"), ("y = 2x + 3", "maths")],
)
def test_a_key_with_an_equals_sign_is_chemistry_only_if_it_balances(key, kind):
    assert course_of(lesson(key)).sections["lesson#q"].question.type == kind
