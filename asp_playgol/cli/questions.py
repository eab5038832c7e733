"""The terminal dialog of `fill --interactive`. It uses standard error, as the table may go to standard output."""

import sys

import click

from asp_playgol.cli.report import format_count
from asp_playgol.errors import escape_unprintable, quote_value
from asp_playgol.fill.conversation import Action, Question

_ACTIONS = {"": Action.SKIP, "none": Action.NO_ANSWER, ":q": Action.STOP}
_LITERAL_PREFIX = "="
INSTRUCTIONS = (
    'Type the answer, the key of a candidate, "none" if the row has no answer, or nothing to skip it. '
    f"Start with {_LITERAL_PREFIX} to enter any text literally. :q or Ctrl-C saves the table and stops."
)


def ask_in_terminal(question: Question) -> str | Action:
    """Print `question`, and return the reply on the next line of standard input."""
    # A key must not be a plausible answer, so a column of numbers gets other keys.
    candidates = question.candidates
    labels = [*candidates, *question.labels]
    prefix = ":" if any(label.lstrip("-").replace(".", "").isdecimal() for label in labels) else ""
    choices = {f"{prefix}{number}": answer for number, answer in enumerate(candidates, 1)}
    lines = [f"Not accepted: {question.rejection_reason}."] if question.rejection_reason else _format_question(question)
    lines += [f"  [{key}] {quote_value(answer)}" for key, answer in choices.items()]
    click.echo(escape_unprintable("\n".join([*lines, f"{question.column_name}> "])), err=True, nl=False)
    if not (line := sys.stdin.readline()):
        return Action.STOP
    reply = line.strip()
    if reply.startswith(_LITERAL_PREFIX):
        return line.lstrip().removeprefix(_LITERAL_PREFIX).removesuffix("\n") or Action.SKIP
    return choices.get(reply) or _ACTIONS.get(reply, reply)


def _format_question(question: Question) -> list[str]:
    prediction, filled = question.prediction, question.filled
    state = f"{filled.written:,} of {format_count(filled.blanks, 'blank row')} can be filled."
    lines = ["", state if filled.program else f"No program was found. {filled.reason}"]
    lines.append(f"Row {prediction.row.number}: {quote_value(prediction.row.input_value)}")
    if reason := prediction.abstention_reason:
        lines.append(f"  Uncertain, as {prediction.detail or reason.value}.")
    return lines
