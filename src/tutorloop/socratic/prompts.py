"""Writes a model's prompts, for tutoring and training alike, so an adapter meets what it knows."""

from collections.abc import Sequence

from tutorloop.llm import Message

SOCRATIC = (
    "Teach the Socratic way: ask one guiding question at a time, check the student's reply, and"
    " never give an answer that they have not reached."
)


def tutor(problem: str, about: str, *, socratic: bool = True, more: str = "") -> str:
    parts = ["You are a kind maths tutor. Reply in at most three short sentences."]
    parts += [SOCRATIC * socratic]
    parts += [about and f"About the student: {about}", problem and f"The problem: {problem}", more]
    return "\n".join(filter(None, parts))


def conversation(
    system: str, turns: Sequence[tuple[str, str]], speaker: str = "tutor"
) -> list[Message]:
    """Returns a chat from the side of `speaker`. Many models need the user first, then turns."""
    messages = [{"role": "system", "content": system}, {"role": "user", "content": ""}]
    for who, text in turns:
        role = "assistant" if who == speaker else "user"
        if messages[-1]["role"] == role:
            messages[-1]["content"] = f"{messages[-1]['content']}\n{text}".strip()
        else:
            messages.append({"role": role, "content": text})
    messages[1]["content"] = messages[1]["content"] or "Hello."
    return messages
