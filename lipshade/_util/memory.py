"""Refusing a job that would not fit in memory, before the system ends the process."""

from ..errors import LipshadeError


def check_memory(size: int, what: str, remedy: str) -> None:
    """`size` is in bytes."""
    if size > 1 << 28:
        import psutil

        if size > 0.75 * psutil.virtual_memory().available:
            raise LipshadeError(f"{what} need {size / 1e9:.1f} GB, more than is free; {remedy}")
