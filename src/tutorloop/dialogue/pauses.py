"""Answers a student who was asked whether they are ready."""

from tutorloop.dialogue import navigation, support
from tutorloop.dialogue.turn import Turn
from tutorloop.marking.intents import Intent, intent_of


def respond(turn: Turn, reply: str) -> None:
    frame, section, intent = turn.frame, turn.section, intent_of(reply)
    # One puzzling reply gets a nudge, and the next is taken as "go on".
    frame.stalls += 1 if intent else support.MAX_STALLS // 2
    goes_on = intent in (Intent.YES, Intent.READY) or frame.stalls >= support.MAX_STALLS
    if section is None and frame.begun:  # at the end of a quiz that allows going back
        frame.waiting = not goes_on
        if frame.waiting:
            turn.say(turn.phrase("quiz.hand-in"))
    elif intent == Intent.SKIP:
        if section is None:
            navigation.decline(turn)
        else:
            frame.position, frame.waiting = len(section.prose), False
    elif goes_on:
        frame.waiting = False
        if section is None:
            navigation.enter(turn, frame.at)
    elif intent in (Intent.NO, Intent.WAIT):
        turn.say(turn.phrase("pause.wait"))
    elif intent is None or section is None:
        turn.say(turn.phrase("pause.puzzled" if section else "pause.between"))
    else:
        if intent != Intent.EXAMPLE or turn.lesson.quiz or not support.example(turn, section):
            support.repeat_prose(turn, section)
        turn.say(turn.phrase("pause.ask"))
