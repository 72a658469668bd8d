"""Connects the features to the packages beneath them, which can't import them."""

from django.apps import AppConfig


class WebConfig(AppConfig):
    name = "tutorloop.web"

    def ready(self) -> None:
        from tutorloop.web import projections
        from tutorloop.web.assignments import reviews
        from tutorloop.web.chat import flags
        from tutorloop.web.courses.catalogue import course_released
        from tutorloop.web.labelling import answers, training
        from tutorloop.web.lms import grades
        from tutorloop.web.mastery import evidence
        from tutorloop.web.studies import exclusions
        from tutorloop.web.teaching import refits

        projections.PROJECTIONS += [evidence, reviews, answers, flags, exclusions, refits]
        projections.marks.grades_changed.connect(grades.queue)
        course_released.connect(training.refit_course)
