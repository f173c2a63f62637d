"""What every reader of a user's file checks first."""

from pathlib import Path

from vitacgen_cli.core.errors import UserError


def read_limited(file: Path, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    if file.is_dir():
        raise UserError(f"{file} is a folder, and should be a file.")
    if not file.is_file():
        raise UserError(f"There is no file {file}.")
    if file.stat().st_size > limit:
        raise UserError(f"{file} is larger than the limit of {limit:,} bytes.")
    try:
        return file.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None


def refuse_newer(source: Path, version: object, known: int) -> None:
    """Call this before checking anything else: a newer format may have any keys."""
    if isinstance(version, int | float) and version > known:
        raise UserError(
            f"{source} has format version {version}, and this vitacgen reads version {known}. "
            "Upgrade vitacgen."
        )
