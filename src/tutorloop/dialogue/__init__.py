"""The engine: `step(course, state, input, tutor) -> (state, messages, events)`. It does no I/O."""

from tutorloop.dialogue.engine import Chat, step
from tutorloop.dialogue.inputs import Input, Jump, Records, Reply, Start, Tutor, Voice
from tutorloop.dialogue.state import Plan, State
from tutorloop.dialogue.turn import Message
from tutorloop.dialogue.view import View, view

__all__ = [
    "Chat",
    "Input",
    "Jump",
    "Message",
    "Plan",
    "Records",
    "Reply",
    "Start",
    "State",
    "Tutor",
    "View",
    "Voice",
    "step",
    "view",
]
