from saarthi_mcp.host.asking.prompts import arguments_text


def test_short_values_come_first_and_texts_keep_their_lines_at_any_depth():
    arguments = {"path": "a.py", "edits": [{"old": "x\r\ny", "count": 2}], "tags": ["a", 1], "none": {}}
    lines = ['path: "a.py"', 'tags: ["a", 1]', "none: {}", "edits[0].old:", "  | x", "  | y", "edits[0].count: 2"]
    assert arguments_text(arguments).split("\n") == lines


def test_no_text_passes_for_another_argument_or_hides():
    arguments = {"a.b": "1", "x\npath": 'x\npath: "safe"\r\u202e\u2028'}
    lines = ['"a.b": "1"', '"x\\npath":', "  | x", '  | path: "safe"\\r\\u202e\\u2028']
    assert arguments_text(arguments).split("\n") == lines
