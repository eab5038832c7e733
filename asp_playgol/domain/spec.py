"""The interface that the specifications of state domains and of relations share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from asp_playgol.tasks import Task

RELATIONS_DOMAIN_NAME = "relations"


@dataclass(frozen=True)
class BaseDomainSpec(ABC):
    """The `domain` of a build file: a `DomainSpec` for a state domain, or `Relations`."""

    is_relational: ClassVar[bool] = False
    """Whether a target is a relation that classifies examples, rather than a program from inputs to outputs."""

    name: str
    """A shipped domain's name, or the path of the user's file."""
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """The name without any directory, as saved files record it."""
        return Path(self.name).name

    @abstractmethod
    def check_task(self, task: Task) -> None:
        """Raise InputError, with the location, if an example or a query of `task` is invalid in this domain."""
