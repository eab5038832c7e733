"""The public `Agent`: each step takes a reward and a character, and returns a character."""

import math
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from numbers import Real
from pathlib import Path
from typing import Self

from asp_playgol.agent.policy import AgentPolicy, AgentReply
from asp_playgol.agent.pretraining import pretrain_library
from asp_playgol.agent.skill_library import SkillLibrary
from asp_playgol.agent.stream_parser import StreamParser
from asp_playgol.agent.synthesizer import AgentSynthesizer
from asp_playgol.domain.callbacks import watch_callbacks
from asp_playgol.domain.loading import DomainLike, DomainObjectSpec, DomainSpec
from asp_playgol.errors import (
    InputError,
    check_callable,
    check_type,
    make_argument_error,
    parse_boolean,
    parse_integer,
    parse_seconds,
    quote_value,
)
from asp_playgol.io.files import PathLike
from asp_playgol.io.inputs import InputSnapshot
from asp_playgol.io.output import open_output
from asp_playgol.io.signals import suspend_stop_signals
from asp_playgol.io.streams import PathOrStream
from asp_playgol.logic.library import Library
from asp_playgol.programs.storage.formats import SavedLibrary, read_library
from asp_playgol.solver.budget import Budget

_DEFAULT_STEP_TIMEOUT_SECONDS = 6.0
_DEFAULT_WORK_PER_SEARCH = 800_000


class Agent:
    """An online learner of text programs. Leaving its `with` block adds the last task's programs to its skills.

    `instincts` is a domain that writes text, and `library` (or its path) holds the initial skills. `skill_file` is
    read if it exists, and written whenever the skills change. With `gain_skills=False` they do not change. With `play`,
    the agent first pretrains a library on the domain, or reads that library from the cache. `work` limits the work
    units of one search, and `seconds` the time of all searches of one step. `on_skill` receives each new skill's name.
    """

    def __init__(
        self,
        instincts: DomainLike = "instincts",
        library: Library | PathLike | None = None,
        *,
        skill_file: PathLike | None = None,
        gain_skills: bool = True,
        play: bool = True,
        work: int = _DEFAULT_WORK_PER_SEARCH,
        seconds: float = _DEFAULT_STEP_TIMEOUT_SECONDS,
        on_skill: Callable[[str], None] = lambda name: None,
    ) -> None:
        check_type("library", library, Library | str | os.PathLike | None, "a Library or its path")
        check_type("skill_file", skill_file, str | os.PathLike | None, "a path")
        check_callable("on_skill", on_skill)
        gain_skills = parse_boolean("gain_skills", gain_skills)
        play = parse_boolean("play", play)
        work = parse_integer("work", work, (1, sys.maxsize))
        self._step_timeout_seconds = parse_seconds("seconds", seconds, math.inf)
        self._skill_file = skill_file
        self._on_skill = on_skill
        self._spec = DomainSpec.find(instincts)
        domain = self._spec.load()
        if play and isinstance(self._spec, DomainObjectSpec):  # an object has no cache key for its pretrained library
            raise InputError("instincts: a Domain object needs play=False. To play, pass the path of its .py file.")
        if not domain.writes_text:
            raise InputError(f"instincts: expected a domain that writes text, found {quote_value(self._spec.label)}")
        self._synthesizer = AgentSynthesizer(domain, work)
        self._skill_file_snapshot = InputSnapshot(Path(skill_file)) if skill_file is not None else None
        initial_skills = self._read_initial_skills(library)
        self._skill_library = SkillLibrary(domain, initial_skills, pretrain_library(self._spec) if play else None)
        on_new_skills = self._handle_new_skills if gain_skills else None
        self.policy = AgentPolicy(self._synthesizer, self._skill_library, on_new_skills)
        self._stream_parser = StreamParser(self.policy)
        self._write_skill_file()  # so that an unwritable file is rejected before anything is learned

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.policy.extract_skills()

    def step(self, reward: int, char: str) -> str:
        """Return the agent's response to the input `char`. In both directions a space means silence.

        `reward` is positive, negative or 0, and refers to the output before `char`.
        """
        check_type("reward", reward, Real, "a number")
        if not isinstance(char, str) or len(char) != 1:
            raise make_argument_error("char", "one character", char)
        self._synthesizer.step_budget = Budget(self._step_timeout_seconds)
        with nullcontext() if self._spec.source is None else watch_callbacks():
            return self._stream_parser.process_step(reward, char)

    @property
    def reply(self) -> AgentReply:
        """The latest answer, with its source."""
        return self.policy.reply

    @property
    def effort(self) -> int:
        """The work units of all searches so far: pruning steps, facts passed to clingo, and clingo's conflicts."""
        return self._synthesizer.total_work

    @property
    def skills(self) -> Library:
        """The skill library, without the pretrained predicates that no skill calls."""
        return self._skill_library.library

    def save(self, path: PathOrStream) -> None:
        """Write the skill library to `path`."""
        SavedLibrary(self._spec.label, self._spec.options, self.skills).save(path)

    def _read_initial_skills(self, library: Library | PathLike | None) -> Library:
        """Return the union of `library` and the skill file. The costs in the skill file take precedence."""
        if not isinstance(library, Library):
            library = read_library(library, self._spec) if library else Library()
        if self._skill_file is None or not Path(self._skill_file).exists():
            return library
        saved_skills = read_library(self._skill_file, self._spec)
        for name, bodies in library.definitions.items():
            if saved_skills.definitions.get(name, bodies) != bodies:
                raise InputError(f"{self._skill_file}: the library defines {quote_value(name)} differently")
        return saved_skills.add_predicates(library.definitions, {**library.costs, **saved_skills.costs})

    def _handle_new_skills(self, names: list[str]) -> None:
        self._write_skill_file()
        for name in names:
            self._on_skill(name)

    def _write_skill_file(self) -> None:
        """Write the skill file, if there is one. Raise `InputError` if another process has changed it."""
        if self._skill_file is not None and self._skill_file_snapshot:
            with suspend_stop_signals():
                with open_output(self._skill_file, source=self._skill_file) as output:
                    self._skill_file_snapshot.require_unchanged()
                    self.save(output.stream)
                self._skill_file_snapshot = InputSnapshot(Path(self._skill_file))
