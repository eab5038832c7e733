"""The `play` and `build` sections of a build file. docs/build-files.md describes each setting."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from asp_playgol import limits
from asp_playgol.errors import (
    InputError,
    check_type,
    make_argument_error,
    parse_boolean,
    parse_integer,
    parse_seconds,
    parse_strings,
    quote_value,
)


class ConstraintRules(str):
    """The ASP text of a constraints file, as opposed to its path."""


class SettingField(NamedTuple):
    """The dataclass field that a key of a build file sets."""

    name: str
    value_type: type


# The keys are part of the file formats, so they are independent of the field names.
PLAY_KEYS = {
    "tasks": SettingField("tasks", int),
    "seed": SettingField("seed", int),
    "sampler": SettingField("sampler", str),
    "max_clauses": SettingField("max_clauses", int),
    "keep": SettingField("keep", int),
    "forget": SettingField("forget", bool),
    "reuse_invented": SettingField("reuse_invented", bool),
    "higher_order": SettingField("higher_order", bool),
    "search": SettingField("search", str),
    "timeout": SettingField("timeout", float),
}
BUILD_KEYS = {
    "max_clauses": SettingField("max_clauses", int),
    "timeout": SettingField("timeout", float),
    "noise": SettingField("noise", int),
    "dependent": SettingField("dependent", bool),
    "alternatives": SettingField("alternatives", int),
    "prove_minimal": SettingField("prove_minimal", bool),
    "complete": SettingField("complete", bool),
    "prune": SettingField("prune", bool),
    "without": SettingField("without", tuple),
    "constraints": SettingField("constraints", str),
    "search": SettingField("search", str),
}
SEARCH_MODES = ("auto", "asp")
type SearchMode = Literal["auto", "asp"]
"""`asp` runs only the complete search. `auto` first runs the heuristic stages."""


@dataclass(frozen=True)
class PlaySettings:
    """The settings of the play stage, which learns a library from self-generated tasks."""

    tasks: int = 300
    seed: int = 1
    sampler: Literal["curious", "uniform"] = "curious"
    max_clauses: int = 6
    keep: int = 1000
    forget: bool = True
    reuse_invented: bool = True
    higher_order: bool = True
    search: SearchMode = "auto"
    timeout: float = 60

    def __post_init__(self) -> None:
        vars(self).update(
            tasks=parse_integer("tasks", self.tasks, (0, limits.MAX_PLAY_TASKS)),
            seed=parse_integer("seed", self.seed),
            max_clauses=parse_integer("max_clauses", self.max_clauses, (1, limits.MAX_CLAUSES)),
            keep=parse_integer("keep", self.keep, (1, limits.MAX_PLAY_TASKS)),
            forget=parse_boolean("forget", self.forget),
            reuse_invented=parse_boolean("reuse_invented", self.reuse_invented),
            higher_order=parse_boolean("higher_order", self.higher_order),
            timeout=parse_seconds("timeout", self.timeout, limits.MAX_TIMEOUT_SECONDS),
        )
        if self.sampler not in ("curious", "uniform"):
            raise make_argument_error("sampler", "curious or uniform", self.sampler)
        _check_search_mode(self.search)

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, field.name) for key, field in PLAY_KEYS.items()}


@dataclass(frozen=True)
class BuildSettings:
    """The settings of the build stage, which learns the user's tasks."""

    max_clauses: int = 40
    timeout: float = 10
    noise: int = 0
    dependent: bool = False
    alternatives: int = 0
    prove_minimal: bool = False
    complete: bool = True
    prune: bool = True
    auto_noise: bool = False
    """Set by `noise: auto`: select the program with the minimum description length, including its errors."""
    without: tuple[str, ...] = ()
    """The names of the disabled stages and pruning rules."""
    constraints: str = ""
    """The path of the user's ASP constraints on the task's clauses. BuildFile replaces it by ConstraintRules."""
    search: SearchMode = "auto"

    def __post_init__(self) -> None:
        check_type("constraints", self.constraints, str | os.PathLike, "the path of an .lp file")
        _check_search_mode(self.search)
        if str(self.noise) == "auto":  # as in a build file
            vars(self).update(noise=0, auto_noise=True)
        vars(self).update(
            max_clauses=parse_integer("max_clauses", self.max_clauses, (1, limits.MAX_CLAUSES)),
            timeout=parse_seconds("timeout", self.timeout, limits.MAX_TIMEOUT_SECONDS),
            noise=parse_integer("noise", self.noise, (0, limits.MAX_NOISE)),
            dependent=parse_boolean("dependent", self.dependent),
            alternatives=parse_integer("alternatives", self.alternatives, (0, 1000)),
            prove_minimal=parse_boolean("prove_minimal", self.prove_minimal),
            complete=parse_boolean("complete", self.complete),
            prune=parse_boolean("prune", self.prune),
            auto_noise=parse_boolean("auto_noise", self.auto_noise),
            without=parse_strings("without", self.without),
            constraints=os.fspath(self.constraints),
        )
        if self.search == "asp" and "complete" in self.without:
            raise InputError("without: `search: asp` consists of the stage complete, so it cannot be disabled")

    def to_json(self) -> dict[str, Any]:
        values = {key: getattr(self, field.name) for key, field in BUILD_KEYS.items()}
        return values | {"auto_noise": self.auto_noise, "without": list(self.without)}

    def check_without(self, valid_names: Sequence[str]) -> None:
        """Raise InputError unless every name in `without` is one of `valid_names`."""
        for name in self.without:
            if name not in valid_names:
                raise InputError(f"build.without: expected some of {', '.join(valid_names)}, found {quote_value(name)}")


def _check_search_mode(search: object) -> None:
    if search not in SEARCH_MODES:
        raise make_argument_error("search", " or ".join(SEARCH_MODES), search)
