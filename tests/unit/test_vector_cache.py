import sqlite3
from contextlib import closing

from saarthi_mcp.embedder.vector_cache import FILE_NAME, VectorCache


def change(folder, statement):
    with closing(sqlite3.connect(folder / FILE_NAME, isolation_level=None)) as database:
        database.execute(statement)


def test_the_vectors_that_were_used_longest_ago_make_room(tmp_path):
    with closing(VectorCache(tmp_path)) as cache:
        for key in ("used", "unused"):
            cache.put(key, b"vector")
    change(tmp_path, "UPDATE vectors SET day_used = 1")
    with closing(VectorCache(tmp_path, most_vectors=2)) as cache:
        cache.get("used")
        cache.put("new", b"vector")
        assert [key for key in ("used", "unused", "new") if cache.get(key)] == ["used", "new"]


def test_a_damaged_vector_counts_as_missing(tmp_path):
    with closing(VectorCache(tmp_path)) as cache:
        cache.put("key", b"vector")
        change(tmp_path, "UPDATE vectors SET vector = 'victor'")
        assert cache.get("key") is None


def test_a_folder_that_is_gone_is_no_error(tmp_path):
    cache = VectorCache(tmp_path / "gone")
    cache.put("key", b"vector")
    assert cache.get("key") is None
