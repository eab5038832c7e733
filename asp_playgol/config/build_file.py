"""The build file: a domain, its settings and its tasks."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from asp_playgol.config.task_files import complete_source_overrides, read_tasks
from asp_playgol.domain.callbacks import CALLBACK_TIMEOUT_SECONDS, watch_callbacks
from asp_playgol.domain.loading import DomainSpec, find_domain_spec
from asp_playgol.domain.spec import RELATIONS_DOMAIN_NAME, BaseDomainSpec
from asp_playgol.errors import InputError, check_type, parse_mapping, parse_strings, quote_value
from asp_playgol.ilp.spec import RELATIONS_KEYS, is_table_file, read_relations
from asp_playgol.io.documents import DocumentValue, read_document
from asp_playgol.io.files import PathLike, parse_path
from asp_playgol.settings import BUILD_KEYS, PLAY_KEYS, BuildSettings, ConstraintRules, PlaySettings, SettingField
from asp_playgol.solver.user_rules import read_constraints
from asp_playgol.tasks import Task
lazy from asp_playgol.ilp import popper

_KEYS = ("domain", "options", "play", "build", "tasks", *RELATIONS_KEYS)
_MAX_INVENTED_RELATIONS = 20  # every additional predicate slows the search for a relation


@dataclass(frozen=True)
class BuildFile:
    """A domain with its tasks and settings. `domain` is converted to a spec if it is a name, a path or a Domain."""

    domain: BaseDomainSpec
    tasks: Sequence[Task]
    play: PlaySettings = field(default_factory=PlaySettings)
    build: BuildSettings = field(default_factory=BuildSettings)

    def __post_init__(self) -> None:
        tasks = tuple(self.tasks) if isinstance(self.tasks, Iterable) else (self.tasks,)
        for task in tasks:
            check_type("tasks", task, Task, "an iterable of Task objects")
        check_type("play", self.play, PlaySettings, "a PlaySettings")
        check_type("build", self.build, BuildSettings, "a BuildSettings")
        vars(self).update(domain=find_domain_spec(self.domain), tasks=tasks)
        if (path := self.build.constraints) and not isinstance(path, ConstraintRules):
            try:
                vars(self)["build"] = replace(self.build, constraints=ConstraintRules(read_constraints(Path(path))))
            except InputError as error:
                raise InputError(f"constraints: {error}") from None

    def check_tasks(self) -> None:
        """Raise InputError if the domain cannot read one of the tasks."""
        with watch_callbacks(min(CALLBACK_TIMEOUT_SECONDS, max(1, self.build.timeout))):
            for task in self.tasks:
                self.domain.check_task(task)

    def select_tasks(self, names: str | Iterable[str]) -> BuildFile:
        """Return a copy with only the tasks that have these `names`. Raise InputError for an unknown name."""
        names = parse_strings("only", names)
        valid_names = [task.name for task in self.tasks]
        for name in names:
            if name not in valid_names:
                raise InputError(
                    f"no task is named {quote_value(name)}: expected one of {quote_value(valid_names, 400)}"
                )
        return replace(self, tasks=[task for task in self.tasks if task.name in names])


def read_build_file(path: PathLike, overrides: Mapping[str, Any] | None = None) -> BuildFile:
    """Return the build file at `path`, with `overrides` applied by dotted keys such as "play.tasks".

    `path` may also be a Popper directory, or a table if `overrides` has "tasks.column".
    """
    path, overrides = parse_path("path", path), _parse_overrides(overrides)
    directory, document = _read_root(path, overrides)
    file_tasks = document.get_fields(_KEYS).get("tasks")
    sections = _group_by_section(complete_source_overrides(file_tasks and file_tasks.raw, overrides))
    override_fields = DocumentValue(sections, "override").get_fields(_KEYS)
    required_keys = [key for key in ("domain", "tasks") if key not in override_fields]
    file_fields = document.get_fields(_KEYS, required=required_keys)
    effective_fields = file_fields | override_fields
    # For each key: its value in the file, then in the overrides.
    layers = {key: [fields[key] for fields in (file_fields, override_fields) if key in fields] for key in _KEYS}

    for layer in layers["options"]:
        layer.check_comments(is_text=False)
    options = {key: value.to_data() for layer in layers["options"] for key, value in layer.get_entries().items()}
    name = effective_fields["domain"].get_text()
    spec: BaseDomainSpec
    if name.strip().lower() == RELATIONS_DOMAIN_NAME:
        if options:
            raise effective_fields["options"].make_error("relations have no options")
        spec, tables = read_relations(effective_fields, directory)
        tasks = read_tasks(effective_fields["tasks"], directory, None, tables, spec.background)
        if tables:
            spec = replace(spec, background=tables.merge_into(spec.background))
        play = PlaySettings(tasks=0, keep=_MAX_INVENTED_RELATIONS)
    else:
        for key in RELATIONS_KEYS:
            if key != "metarules" and key in effective_fields:
                raise effective_fields[key].make_error(f"the key {key} belongs to `domain: relations`")
        try:
            spec = DomainSpec.find(name, options, directory)
            domain = spec.load()
        except InputError as error:
            raise effective_fields["domain"].make_error(error) from None
        if "metarules" in effective_fields:
            spec = _replace_metarules(spec, effective_fields["metarules"])
        tasks = read_tasks(effective_fields["tasks"], directory, domain)
        play = PlaySettings()
    build = _read_settings(BuildSettings(), layers["build"], directory)
    return BuildFile(spec, tasks, _read_settings(play, layers["play"], directory), build)


def _replace_metarules(spec: DomainSpec, value: DocumentValue) -> DomainSpec:
    """Return `spec` with the metarules in `value`: a list of names and clauses, or a single one."""
    texts = [item.get_text() for item in ([value] if isinstance(value.raw, str) else value.get_items())]
    try:
        return spec.with_metarules(texts)
    except InputError as error:
        raise value.make_error(str(error).removeprefix("metarules: ")) from None


def _read_root(path: Path, overrides: Mapping[str, Any]) -> tuple[Path, DocumentValue]:
    """Return the base directory and the document of a build file, or those implied by a Popper directory or a table."""
    if path.is_dir():
        popper.check_popper_directory(path)
        return path, DocumentValue(popper.POPPER_BUILD_FILE, str(path))
    if is_table_file(path):
        if "tasks.column" not in overrides and "tasks" not in overrides:
            raise InputError(f"{path}: name the column that holds the classes, as in --column species")
        keys = {"domain": RELATIONS_DOMAIN_NAME, "background": path.name, "build": {"noise": "auto"}}
        return path.parent, DocumentValue(keys, str(path))
    if path.suffix == ".py":
        raise InputError(f"{path}: expected a build file. Write one with `domain: {path.name}` and your tasks.")
    return path.parent, read_document(path)


def _parse_overrides(overrides: object) -> dict[str, Any]:
    """Return the overrides as a file would hold them: a path as a string, and a tuple as a list."""

    def convert_value(value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if type(value) is dict:
            return {key: convert_value(item) for key, item in value.items()}
        return list(map(convert_value, value)) if type(value) in (list, tuple) else value

    return {key: convert_value(value) for key, value in parse_mapping("overrides", overrides).items()}


def _group_by_section(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return `overrides` as nested mappings: `{"play.tasks": 5}` becomes `{"play": {"tasks": 5}}`."""
    sections: dict[str, Any] = {}
    for dotted_key, value in overrides.items():
        section, _, key = dotted_key.partition(".")
        previous_value = sections.get(section)
        sections[section] = (
            {**(previous_value if isinstance(previous_value, dict) else {}), key: value} if key else value
        )
    return sections


def _read_settings[Settings: (PlaySettings, BuildSettings)](
    settings: Settings, layers: list[DocumentValue], directory: Path
) -> Settings:
    """Return `settings` updated by each of `layers` in order."""
    keys = PLAY_KEYS if isinstance(settings, PlaySettings) else BUILD_KEYS
    for layer in layers:
        for key, value in layer.get_fields(keys).items():
            changes = _read_setting(key, value, keys[key], directory)
            try:
                settings = replace(settings, **changes)
            except InputError as error:
                raise value.make_error(str(error).removeprefix(f"{keys[key].name}: ")) from None
    return settings


def _read_setting(key: str, value: DocumentValue, setting: SettingField, directory: Path) -> dict[str, Any]:
    """Return the values of the dataclass fields that `key` sets."""
    if key == "noise":
        is_auto = isinstance(value.raw, str) and value.convert_to(str) == "auto"
        try:
            return {"noise": 0 if is_auto else value.convert_to(int), "auto_noise": is_auto}
        except InputError:
            raise value.make_mismatch_error("a whole number or auto") from None
    if key == "without":
        names = [value] if isinstance(value.raw, str) else value.get_items()
        return {setting.name: tuple(name.convert_to(str) for name in names)}
    if key == "constraints":
        if value.to_data() is None:
            return {setting.name: ""}
        return {setting.name: ConstraintRules(read_constraints(directory / value.get_text()))}
    return {setting.name: value.convert_to(setting.value_type)}
