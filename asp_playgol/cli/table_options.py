"""Options that `fill` and `apply` share."""

import click

from asp_playgol.cli.options import PATH

out = click.option(
    "--out", "-o", type=PATH, default="-", help="Output file, which may be the input. [default: standard output]"
)
guess = click.option(
    "--guess", is_flag=True, help="Do not abstain: write the best program's answer for uncertain rows too."
)
sheet = click.option("--sheet", metavar="NAME", help="Sheet of a workbook. [default: the one that has the columns]")
encoding = click.option(
    "--encoding", metavar="NAME", help="Encoding of the input, such as cp1251. [default: UTF-8; detected for a table]"
)
min_confidence = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Write an answer only at this estimated probability of being right. [default: set by calibration]",
)
report = click.option(
    "--report",
    type=PATH,
    metavar="FILE",
    help="Write each row's status, confidence and reason as JSON. [default: none]",
)
