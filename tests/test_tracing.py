"""Knowledge tracing and exam forecasts, on simulated students."""

import csv
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import free_port, run
from hypothesis import given
from hypothesis import strategies as st

from tutorloop.errors import InputError
from tutorloop.files.model_files import has_ml
from tutorloop.tracing import evaluation, exam, models
from tutorloop.tracing.concepts import concept_map
from tutorloop.tracing.files import read_log
from tutorloop.tracing.log import Log
from tutorloop.tracing.mastery import Mastery

needs_ml = pytest.mark.skipif(not has_ml(), reason="the ml extra is not installed")


def simulated(students=500, seed=0):
    """Nine skills in three concepts. Some items have two skills, and some are tried again."""
    random, answers = np.random.default_rng(seed), []
    ease = np.random.default_rng(99).normal(size=36)
    for student in range(students):
        ability = random.normal(0, 1.5, 3)
        for item in random.permutation(36)[: random.integers(15, 36)]:
            skills = [f"s{item % 9}", *([f"s{(item + 3) % 9}"] if item > 30 else [])]
            for _ in range(2):
                right = random.logistic() < ability[item % 3] + ease[item]
                answers.append((f"p{student}", f"i{item}", skills, bool(right)))
                if right or item % 4:
                    break
    return answers


TRAIN, TEST = simulated(), simulated(60, seed=1)


@pytest.fixture(scope="module", params=["default", "bkt", pytest.param("dkt", marks=needs_ml)])
def model(request):
    return models.loads(models.fit(Log.of(TRAIN), request.param).dumps())


def test_each_model_beats_chance_and_the_default_beats_it(model):
    log = Log.of(TEST)
    own, best = (evaluation.score(log, m.predict(log)) for m in (model, models.fit(Log.of(TRAIN))))
    assert 0.6 < own.auc <= best.auc
    assert own.calibration_error < 0.06


def test_live_and_batch_agree_even_on_new_items_and_skills(model):
    answers = TEST[:150] + [("new", "j", ["t"], True), ("new", "k", ["t", "s1"], False)] * 3
    students, live = {}, []
    for student, item, skills, correct in answers:
        one = students.setdefault(student, model.student())
        live.append(one.predict(item, skills))
        one.observe(item, skills, correct)
    assert np.allclose(live, model.predict(Log.of(answers)), atol=1e-5)
    assert all(0.1 < chance < 0.9 for chance in live[-6:-4])


def test_changing_a_later_answer_changes_no_earlier_prediction(model):
    log = Log.of(TEST)
    before = model.predict(log)
    for at in (3, 8, 200):
        flipped = log.correct.copy()
        flipped[at:] = 1 - flipped[at:]
        after = model.predict(replace(log, correct=flipped))
        assert np.array_equal(after[: at + 1], before[: at + 1])
        assert not np.array_equal(after, before)


def test_a_class_with_no_history():
    student = models.fit(Log.of([])).student()
    first = student.mastery("a")
    assert (student.predict("q", ["a"]), first.value, first.answers) == (0.5, 0.5, 0)
    for item in "qrstuv":
        student.observe(item, ["a"], True)
    later = student.mastery("a")
    assert student.predict("w", ["a"]) > 0.7
    assert later.high - later.low < first.high - first.low


@given(
    st.lists(
        st.tuples(st.sets(st.sampled_from("abc"), min_size=1), st.booleans(), st.floats(-9, 9))
    )
)
def test_mastery_moves_only_the_way_that_the_answer_points(answers):
    mastery = Mastery()
    for skills, correct, ease in answers:
        before = [mastery.value(skill) for skill in "abc"]
        mastery.observe(sorted(skills), correct, ease)
        for skill, was in zip("abc", before, strict=True):
            now = mastery.of(skill)
            assert now.low <= now.value <= now.high
            assert now.value >= was if correct else now.value <= was


def test_the_concept_map_finds_hidden_concepts_and_invents_none():
    found = concept_map(models.fit(log := Log.of(TRAIN)), log)
    assert sorted(map(sorted, found.concepts)) == [
        [f"s{n + 3 * k}" for k in range(3)] for n in range(3)
    ]
    assert {int(link.source[1]) % 3 == int(link.target[1]) % 3 for link in found.links} == {True}
    random = np.random.default_rng(0)
    one_ability = [
        (str(student), str(item), [str(item % 9)], random.logistic() < ability)
        for student, ability in enumerate(random.normal(size=300))
        for item in range(27)
    ]
    log = Log.of(one_ability)
    assert concept_map(models.fit(log), log) == ([], [log.skills])


def test_auc_counts_ties_as_half():
    assert evaluation.auc(np.array([0, 0, 1, 1]), np.array([0.1, 0.5, 0.5, 0.9])) == 0.875


def answers_in(tmp_path, text, name="log.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    log = read_log(tmp_path / name).log
    rows = zip(log.student, log.item, log.tagging, log.correct, strict=True)
    return [(log.students[a], log.items[b].rstrip(": "), log.taggings[c], d) for a, b, c, d in rows]


EXPECTED = [("7", "1", ("10", "11"), 1), ("7", "2", ("10",), 0), ("7", "2", ("10",), 1)]


@pytest.mark.parametrize(
    "text",
    [
        "student,item,skills,correct\n7,1,10;11,1\n7,2,10,0\n7,2,10,1\n",
        "\ufeffMy"
        " log\r\n\r\nStudent;Item;Skill;Correct\r\n7;1;10;TRUE\r\n7;1;11;TRUE"
        "\r\n;;;\r\n7;2;10;no\r\n7;2;10;1,0",
        "student,item,skills,correct,timestamp\n7,2,10,1,2026-01-03\n7,2,10,0,2026-01-02\n7,1,11|10,1,2026-01-01",
        b"order_id,user_id,assistment_id,problem_id,correct,skill_id,answer_text\r"
        b"9,7,0,1,1,10,\xe9\r10,7,0,2,0,10,x\r11,7,0,2,1,10,x\r9,7,0,1,1,11,x\r9,7,0,1,1,11,x",
        "Anon Student Id\tProblem Name\tStep Name\tFirst Attempt\tCorrects\tKC (Default)\tKC"
        " (One)\n"
        "7\t1\t\tcorrect\t1\t10~~11\tk\n7\t2\t\thint\t0\t10\tk\n7\t2\t\tcorrect\t1\t10\tk",
        "0,7\n1,1,2,2\n10,11,10,10\n1,1,0,1,\n",
    ],
)
def test_every_format_gives_the_same_answers(tmp_path, text):
    assert answers_in(tmp_path, text) == EXPECTED


def test_three_lines(tmp_path):
    assert answers_in(tmp_path, "2\n5,5\n0,1\n\n1\n6\n1\n") == [
        ("1", "5", ("5",), 0), ("1", "5", ("5",), 1), ("2", "6", ("6",), 1),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,item,correct\n1,1,1\n\n1,2,maybe", "row 4, column “correct”: “maybe”"),
        ("student,item,correct\n1,1,1\n,2,1", "row 3, column “student”"),
        ("student,item,correct\n1,1,7", "“7” is not a result"),
        ("student,item,correct\n1,1,1,1", "row 2: there are more cells"),
        ("student,correct\n1,1", "no column called “item”"),
        ("student,item,correct\n", "no answers"),
        ("3\n5,5\n0,1\n", "line 1"),
    ],
)
def test_a_bad_log_names_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        answers_in(tmp_path, text)


def write(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])
    return path


def read(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def log_file(tmp_path):
    rows = [(a, b, ";".join(c), int(d)) for a, b, c, d in TRAIN[:4000]]
    return write(tmp_path / "log.csv", ["student", "item", "skills", "correct"], rows)


def test_the_commands(tmp_path, log_file):
    model, out = tmp_path / "model", tmp_path / "out.csv"
    assert json.loads(run("trace", "fit", log_file, "-o", model, "--json").stdout)["skills"] == 9
    rows = [("b", "i1", "s1", 0, "=1+1"), ("a", "i1", "s1", 1, "007"), ("b", "i10", "s1", "", "")]
    rows += [("a", "i10", "s1", "", ""), ("a", "i10", "s4", "", ""), ("a", "i10", "s1", "", "")]
    table = write(tmp_path / "new.csv", ["student", "item", "skills", "correct", "note"], rows)
    assert run("trace", "predict", model, table, "-o", out).returncode == 0
    found = read(out)
    chances = [float(row["p_correct"]) for row in found]
    assert [row["note"] for row in found[:2]] == ["'=1+1", "007"]
    assert chances[0] == chances[1] and chances[2] < chances[3] == chances[4]
    assert json.loads(run("trace", "evaluate", log_file, "--json").stdout)["auc"] > 0.7
    assert (
        "is not a tutorloop tracing model"
        in run("trace", "predict", table, log_file, "-o", out).stderr
    )


def test_the_report_is_one_file_and_keeps_names_as_text(tmp_path, log_file):
    log_file.write_text(log_file.read_text().replace("s1", "<script>").replace("p0,", "<td>x,"))
    assert run("trace", "report", log_file, "-o", tmp_path / "r.html").returncode == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "&lt;td&gt;x" in page
    assert not any(part in page for part in ("<script", "http", "src="))


@needs_ml
def test_dkt_in_two_processes_is_the_model_that_one_fits(tmp_path, log_file):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launch += ["--master-addr=127.0.0.1", f"--master-port={free_port()}", "-m", "tutorloop"]
    command = [*launch, "trace", "fit", log_file, "-o", tmp_path / "model", "--method", "dkt-paper"]
    subprocess.run(command, check=True, capture_output=True, timeout=200)
    two, one = models.load(tmp_path / "model"), models.fit(read_log(log_file).log, "dkt-paper")
    assert np.allclose(two.weights["loop"], one.weights["loop"], atol=1e-6)


def cohort(count, seed=0):
    random = np.random.default_rng(seed)
    columns = {name: random.random(count) for name in ("fractions", "ratio", "noise")}
    scores = 20 + 40 * columns["fractions"] + 20 * columns["ratio"] + random.normal(0, 4, count)
    return {name: values.tolist() for name, values in columns.items()}, scores


@pytest.mark.parametrize("options", [{}, {"rising": True}, {"paper": True}])
def test_a_forecast_is_calibrated_and_blames_the_right_skill(options):
    model, (columns, scores) = exam.fit(*cohort(200), **options), cohort(1000, seed=1)
    found = model.forecast(columns)
    assert 0.73 < (np.abs(found.predicted - scores) <= found.margin).mean() < 0.88
    weak = model.forecast(
        {"fractions": [0.1, np.nan, 0.5], "ratio": [0.8, 0.5, 0.5], "noise": [0.5] * 3}
    )
    assert weak.shares[0, 0] < -10 < 0 < weak.shares[0, 1]
    assert abs(weak.predicted[1] - weak.predicted[2]) < 4  # a missing score is not a zero


def test_no_forecast_from_too_little():
    with pytest.raises(InputError, match="at least 30 students"):
        exam.fit(*cohort(29))
    with pytest.raises(InputError, match="clearly better"):
        exam.fit(cohort(100)[0], cohort(100, seed=5)[1])


def test_the_exam_commands(tmp_path):
    columns, scores = cohort(80)
    rows = [
        (n, f"{a:.0%}", "absent" if n == 3 else b, "AB"[n % 2], "" if n == 5 else score)
        for n, (a, b, _, score) in enumerate(zip(*columns.values(), scores, strict=True))
    ]
    table = write(tmp_path / "t.csv", ["Student ID", "fractions", "ratio", "set", "Final"], rows)
    fitted = run("exam", "fit", table, "--target", "final", "-o", tmp_path / "m", "--json")
    assert json.loads(fitted.stdout)["columns"] == ["fractions", "ratio", "set"]
    assert run("exam", "predict", tmp_path / "m", table, "-o", tmp_path / "o.csv").returncode == 0
    found = read(tmp_path / "o.csv")
    assert len(found) == 80
    for row in found:
        parts = [
            float(value) for name, value in row.items() if name.startswith(("shap:", "baseline"))
        ]
        assert (len(parts), sum(parts)) == (4, pytest.approx(float(row["predicted"]), abs=1e-9))
    write(table, ["fractions", "Final"], [*((row[1], row[4]) for row in rows), ("o.5", 1)])
    assert (
        "row 82, column “fractions”"
        in run("exam", "fit", table, "--target", "Final", "-o", tmp_path / "m").stderr
    )
