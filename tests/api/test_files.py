"""What `write` refuses, and how it treats the folder that it writes in."""

import io
import os
import stat
import tempfile

import pytest

import bagana
from tests.random_tunes import typed_tune

TUNE = typed_tune("A", "A=4")


@pytest.mark.parametrize("opened", [io.BytesIO, io.StringIO, tempfile.NamedTemporaryFile])
def test_an_open_file_is_refused_where_no_tune_is_taken(opened, tmp_path):
    with opened() as file:
        for call in (
            lambda: bagana.write(TUNE, file),
            lambda: bagana.generate(style=file),
            lambda: bagana.generate(forbid=file),
        ):
            with pytest.raises(bagana.InputError, match="Give the file's path"):
                call()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("paths", [(), ([],), (iter(()),)])
def test_writing_to_no_path_is_refused(paths):
    with pytest.raises(bagana.InputError, match="no path"):
        bagana.write(TUNE, *paths)


def test_a_folder_that_cannot_be_written_is_tried_once(monkeypatch, tmp_path):
    """Windows says that any folder may be written, and `tempfile` then tries again and again."""
    tries = []

    def refuse(path, *_):
        tries.append(path)
        assert len(tries) < 3
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(os, "mkdir", refuse)
    monkeypatch.setattr(tempfile, "_os", type("Windows", (), vars(os) | {"name": "nt"}))
    with pytest.raises(bagana.OutputError, match="Permission denied"):
        bagana.write(TUNE, tmp_path / "a.abc")
    assert len(tries) == 1


@pytest.mark.skipif(os.name != "posix", reason="reads permission bits")
def test_a_new_file_is_made_in_no_private_folder_and_a_private_file_stays_so(monkeypatch, tmp_path):
    """On Windows, a file keeps the permissions of the folder that it was made in."""

    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    (usual := tmp_path / "usual").mkdir()
    (private := tmp_path / "private.abc").touch(0o600)
    seen = []
    monkeypatch.setattr(
        os, "fsync", lambda _: seen.append([mode(path) for path in tmp_path.glob(".*/**/*")])
    )
    monkeypatch.setattr(os, "rmdir", lambda _: None)
    bagana.write(TUNE, private, force=True)
    assert (seen, mode(private)) == ([[0o600, 0o600]], 0o600)
    assert {mode(folder) for folder in tmp_path.glob(".*")} == {mode(usual)}
