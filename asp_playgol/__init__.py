"""Learn small, readable logic programs from a few examples. docs/api.md describes the public names."""

# Each is imported on first use, so that a command or a worker loads only what it needs.
lazy from asp_playgol.agent.agent import Agent
lazy from asp_playgol.agent.curriculum import read_curriculum
lazy from asp_playgol.agent.teacher import Teacher
lazy from asp_playgol.api import Aborted, Interrupted, Report, build, encode, learn, play
lazy from asp_playgol.batch.batch_file import BatchFile, read_batch_file
lazy from asp_playgol.batch.runner import BatchReport, run_batch
lazy from asp_playgol.config.build_file import BuildFile, read_build_file
lazy from asp_playgol.domain import Domain, Emit, Not
lazy from asp_playgol.domain.loading import DomainSpec
lazy from asp_playgol.errors import InputError
lazy from asp_playgol.fill.abstention.export import to_python
lazy from asp_playgol.fill.apply import DoubtingRunner, apply_to_table
lazy from asp_playgol.fill.columns import Filled
lazy from asp_playgol.fill.dataframes import FilledFrame, apply_frame, fill_frame
lazy from asp_playgol.fill.sql import to_sql
lazy from asp_playgol.fill.tables import fill_columns, fill_table
lazy from asp_playgol.ilp.spec import Relations, read_background
lazy from asp_playgol.io.tables.table import Columns
lazy from asp_playgol.logic.library import Library
lazy from asp_playgol.prediction.classifier import RuleClassifier as RuleClassifier  # needs an extra, so not in __all__
lazy from asp_playgol.prediction.relations import predict_relation
lazy from asp_playgol.programs.export.english import explain
lazy from asp_playgol.programs.line_streams import apply_to_lines
lazy from asp_playgol.programs.runner import Runner
lazy from asp_playgol.programs.storage.formats import SavedLibrary, SavedProgram, read_library, read_program
lazy from asp_playgol.settings import BuildSettings, PlaySettings
lazy from asp_playgol.tasks import Result, Task
lazy from asp_playgol.workers.executor import open_executor

__all__ = [
    "Aborted",
    "Agent",
    "BatchFile",
    "BatchReport",
    "BuildFile",
    "BuildSettings",
    "Columns",
    "Domain",
    "DomainSpec",
    "DoubtingRunner",
    "Emit",
    "Filled",
    "FilledFrame",
    "InputError",
    "Interrupted",
    "Library",
    "Not",
    "PlaySettings",
    "Relations",
    "Report",
    "Result",
    "Runner",
    "SavedLibrary",
    "SavedProgram",
    "Task",
    "Teacher",
    "apply_frame",
    "apply_to_lines",
    "apply_to_table",
    "build",
    "encode",
    "explain",
    "fill_columns",
    "fill_frame",
    "fill_table",
    "learn",
    "open_executor",
    "play",
    "predict_relation",
    "read_background",
    "read_batch_file",
    "read_build_file",
    "read_curriculum",
    "read_library",
    "read_program",
    "run_batch",
    "to_python",
    "to_sql",
]
