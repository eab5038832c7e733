"""Locates the shipped encodings and domains."""

from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).resolve().parent


def get_resource_directory(name: str) -> Path:
    """Return the shipped directory `name`. It is inside the package in a wheel, and beside it in a checkout."""
    installed = PACKAGE_DIRECTORY / name
    return installed if installed.is_dir() else PACKAGE_DIRECTORY.parent / name
