"""Whether asp-playgol owns this process. Only then may it change process-wide state, such as streams and timers."""

_is_owned = False


def claim_process() -> None:
    """Mark this process as a command or a worker. No function of the Python API calls this."""
    global _is_owned
    _is_owned = True


def is_process_owned() -> bool:
    """Return whether `claim_process` was called."""
    return _is_owned
