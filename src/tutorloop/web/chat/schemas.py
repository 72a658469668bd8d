"""The shapes of the API's requests and responses."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from tutorloop.course.posing import Control
from tutorloop.dialogue.inputs import MAX_REPLY
from tutorloop.dialogue.turn import Kind

Text = Annotated[str, Field(max_length=MAX_REPLY, pattern=r"^[^\x00]*$")]


class NewConversation(BaseModel):
    course: Text = Field(description="The course's slug, such as `sequences`.")


class NewTurn(BaseModel):
    turn: int = Field(ge=0, lt=2**31, description="The `turn` last received.")
    text: Text = Field(description="The student's reply.")
    lesson: Text = Field("", description="A lesson's id, to jump there instead of replying.")


class ReplyDraft(BaseModel):
    text: Text


class ChatMessage(BaseModel):
    role: Literal["tutor", "student"]
    kind: Kind | Literal["reply", "teacher"]
    text: str
    html: str
    turn: int
    worded: bool = Field(False, description="A language model wrote it.")


class ChatView(BaseModel):
    wants: Literal[Control, "ready", "nothing"]
    answers: list[str] = Field(description="Replies to offer as buttons.")
    requests: list[str] = Field(description="Requests for help to offer as buttons.")
    lesson: str
    progress: float = Field(description="Through the lesson, from 0 to 1.")
    finished: list[str]


class LessonSummary(BaseModel):
    id: str
    title: str
    quiz: bool


class Response(BaseModel):
    turn: int
    messages: list[ChatMessage]
    done: bool
    view: ChatView
    awaiting: bool = Field(
        description="Something went to the teacher, so ask for news now and then."
    )


class Transcript(Response):
    lessons: list[LessonSummary]
    seconds_left: float | None = Field(description="Until a quiz stops taking answers.")


class NewToken(BaseModel):
    token: str


class News(BaseModel):
    unread: bool
    awaiting: bool


class Begun(Transcript):
    id: str
    token: str = Field(description="Send it as `Authorization: Bearer …`. It is shown only once.")


class MathsPreview(BaseModel):
    readings: list[str] = Field(description="MathML for each way that the text could be read.")
    problem: str


class Problem(BaseModel):
    detail: str
