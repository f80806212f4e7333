"""`textDocument/formatting`."""

from saarthi_mcp.jsonc.lines import LineIndex
from saarthi_mcp.jsonc.tree import Edit, apply_edits


def formatted(editor, path, text, **options):
    editor.open(path, "")
    editor.type(path, text)
    params = {"textDocument": {"uri": path.as_uri()}, "options": {"tabSize": 2, "insertSpaces": True, **options}}
    lines, edits = LineIndex(text), []
    for edit in editor.request("textDocument/formatting", params):
        start, end = (lines.offset(at["line"], at["character"]) for at in map(edit["range"].get, ("start", "end")))
        edits.append(Edit(start, end, edit["newText"]))
    return apply_edits(text, edits)


def test_both_files_are_formatted_with_the_editors_options_and_no_other_file_is(world):
    editor, text = world.editor(), '{"🙂":1.10,"b":[1,2]}'
    assert editor.capabilities["documentFormattingProvider"]
    assert formatted(editor, world.global_file, text, tabSize=3) == '{\n   "🙂": 1.10,\n   "b": [1, 2]\n}'
    with_tabs = formatted(editor, world.project_file, text, insertSpaces=False, insertFinalNewline=True)
    assert with_tabs == '{\n\t"🙂": 1.10,\n\t"b": [1, 2]\n}\n'
    assert formatted(editor, world.project / "mcp_settings.json", text) == text
    assert formatted(editor, world.project_file, text[:-1]) == text[:-1]


def test_a_byte_order_mark_that_the_editor_sends_counts_as_a_column(world):
    file = world.root / "a é+b/.saarthi/mcp.json"
    assert formatted(world.editor(), file, '\ufeff{"a":1}\r\n') == '\ufeff{\r\n  "a": 1\r\n}\r\n'
