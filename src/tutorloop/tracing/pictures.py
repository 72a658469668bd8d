"""Draws mastery and the concept map as HTML, for the teacher's pages and `trace report`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean

from tutorloop.display import charts, reports
from tutorloop.display.reports import Html
from tutorloop.tracing.mastery import Estimate, Mastery, SkillResult

SETTLED = 3  # answers. With fewer, an estimate is flagged as a guess
_RESULTS: dict[float, str] = {0: "wrong", 1: "right"}
MEANING = "Mastery is the chance of getting a typical question on the skill right, unaided."
KEY = f"{MEANING} A question mark means fewer than {SETTLED} answers, so it is a guess."
Namer = Callable[[str], str]


def _cell(estimate: Estimate) -> Html:
    if not estimate.answers:
        return reports.element("td", "–")
    return reports.heat(estimate.value, f"{estimate.value:.0%}{'?' * (estimate.answers < SETTLED)}")


def heat_map(
    skills: Sequence[str],
    shown: Iterable[tuple[str, Mastery]],
    everyone: Sequence[Mastery],
    name: Namer = str,
) -> Html:
    means = [[m.value(skill) for m in everyone if skill in m.skills] for skill in skills]
    top = [reports.heat(fmean(met), f"{fmean(met):.0%}") if met else "–" for met in means]
    rows = [[who, *(_cell(mastery.of(skill)) for skill in skills)] for who, mastery in shown]
    return reports.table("Mastery", ["Student", *map(name, skills)], [["Everyone", *top], *rows])


def trajectories(
    answers: Iterable[SkillResult],
    name: Namer = str,
    label: str = "Learning",
    outlook: Mapping[str, float] | None = None,
) -> Html:
    """Draws each skill's mastery over one student's answers, and says the same in words."""
    mastery = Mastery()
    steps: dict[str, list[tuple[float, float, float, float, float]]] = {}
    for answer in answers:
        before = [mastery.value(skill) for skill in answer.skills]
        mastery.observe(*answer)
        for skill, was in zip(answer.skills, before, strict=True):
            steps.setdefault(skill, []).append((*mastery.of(skill)[:3], answer.credit, was))
    rows = []
    for skill, path in steps.items():
        now, drawn = mastery.of(skill), [(*step[:3], step[3] == 1, step[4]) for step in path]
        told = ", ".join(
            f"{_RESULTS.get(credit, 'partly right')} {was:.0%} to {value:.0%}"
            for value, _, _, credit, was in path[-30:]
        )
        picture = Html(charts.trajectory(drawn, f"After each answer: {told}"))
        count = f"{sum(step[3] for step in drawn)} of {len(path)}"
        figures = f"{now.value:.0%} ({now.low:.0%}–{now.high:.0%})"
        heat, history = reports.heat(now.value, figures), reports.folded(count, told)
        rows.append([name(skill), heat, picture, history])
        rows[-1] += [f"{outlook[skill]:.0%}" if skill in outlook else "–"] if outlook else []
    header = ["Skill", "Mastery (likely range)", "Answer by answer", "Right"]
    header += ["Next question, going by the class"] if outlook else []
    return reports.table(label, header, rows)


def concept_map(
    skills: Sequence[str],
    links: Sequence[tuple[str, str, float, float]],
    declared: Iterable[tuple[str, str]],
    name: Namer = str,
) -> Html:
    place: Mapping[str, int] = {skill: at for at, skill in enumerate(skills)}
    found = {(a, b): chances for a, b, *chances in links if a in place and b in place}
    needs = [(a, b) for a, b in declared if a in place and b in place]
    picture = charts.arcs(
        [*map(name, skills)],
        [(place[a], place[b]) for a, b in needs],
        [(place[a], place[b], right - wrong) for (a, b), (right, wrong) in found.items()],
        "Links between skills, which the table below lists",
    )
    rows = []
    for a, b in dict.fromkeys([*found, *needs]):
        after = [f"{chance:.0%}" for chance in found.get((a, b), ())] or ["–", "–"]
        rows.append([name(a), name(b), *after, "Yes" if (a, b) in needs else "No"])
    results = ["Chance after a right answer", "After a wrong one"]
    header = ["From", "To", *results, "A declared prerequisite"]
    return Html(picture + reports.folded("As a table", reports.table("Links", header, rows)))
