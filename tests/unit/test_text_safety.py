"""Names, secrets and arguments on their way to models, logs and launchers."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.process_tree import escape_for_batch_file
from saarthi_mcp.host.catalog.names import AGENT_PATTERN, qualified_names
from saarthi_mcp.masking import Masker

words = st.text(alphabet="a_.é", min_size=1, max_size=4) | st.text(min_size=60, max_size=70)


@given(st.lists(st.tuples(words, words), unique=True))
def test_qualified_names_are_safe_distinct_and_independent_of_order(pairs):
    names = qualified_names(pairs, AGENT_PATTERN)
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,50}", name) for name in names.values())
    assert len(set(names.values())) == len(pairs)
    assert names == qualified_names(reversed(pairs), AGENT_PATTERN)


def test_only_a_name_that_was_altered_gets_a_hash():
    names = qualified_names([("s", "a.b"), ("s", "a_b")], AGENT_PATTERN)
    assert names["s", "a_b"] == "mcp__s__a_b"
    assert re.fullmatch("mcp__s__a_b_[0-9a-f]{8}", names["s", "a.b"])


def test_a_secret_is_masked_in_each_form_that_output_gives_it():
    secret, masker = 'p@ss "word"\nsecond line', Masker()
    masker.learn([secret])
    assert masker.text(f"{json.dumps(secret)} p%40ss%20%22word%22%0Asecond%20line second line") == '"***" *** ***'


def test_arguments_stay_text_for_a_windows_batch_launcher():
    words = ["plain", "two words & more", "https://h/?a=1&b=%20"]
    assert list(map(escape_for_batch_file, words)) == ["plain", "two words & more", "https://h/?a=1^^^&b=^^^%20"]
    with pytest.raises(Failure, match="would be read as a command"):
        escape_for_batch_file('" & calc & "')
