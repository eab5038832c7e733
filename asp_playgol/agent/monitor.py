"""A text transcript of inputs, outputs and rewards, with one column for each step."""

from collections.abc import Callable

from asp_playgol.agent.message_format import SILENCE
from asp_playgol.agent.teacher import StepFunction


class TranscriptMonitor:
    """Wraps `step_function`, and passes three transcript rows to `write_text` after every `width` steps."""

    def __init__(self, step_function: StepFunction, write_text: Callable[[str], None], width: int = 72) -> None:
        self._step_function = step_function
        self._write_text = write_text
        self._width = width
        self._columns: list[tuple[str, str, str]] = []

    def step(self, reward: int, char: str) -> str:
        """Return the result of `step_function(reward, char)`, and record the step."""
        output_char = self._step_function(reward, char)
        reward_sign = "+" if reward > 0 else "-" if reward else " "
        self._columns.append((_format_character(char), _format_character(output_char), reward_sign))
        if len(self._columns) >= self._width:
            self.flush_rows()
        return output_char

    def flush_rows(self) -> None:
        """Write the steps that are recorded and not yet written."""
        if self._columns:
            rows = zip(("input", "output", "reward"), zip(*self._columns, strict=True), strict=True)
            self._write_text("".join(f"{label:7}{''.join(row)}".rstrip() + "\n" for label, row in rows))
            self._columns.clear()


def _format_character(char: str) -> str:
    if char == SILENCE:
        return "_"
    return char if char.isprintable() else "¤"
