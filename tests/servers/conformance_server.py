"""Offers what the conformance suite's server scenarios call for. Its argument is its name in the config.

The gateway puts that name in front, so "simple_text" of the server "test" is the suite's "test_simple_text".
"""

import itertools
import json
import sys
import threading
from functools import partial

from behaviour import ANY_OBJECT, PNG, Behaviour, Refusal, text

IMAGE = {"type": "image", "mimeType": "image/png", "data": PNG}
WORDS = {"type": "text", "text": "Some words."}
STRING = {"type": "string"}
FILES = {
    "test://static-text": {"mimeType": "text/plain", "text": "Some words."},
    "test://static-binary": {"mimeType": "image/png", "blob": PNG},
}
TEMPLATE = "test://template/{id}/data"
CHOICES = ["a", "b", "c"]
TITLED = [{"const": each, "title": each.upper()} for each in CHOICES]


def embedded(uri="test://note"):
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "A note."}}


RESULTS = {
    "simple_text": {"content": [WORDS]},
    "image_content": {"content": [IMAGE]},
    "audio_content": {"content": [{"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="}]},
    "embedded_resource": {"content": [embedded()]},
    "multiple_content_types": {"content": [WORDS, IMAGE, embedded()]},
    "error_handling": {"content": [WORDS], "isError": True},
}
# The fields of each form that a tool puts, one form after another.
FORMS = {
    "elicitation": [{"username": STRING, "email": STRING}],
    "elicitation_sep1034_defaults": [
        {
            "name": STRING | {"default": "John Doe"},
            "age": {"type": "integer", "default": 30},
            "score": {"type": "number", "default": 95.5},
            "status": STRING | {"enum": ["active", "inactive", "pending"], "default": "active"},
            "verified": {"type": "boolean", "default": True},
        }
    ],
    "elicitation_sep1330_enums": [
        {
            "untitledSingle": STRING | {"enum": CHOICES},
            "titledSingle": STRING | {"oneOf": TITLED},
            "legacyEnum": STRING | {"enum": CHOICES, "enumNames": ["A", "B", "C"]},
            "untitledMulti": {"type": "array", "items": STRING | {"enum": CHOICES}},
            "titledMulti": {"type": "array", "items": {"anyOf": TITLED}},
        }
    ],
    "streaming_elicitation": [{"name": STRING}],
    "input_required_result_elicitation": [{"name": STRING}],
    "input_required_result_request_state": [{"ok": {"type": "boolean"}}],
    "input_required_result_tampered_state": [{"ok": {"type": "boolean"}}],
    "input_required_result_multi_round": [{"name": STRING}, {"color": STRING}],
}
PROMPTS = {
    "simple_prompt": lambda _: [WORDS],
    "prompt_with_arguments": lambda given: text(given)["content"],
    "prompt_with_embedded_resource": lambda given: [embedded(given["resourceUri"]), WORDS],
    "prompt_with_image": lambda _: [IMAGE, WORDS],
    "input_required_result_prompt": lambda _: [WORDS],
}
SCHEMAS = {
    "with_header": {"type": "object", "properties": {"region": STRING | {"x-mcp-header": "Region"}}},
    "schema_2020_12_tool": {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {"address": {"$anchor": "addressDef", "type": "object"}},
        "properties": {"address": {"$ref": "#/$defs/address"}, "phone": STRING, "email": STRING},
        "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
        "if": {"required": ["address"]},
        "then": {"required": ["phone"]},
        "else": {"required": ["email"]},
        "additionalProperties": False,
    },
}


def described(name, **more):
    return {"name": name, "description": f"The {name}.", **more}


class Fixture(Behaviour):
    def __init__(self, name):
        super().__init__(no_resources=name != "test")
        self._added = (f"added_{each}" for each in itertools.count())
        self._prompts = list(PROMPTS)
        self._calls = {
            "tool_with_progress": self._report_progress,
            "logging_tool": self._log,
            "trigger_tool_change": self._add_tool,
            "trigger_prompt_change": self._add_prompt,
            **{tool: partial(self._put_forms, forms) for tool, forms in FORMS.items()},
        }
        names = [*RESULTS, *self._calls, "with_header"] if name == "test" else ["schema_2020_12_tool"]
        self.tools = {each: described(each, inputSchema=SCHEMAS.get(each, ANY_OBJECT)) for each in names}

    def _answer(self, message, send):
        params = message.get("params") or {}
        call = {"send": send, "token": params.get("_meta", {}).get("progressToken")}
        match None if self.options["no_resources"] else message["method"]:
            case "tools/call" if params["name"] in self._calls:
                return self._calls[params["name"]](call) or {"content": [WORDS]}
            case "tools/call" if params["name"] in RESULTS:
                return RESULTS[params["name"]]
            case "resources/list":
                return {"resources": [described(uri.rpartition("/")[2], uri=uri) for uri in FILES]}
            case "resources/templates/list":
                return {"resourceTemplates": [described("data", uriTemplate=TEMPLATE)]}
            case "initialize":
                introduction = super()._answer(message, send)
                return introduction | {
                    "capabilities": introduction["capabilities"] | {"resources": {"subscribe": True}}
                }
            case "resources/subscribe" | "resources/unsubscribe":
                return {}
            case "resources/read":
                return self._read(params["uri"])
            case "prompts/list":
                return {"prompts": list(map(described, self._prompts))}
            case "prompts/get":
                if params["name"] == "input_required_result_prompt":
                    self._put_forms([{"context": STRING}], call)
                contents = PROMPTS[params["name"]](params["arguments"])
                return {"messages": [{"role": "user", "content": each} for each in contents]}
        return super()._answer(message, send)

    def _read(self, uri):
        if uri not in FILES and not uri.startswith(TEMPLATE.partition("{")[0]):
            raise Refusal(-32002, "Resource not found", {"uri": uri})
        return {"contents": [{"uri": uri, **FILES.get(uri, {"text": f"The data of {uri}."})}]}

    def _put_forms(self, forms, call):
        questions = ({"message": "Well?", "requestedSchema": ANY_OBJECT | {"properties": each}} for each in forms)
        return text([self._ask(call, "elicitation/create", each) for each in questions])

    def _report_progress(self, call):
        for done in (0, 50, 100):
            self._notify(call, "progress", progressToken=call["token"], progress=done, total=100)

    def _log(self, call):
        self._notify(call, "message", level="info", data="Not for the client.")

    def _add_tool(self, call):
        self.extra.append(described(next(self._added), inputSchema=ANY_OBJECT))
        self._notify(call, "tools/list_changed")

    def _add_prompt(self, call):
        self._prompts.append(next(self._added))
        self._notify(call, "prompts/list_changed")


def send(line):
    with writing:
        print(line, flush=True)


fixture, writing = Fixture(sys.argv[1]), threading.Lock()
for received in sys.stdin:
    threading.Thread(target=fixture.handle, args=(json.loads(received), send), daemon=True).start()
