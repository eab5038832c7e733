"""The statistics of one run of play."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass
class PlayStatistics:
    """The second value that `play` returns. The field names are public."""

    source: Literal["played", "cache", "file", "none"] = "played"
    tasks: int = 0
    """The number of tasks generated in this run: 0 unless `source` is `played`."""
    solved: int = 0
    rounds: int = 0
    predicates: int = 0
    """The number of visible library predicates."""
    hidden: int = 0
    """The number of library predicates that only other predicates call."""
    seconds: float = 0.0
    cut_short: bool = False
    """Whether play timed out or a worker died. The library is then not cached."""
    timed_out: bool = False
    """Whether `play.timeout` was reached, so that another run may give another library."""

    def to_json(self) -> dict[str, Any]:
        """Return the `play` object of `--json` and of batch cells. Its keys are a stored format."""
        return {
            "source": self.source,
            "tasks": self.tasks,
            "solved": self.solved,
            "rounds": self.rounds,
            "predicates": self.predicates,
            "hidden": self.hidden,
            "seconds": self.seconds,
            "cut_short": self.cut_short,
            "timed_out": self.timed_out,
        }
