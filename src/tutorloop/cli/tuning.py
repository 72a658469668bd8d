"""Commands that train and score a tutor model. Each long one resumes where it was stopped."""

import json as jsonlib
from collections import Counter, defaultdict
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Annotated, Any

import typer

from tutorloop.cli.output import Json, Output, count, print_json, progress
from tutorloop.errors import InputError
from tutorloop.files.jsonl import as_lines, read_lines

app = typer.Typer(
    help="Synthesise dialogues, train a tutor on them, and score it.", no_args_is_help=True
)

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_REPLY_SECONDS = 600  # seconds for one reply


class Variant(StrEnum):
    FULL = "full"
    NO_SIMULATION = "no-simulation"
    NO_SOCRATIC = "no-socratic"


Dialogues = Annotated[Path, typer.Argument(help="Dialogues, as JSON lines.")]
Problems = Annotated[Path, typer.Argument(help="GSM8K-style JSON lines.")]
Name = Annotated[
    str, typer.Option(help="A Hugging Face name or folder, or the server's name for it.")
]
Url = Annotated[str, typer.Option(help="An OpenAI-compatible server, up to /v1.")]
Adapters = Annotated[list[Path], typer.Option("--adapter", help="A folder that train wrote.")]
Limit = Annotated[int, typer.Option(min=1, help="At most this many.")]


def _show_figures(found: dict[str, Any], json: bool) -> None:
    if json:
        print_json(**found)
        return
    for name, value in found.items():
        parts = value.items() if isinstance(value, dict) else ()
        print(f"{name}: {', '.join(f'{key} {part}' for key, part in parts) or value}")


def _file_cache(path: Path) -> Callable[[object, Callable[[], Any]], Any]:
    """Returns a cache of results by key, which appends each new one to a file at once."""
    done = dict(read_lines(path, tuple[str, Any])) if path.exists() else {}
    path.write_bytes(as_lines(done.items()))

    def get(parts: object, work: Callable[[], Any]) -> Any:
        if (key := jsonlib.dumps(parts)) not in done:
            done[key] = work()
            with path.open("ab") as stream:
                stream.write(as_lines([(key, done[key])]))
        return done[key]

    return get


def _tutors_to_compare(adapters: list[Path]) -> dict[str, tuple[str, str, float]]:
    """Lists each tutor's model, prompt and age. "base" is the untuned one, given the persona."""
    tutors: dict[str, tuple[str, str, float]] = {}
    for folder in adapters:
        recipe = jsonlib.loads((file := folder / "recipe.json").read_bytes())
        tutors.setdefault("base", (recipe["model"], "no-simulation", 0))
        tutors[str(folder)] = (str(folder), recipe["variant"], file.stat().st_mtime)
    return tutors


@app.command()
def synthesise(
    problems: Problems,
    output: Output,
    model: Name = SMALL_MODEL,
    url: Url = "",
    limit: Limit = 1500,
    json: Json = False,
) -> None:
    """Have a tutor agent and a student agent talk each problem through."""
    from tutorloop import llm
    from tutorloop.files.tables import check_output, save
    from tutorloop.importers.gsm8k import read_problems
    from tutorloop.tuning import dialogues, synthesis

    check_output(output, problems)
    pairs, agent = read_problems(problems)[:limit], llm.open_model(model, url, _REPLY_SECONDS)
    made = read_lines(output, dialogues.Dialogue) if output.exists() else []
    for number in progress(range(len(made), len(pairs)), "Synthesising"):
        made.append(synthesis.synthesise(agent, agent, pairs, number))
        save(output, as_lines(made))
    _show_figures(dialogues.statistics(made), json)


@app.command()
def mathdial(
    source: Annotated[Path, typer.Argument(help="One of MathDial's files.")],
    output: Output,
    json: Json = False,
) -> None:
    """Read MathDial's dialogues."""
    from tutorloop.files.tables import check_output, save
    from tutorloop.tuning import dialogues

    check_output(output, source)
    save(output, as_lines(made := list(dialogues.from_mathdial(source))))
    _show_figures(dialogues.statistics(made), json)


@app.command()
def review(
    file: Dialogues,
    auto: Annotated[bool, typer.Option("--auto", help="Go by the checks alone.")] = False,
) -> None:
    """Keep or reject each dialogue that has not been reviewed."""
    from tutorloop.files.tables import save
    from tutorloop.tuning import dialogues, judging

    made = read_lines(file, dialogues.Dialogue)
    try:
        for one in (one for one in made if one.keep is None):
            faults = one.faults()
            if not auto:
                checks = ", ".join(faults) or "passed"
                print(f"\n{one.problem}\n\n{judging.transcript(one)}\n\nChecks: {checks}")
            one.keep = not faults if auto else typer.confirm("Keep it?", not faults)
    finally:
        save(file, as_lines(made))
    print(f"Kept {count(len(dialogues.kept(made)), 'dialogue')} of {len(made):,}.")


@app.command()
def stats(file: Dialogues, json: Json = False) -> None:
    """Describe the data, and its split by problem."""
    from tutorloop.tuning import dialogues

    _show_figures(dialogues.statistics(read_lines(file, dialogues.Dialogue)), json)


@app.command()
def train(
    file: Dialogues,
    output: Output,
    model: Name = SMALL_MODEL,
    variant: Annotated[
        Variant, typer.Option(help="The last two are the ablations.")
    ] = Variant.FULL,
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    steps: Annotated[int, typer.Option(min=0, help="In place of epochs.")] = 0,
    length: Annotated[int, typer.Option(min=16, help="Tokens of each dialogue.")] = 1024,
    rank: Annotated[int, typer.Option(min=1)] = 32,
    alpha: Annotated[int, typer.Option(min=1)] = 32,
    rate: Annotated[float, typer.Option(min=0)] = 3e-4,
    warm_up: Annotated[float, typer.Option(min=0, max=1)] = 0.01,
    json: Json = False,
) -> None:
    """Train a LoRA adapter on the training part."""
    from tutorloop.files.model_files import require_ml
    from tutorloop.tuning import dialogues

    require_ml("Training")
    from tutorloop.tuning import training

    rows = dialogues.kept(read_lines(file, dialogues.Dialogue), "train")
    settings = (epochs, steps, length, rank, alpha, rate, warm_up)
    recipe = training.Recipe(model, variant.value, *settings)
    losses = training.train(rows, output, recipe, lambda steps: progress(steps, "Training"))
    first, last = round(fmean(losses[:10]), 3), round(fmean(losses[-10:]), 3)
    _show_figures({"steps": len(losses), "first_loss": first, "last_loss": last}, json)


@app.command()
def evaluate(file: Dialogues, adapters: Adapters, limit: Limit = 300, json: Json = False) -> None:
    """Score adapters and their base model against the test part's tutor turns."""
    from tutorloop import llm
    from tutorloop.tuning import dialogues, scoring

    cases = scoring.cases(dialogues.kept(read_lines(file, dialogues.Dialogue), "test"), limit)
    if not cases:
        raise InputError(f"{file} has no dialogue in its test part. Add more.")
    contestants, found = _tutors_to_compare(adapters), {}
    remembered = _file_cache(adapters[0] / "replies.jsonl")
    for name, (model, variant, age) in contestants.items():
        tutor = llm.open_model(model, seconds=_REPLY_SECONDS)
        replies = [
            remembered(
                [model, age, one.system(variant), one.turns[:at]],
                partial(scoring.reply, tutor, one, at, variant),
            )
            for one, at in progress(cases, name)
        ]
        found[name] = scoring.scores(replies, [one.turns[at][1] for one, at in cases])
        gain = found[name]["mean"] / found["base"]["mean"] - 1
        found[name]["gain_percent"] = round(100 * gain, 1)
    _show_figures({"turns": len(cases), "meteor_synonyms": scoring.has_wordnet(), **found}, json)


@app.command()
def judge(
    problems: Problems,
    adapters: Adapters,
    model: Name = SMALL_MODEL,
    url: Url = "",
    limit: Limit = 30,
    turns: Annotated[int, typer.Option(min=1, help="Of each dialogue.")] = 5,
    json: Json = False,
) -> None:
    """Have a model play unseen personas with each tutor, and then rank the tutors."""
    from tutorloop import llm
    from tutorloop.importers.gsm8k import read_problems
    from tutorloop.tuning import dialogues, judging, synthesis

    agent, contestants = llm.open_model(model, url, _REPLY_SECONDS), _tutors_to_compare(adapters)
    remembered = _file_cache(adapters[0] / "judged.jsonl")
    places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    duels: dict[str, Counter[str]] = defaultdict(Counter)

    def talk(name: str, variant: str, problem: str, solution: str, persona: str) -> str:
        strategy = synthesis.strategy_of(agent, persona)
        system = dialogues.Dialogue(problem, 0, persona, strategy, [], "").system(variant)
        tutor = llm.open_model(name, seconds=_REPLY_SECONDS)
        dialogue = synthesis.converse(tutor, agent, problem, solution, persona, system, turns)
        return judging.transcript(dialogue)

    for number, pair in enumerate(progress(read_problems(problems)[:limit], "Judging")):
        persona = synthesis.UNSEEN_PERSONAS[number % len(synthesis.UNSEEN_PERSONAS)]
        talks = {
            name: remembered([*who, model, turns, pair], partial(talk, *who[:2], *pair, persona))
            for name, who in contestants.items()
        }
        for criterion in judging.CRITERIA:
            order = Random(f"{number}{criterion}")
            rank = partial(judging.rank, agent, criterion, persona, talks, order)
            for place, name in enumerate(remembered([model, criterion, talks], rank) or (), 1):
                places[criterion][name].append(place)
            rivals = talks[str(adapters[0])], talks["base"]
            duel = partial(judging.duel, agent, criterion, persona, *rivals, number)
            verdict = remembered([model, criterion, talks, "duel"], duel)
            duels[f"{criterion} against the base"][verdict] += 1
    ranks = {
        f"{c} mean rank": {name: round(fmean(p), 2) for name, p in by.items()}
        for c, by in places.items()
    }
    _show_figures({**ranks, **duels}, json)
