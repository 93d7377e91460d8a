"""`erase`."""

import sys

import click

from nightdesk.core.dataset import Dataset
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline import erasing
from nightdesk.core.pipeline.erasing import Erased, ErasurePlan
from nightdesk.core.store.erasures import erasures_of
from nightdesk.tui.commands.invocation import Invocation
from nightdesk.tui.commands.progress import progress_bars

_MOST_LINES = 20


@click.command("erase")
@click.argument("name", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--person", multiple=True, metavar="CODE", help="Which of several is meant.")
@click.option("--also", multiple=True, metavar="NAME", help="Another spelling, or a nickname.")
@click.option("--spare", multiple=True, metavar="NAME", help="Somebody else's name, to leave.")
@click.option("--allow", is_flag=True, help="Erase nothing, and let new articles have the name.")
@click.pass_obj
def erase_command(
    invocation: Invocation,
    name: tuple[str, ...],
    yes: bool,
    person: tuple[str, ...],
    also: tuple[str, ...],
    spare: tuple[str, ...],
    allow: bool,
) -> None:
    """Remove a person for good, by name or code. Nothing undoes it.

    You see what would change before you agree. Counts keep an unnamed victim.
    """
    unfinished = {each.token for each in erasures_of(invocation.db) if not each.is_finished}
    dataset, typed = invocation.open(), " ".join(name)
    if allow:
        erasing.allow(dataset, typed)
        click.echo("New articles may have that name again. What was erased stays erased.")
        return
    erasing.finish_erasing(dataset)  # opening has tried already: this time a failure is an error
    meant = next((code for code in person if not erasing.was_erased(dataset, code)), None)
    meant = meant or (person[0] if person else typed)
    earlier = erasing.was_erased(dataset, meant)
    if any(each.token in unfinished for each in earlier):
        return
    # After --allow, or beside a namesake, a whole name may be meant for somebody else.
    is_settled = person or " " not in typed or all(each.everywhere for each in earlier)
    if earlier and is_settled and not also:
        click.echo("They have been erased already. Going through the folder again.")
        with progress_bars() as progress:
            _report(erasing.erase_again(dataset, meant, progress))
        return
    people = person or (None if yes else _ask_who(dataset, typed))
    with progress_bars() as progress:
        plan = erasing.plan_erasure(
            dataset,
            invocation.coder,
            typed,
            people=people,
            also=also,
            spare=spare,
            progress=progress,
        )
    if plan.is_empty:
        raise NightdeskError(f"Nothing holds the name “{typed}”. Check its spelling.")
    _show(plan)
    if not yes:
        click.confirm("Erase for good? Neither undo nor restore brings it back.", abort=True)
    with progress_bars() as progress:
        erased = erasing.carry_out(dataset, plan, progress)
    _report([erased])


def _ask_who(dataset: Dataset, name: str) -> list[str] | None:
    named = [each for each in erasing.find_people(dataset, name) if each.events]
    if len(named) < 2 or not sys.stdin.isatty():
        return None
    for number, person in enumerate(named, 1):
        click.echo(f"{number}  {person}")
    codes = {str(number): each.code for number, each in enumerate(named, 1)}

    def read(answer: str) -> list[str]:
        numbers = list(codes) if answer.strip() == "all" else answer.replace(",", " ").split()
        if not (numbers and set(numbers) <= set(codes)):
            raise click.BadParameter(f"Give numbers from 1 to {len(codes)}, or `all`.")
        return [codes[each] for each in numbers]

    chosen: list[str] = click.prompt("Which are the person? (numbers, or all)", value_proc=read)
    return chosen


def _show(plan: ErasurePlan) -> None:
    for heading, lines in plan.sections():
        click.secho(heading, bold=True)
        more = [f"and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
        click.echo("\n".join(f"  {line}" for line in [*lines[:_MOST_LINES], *more]))


def _report(erased: list[Erased]) -> None:
    for each in erased:
        click.echo("\n".join(each.lines()))
    if any(each.left for each in erased):
        sys.exit(1)
