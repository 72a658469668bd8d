"""Commands that analyse an experiment, or a log of decisions."""

from enum import StrEnum
from itertools import combinations
from pathlib import Path
from typing import Annotated

import typer

from tutorloop.cli.output import TABLE, Data, Json, count, print_json, progress, show
from tutorloop.errors import InputError

tactics = typer.Typer(help="Learn when to ask and when to tell.", no_args_is_help=True)
study = typer.Typer(help="Analyse an experiment or a log of decisions.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(help=TABLE)]
Column = Annotated[
    str, typer.Option(help="That column's name, if it has another.", show_default=False)
]


class InductionMethod(StrEnum):
    DEFAULT = "default"
    LIVE = "live"
    GREEDY = "greedy-ecr"


@tactics.command()
def induce(
    log: File,
    method: Annotated[
        InductionMethod, typer.Option(help="live stays valid if rerun as students arrive.")
    ] = InductionMethod.DEFAULT,
    json: Json = False,
) -> None:
    """Find a rule for each skill.

    Columns: student, skill, action, propensity, pretest, posttest, then features.
    """
    import msgspec

    from tutorloop.policies import files, mdp
    from tutorloop.policies.tactics import induce, induce_live

    methods = {"default": induce, "live": induce_live, "greedy-ecr": mdp.greedy_ecr}
    found = methods[method](files.read_steps(log))
    if json:
        skills = {}
        for name, tactic in found.items():
            rules = [msgspec.to_builtins(rule) | {"text": str(rule)} for rule in tactic.rules]
            extras = {"features": tactic.features, "rules": rules}
            skills[name] = msgspec.to_builtins(tactic) | extras
        print_json(skills=skills)
        return
    for name, tactic in found.items():
        print(f"{name}: {'adopted' if tactic.adopted else 'keep exploring'}. {tactic.evidence}")
        print("".join(f"  {rule}\n" for rule in tactic.rules), end="")


@tactics.command()
def search(
    log: File,
    features: Annotated[int, typer.Option(min=1, max=12, help="How many to choose.")] = 8,
    json: Json = False,
) -> None:
    """Choose features by expected cumulative reward.

    Columns: student, action, reward, then features.
    """
    from tutorloop.policies import files, mdp

    moves, table, names = files.read_episodes(log)
    chosen = {names[at]: worth for at, worth in mdp.select_features(moves, table, features)}
    if json:
        print_json(features=chosen)
    else:
        print("\n".join(f"{name}: {worth:.6f}" for name, worth in chosen.items()))
        print("These figures are fitted to this log, so they overstate what a policy would earn.")


@study.command()
def analyse(
    table: File,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="An HTML report.")] = None,
    condition: Column = "",
    pretest: Column = "",
    posttest: Column = "",
    cluster: Annotated[
        str, typer.Option(help="The column of classes, if those were assigned.")
    ] = "",
    out_of: Annotated[
        float | None, typer.Option(min=0, help="The top score, if it is not 1.")
    ] = None,
    json: Json = False,
) -> None:
    """Compare conditions. A row for each student, with condition, pretest and posttest."""
    from tutorloop.display import reports
    from tutorloop.files import tables
    from tutorloop.studies import analysis, participants, report

    if output:
        tables.check_output(output, table)
    names = {
        "condition": (condition,) if condition else ("condition", "treatment", "group", "arm"),
        "pretest": (pretest,) if pretest else ("pretest", "pre"),
        "posttest": (posttest,) if posttest else ("posttest", "post"),
    } | ({"class": (cluster,)} if cluster else {})
    data = participants.from_table(tables.read_table(table, list(names.values())), names, out_of)
    if output:
        tables.save(output, reports.page(table.name, report.sections(data)).encode())
    found = analysis.analyse(data)
    if json:
        print_json(**found)
    elif test := found["posttest"]["test"]:
        unit = found["assigned_by"]
        print(f"Post-test, adjusted for the pre-test, by {unit} (n = {test['n']:,}):")
        for name, c in test["contrasts"].items():
            effect, size = report.interval(c, ".4g", "effect"), report.interval(c["size"], ".2f")
            print(f"  {name} against {test['against']}: {effect}, g = {size}, p = {c['p']:.3g}")
    else:
        print("There is too little to compare.")


@study.command()
def evaluate(
    log: File,
    policy: Annotated[
        str, typer.Option(help="uniform, constant, regression, lasso, or an action.")
    ] = "uniform",
    action: Column = "",
    reward: Column = "",
    propensity: Column = "",
    context: Annotated[list[str] | None, typer.Option(help="A column known beforehand.")] = None,
    json: Json = False,
) -> None:
    """Estimate what another policy would have earned.

    Columns: student, action, reward, propensity.
    """
    from tutorloop.policies import files, offpolicy
    from tutorloop.studies.report import interval

    decisions = files.read_decisions(log, action, reward, propensity, context or ())
    found = offpolicy.evaluate(decisions, offpolicy.target_chances(decisions, policy))
    estimates = {name: e and e._asdict() for name, e in zip(found._fields, found[:4], strict=False)}
    names = decisions.actions
    compared = {
        f"{names[a]} less {names[b]}": result[0]._asdict() | {"p": result[1]}
        for a, b in combinations(range(len(names)), 2)
        if (result := offpolicy.compare_actions(decisions, a, b))
    }
    if json:
        print_json(**estimates, effective_sample_size=found.effective_sample_size, actions=compared)
        return
    for name, estimate in (estimates | compared).items():
        figures = interval(estimate, ".4g") if estimate else "needs a uniform log"
        print(f"{name.replace('_', ' ')}: {figures}")
    print(f"effective sample size: {found.effective_sample_size:,.1f}")


@study.command()
def simulate(
    number: Annotated[int, typer.Argument(help="From its page's address.")], data: Data = None
) -> None:
    """Take the students of a simulated class through one of its studies."""
    from tutorloop.web.ops.storage import open_existing

    open_existing(data)
    from tutorloop.web import models
    from tutorloop.web.ops import simulated_class

    if not (found := models.Study.objects.filter(id=number).first()):
        raise InputError(f"There is no study {number}. Give the number at the end of its address.")
    done = simulated_class.simulate_study(found, lambda students: progress(students, "Simulating"))
    print(f"Simulated {count(done, 'student')}.")


@study.command()
def power(
    students: Annotated[int, typer.Option(min=4, max=100_000)],
    effect: Annotated[float, typer.Option(min=0, max=5, help="In standard deviations.")] = 0.4,
    conditions: Annotated[int, typer.Option(min=2, max=20)] = 2,
    classes: Annotated[int, typer.Option(min=0, help="If classes are what is assigned.")] = 0,
    json: Json = False,
) -> None:
    """Simulate a study, to see how often it would find an effect."""
    from tutorloop.studies import design

    share = design.power(students, effect, conditions=conditions, classes=classes, runs=2000)
    show(json, f"{share:.0%} of simulated studies found the effect.", power=share, simulated=True)
