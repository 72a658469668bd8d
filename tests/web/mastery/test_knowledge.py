from helpers import course_of

from tutorloop.course.skills import skills_of
from tutorloop.tracing.mastery import Mastery
from tutorloop.web.mastery.knowledge import most_needed


def test_a_tie_between_weak_skills_does_not_depend_on_the_order_of_marking():
    question = "## Question: {0}\nskills: {0}\n\n1 + 1?\n- right `2`\n"
    skills = skills_of(course_of(question.format("sum") + question.format("run")))
    for order in (["sum", "run"], ["run", "sum"]):
        mastery = Mastery()
        for skill in order:
            mastery.observe([skill], 0, 0, [0])
        assert most_needed(mastery, skills) == "run"
