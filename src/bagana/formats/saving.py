"""Writes files whole or not at all, and refuses early what could not be written."""

import os
import secrets
from collections.abc import Collection, Iterable
from pathlib import Path

from bagana.core.errors import OutputError

_UNREAD = (".html", ".htm", ".svg", ".wav")


def check_target(path: Path, force: bool, inputs: Collection[Path]) -> None:
    """Refuse a path that cannot be written, is an input, or exists without `force`."""
    try:
        if not path.parent.is_dir():
            raise OutputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists():
            if not path.is_file():
                raise OutputError(f"{path} is a folder or a device. Name a file.")
            if any(source.exists() and _is_within(path, source) for source in inputs):
                raise OutputError(f"{path} is among the inputs. Choose another name.")
            if not force:
                raise OutputError(f"{path} exists. Choose another name, or add --force.")
        trial = _beside(path)
        trial.touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        raise _failure(path, error) from None


def save(files: Iterable[tuple[Path, bytes]], force: bool, inputs: Collection[Path]) -> list[Path]:
    """Write every file beside its target first, so that a failure spoils none of them."""
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for path, data in files:
            check_target(path, force, inputs)
            with drafts.setdefault(path, _beside(path)).open("wb") as file:
                if path.exists():
                    drafts[path].chmod(path.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise _failure(path, error) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return list(drafts)


def _is_within(path: Path, source: Path) -> bool:
    """A file in an input folder may have been read, unless it is of a kind that is only written."""
    if source.is_dir():
        return (
            path.resolve().is_relative_to(source.resolve()) and path.suffix.lower() not in _UNREAD
        )
    return path.samefile(source)


def _beside(path: Path) -> Path:
    return path.resolve().with_name(f".bagana-{secrets.token_hex(6)}.tmp")


def _failure(path: Path, error: OSError) -> OutputError:
    return OutputError(f"Cannot write {path}: {error.strerror}. Nothing was changed.")
