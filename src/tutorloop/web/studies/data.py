"""Gathers a study's data from the log: a row for each student who was assigned."""

from collections import Counter, defaultdict
from statistics import fmean

from tutorloop import grading
from tutorloop.dialogue import State
from tutorloop.policies import pacing
from tutorloop.policies.offpolicy import Decisions
from tutorloop.studies.participants import Participants
from tutorloop.web.core.passwords import pseudonym
from tutorloop.web.courses import catalogue
from tutorloop.web.mastery import skill_scores
from tutorloop.web.models import Enrolment, Participant, Progress, Study, Visit
from tutorloop.web.studies import stages
from tutorloop.web.teaching import decisions

MAX_OUTSIDE = 3 * 3600  # seconds on outside material. Longer means that they went away
_LEFT = {
    "declined": "Declined",
    "refused": "Their guardian declined",
    "screened": "Screened out",
    "excluded": "Excluded by the pre-test",
}


def _flow(study: Study, people: list[Participant]) -> list[tuple[str, int]]:
    invited = Enrolment.objects.filter(classroom__studies=study)
    silent = invited.filter(active=True).exclude(participations__study=study).count()
    before = Counter(person.left for person in people if not person.condition_id)
    return [
        ("Invited", silent + len(people)),
        ("Have not replied", silent),
        *((label, before[why]) for why, label in _LEFT.items()),
        ("Withdrew before assignment", before["withdrew"]),
        ("Not yet assigned", before[""]),
        ("Assigned", len(people) - before.total()),
        ("Of those, withdrew later", sum(bool(p.condition_id and p.left) for p in people)),
    ]


def _material(study: Study, visit: Visit) -> dict[str, object]:
    if not visit.work:
        seconds = visit.left and visit.left - visit.started
        return {"minutes": seconds / 60} if seconds and seconds < MAX_OUTSIDE else {}
    state = State.loads(visit.work.conversation.state)
    finished = {name for name, record in state.records.items() if record.finished}
    row: dict[str, object] = {"minutes": state.studied / 60, "dropped_out": None}
    if state.plan.lessons[0] in finished:
        row["dropped_out"] = state.plan.lessons[-1] not in finished
    if tally := state.tallies.get(""):
        row |= {"asked": tally.asked, "told": tally.met - tally.asked}
    return row


def unmarked(study: Study) -> int:
    """Counts the tests that are left out of the data until their answers have been marked."""
    tests = Visit.objects.filter(participant__study=study, stage__in=stages.TESTS)
    return tests.filter(work__finished__isnull=False, work__waiting__gt=0).count()


def gather(study: Study) -> tuple[Participants, Decisions | None]:
    """Returns a study's participants, and the pacing decisions that were left to chance."""
    people = list(study.participants.select_related("student", "condition").order_by("id"))
    course = catalogue.load(study.version_id or "")
    visits = Visit.objects.filter(participant__study=study)
    facts: dict[int, dict[str, object]] = defaultdict(dict)
    with_states = visits.select_related("work__conversation", "participant")
    for visit in with_states.defer("work__conversation__sheet"):
        row = facts[visit.participant.student_id]
        if visit.stage == "material":
            row |= _material(study, visit)
        elif visit.stage in stages.TESTS and visit.work and visit.work.finished:
            waiting = {f"unmarked:{visit.stage}": 1}
            row |= waiting if visit.work.waiting else {visit.stage: visit.work.first}
    work = Progress.objects.filter(visit__in=visits)
    for stage in ("pretest", "posttest"):
        marked = work.filter(visit__stage=stage, waiting=0)
        for who, scores in skill_scores.from_tests(marked).items():
            facts[who] |= {f"{stage}:{skill}": score for skill, score in scores.items()}
    taken = decisions.lessons_taken(work.filter(visit__stage="material"), course)
    rewards = defaultdict(list)
    for lesson in taken:
        rewards[lesson.student].append(lesson.reward(pacing.WORTH))
    questions, rows = len(grading.scored(course, (study.posttest,))), []
    for person in people:
        if not person.condition:
            continue
        who = person.student_id
        row = {"student": pseudonym(who), "condition": person.condition.name, **facts[who]}
        row |= {"class": str(person.student.classroom_id)} if study.design == "class" else {}
        row |= {"local_reward": fmean(rewards[who])} if rewards[who] else {}
        if isinstance(minutes := row.get("minutes"), float):
            row |= {"rushed": minutes < study.least_minutes} if study.least_minutes else {}
            if isinstance(score := row.get("posttest"), float):
                row["global_reward"] = pacing.WORTH * score * questions - 60 * minutes
        rows.append(row | (person.answers or {}))
    names = [condition.name for condition in study.conditions.all()]
    rows.sort(key=lambda row: str(row["student"]))  # the order of joining could give someone away
    return Participants.of(names, rows, _flow(study, people)), decisions.as_log(taken, pacing.WORTH)
