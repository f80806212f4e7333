"""Wine has no junctions, like some real volumes. Real Windows usually has them."""

from contextlib import suppress

from saarthi_mcp.environments import _finish_removal, _replace_by_link


def test_a_path_into_an_old_environment_works_whether_or_not_a_junction_can_be_made(tmp_path):
    old, current = tmp_path / "python-old", tmp_path / "python-current"
    for folder in (old, current):
        folder.mkdir()
        (folder / "python.exe").touch()
    # These are the steps after the search for processes, which fails under Wine.
    with suppress(OSError):
        _replace_by_link(old, current)
    _finish_removal(old, current)
    assert (old / "python.exe").exists()
    assert list(tmp_path.glob("*.old")) == []
