"""Names fit beside a client's prefix, and those that 0.1.0 gave out keep their meaning."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saarthi_mcp.host.catalog.names import AGENT_PATTERN, GATEWAY_PATTERN, callable_names, qualified_names

words = st.text(alphabet="a_.", min_size=1, max_size=3) | st.text(alphabet="ab_", min_size=20, max_size=45)
# As 0.1.0 named them.
RELEASED = {
    "github_list_pull_request_review_comments_for_repository": (
        "github",
        "list_pull_request_review_comments_for_repository",
    ),
    "company-know_search_documents_by_title_author_and_last__be2c1c4a": (
        "company-knowledge-base",
        "search_documents_by_title_author_and_last_modified_date",
    ),
    "a_b_c_1ab1d9a2": ("a_b", "c"),
    "a_b_c_c7bc6fb6": ("a", "b_c"),
    "cloud_storage_list_objects_in_bucket_with_prefix_8435f9b6": (
        "cloud.storage",
        "list_objects_in_bucket_with_prefix",
    ),
}


@given(st.lists(st.tuples(words, words), unique=True, max_size=8), st.sampled_from([AGENT_PATTERN, GATEWAY_PATTERN]))
def test_offered_names_are_short_and_lead_back_as_the_plain_ones_do(pairs, pattern):
    owners = callable_names(pairs, pattern)
    plain = [pattern.format(*pair) for pair in pairs]
    for pair, name in qualified_names(pairs, pattern).items():
        assert len(name) <= 50
        assert owners[name] == pair
        whole = pattern.format(*pair)
        if len(whole) <= 64 and "." not in whole and plain.count(whole) == 1:
            assert owners[whole] == pair


@pytest.mark.parametrize(("name", "pair"), RELEASED.items())
def test_a_released_name_means_the_same_tool_with_or_without_the_others(name, pair):
    assert callable_names(list(RELEASED.values()), GATEWAY_PATTERN)[name] == pair
    assert callable_names([pair], GATEWAY_PATTERN)[name] == pair


def test_a_shortened_name_gives_way_to_a_tool_that_already_had_it():
    long = ("s", "t" * 60)
    shortened = qualified_names([long], GATEWAY_PATTERN)[long]
    older = ("s", shortened.removeprefix("s_"))
    owners = callable_names([older, long], GATEWAY_PATTERN)
    assert owners[shortened] == older
    assert owners[qualified_names([older, long], GATEWAY_PATTERN)[long]] == long
