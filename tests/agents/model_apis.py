"""The four model APIs, as far as an agent needs them: what a request holds, and how to stream a text or a call."""

import json


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _events(*events):
    return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)


class Anthropic:
    @staticmethod
    def tools(request):
        return [tool["name"] for tool in request.get("tools", [])]

    @staticmethod
    def results(request):
        parts = [part for each in request["messages"] if isinstance(each["content"], list) for part in each["content"]]
        return [_text(part["content"]) for part in parts if part["type"] == "tool_result"]

    @staticmethod
    def stream(call_id, tool, arguments):
        if tool:
            block = {"type": "tool_use", "id": call_id, "name": tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "stand-in", "content": []}
        return _events(
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        )


class Responses:
    """A server's tools come inside a namespace. Here they are named NAMESPACE.TOOL."""

    @staticmethod
    def tools(request):
        spaces = [each for each in request.get("tools", []) if each["type"] == "namespace"]
        return [f"{space['name']}.{tool['name']}" for space in spaces for tool in space["tools"]]

    @staticmethod
    def results(request):
        return [_text(each["output"]) for each in request["input"] if each.get("type") == "function_call_output"]

    @staticmethod
    def stream(call_id, tool, arguments):
        if tool:
            namespace, name = tool.split(".")
            call = {"call_id": call_id, "namespace": namespace, "name": name, "arguments": json.dumps(arguments)}
            item = {"type": "function_call", **call}
        else:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        return _events(
            {"type": "response.created", "response": {"id": call_id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": call_id}},
        )


class Gemini:
    @staticmethod
    def tools(request):
        return [tool["name"] for group in request.get("tools", []) for tool in group.get("functionDeclarations", [])]

    @staticmethod
    def results(request):
        parts = [part for each in request["contents"] for part in each["parts"]]
        responses = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
        return [each.get("output") or json.dumps(each) for each in responses]

    @staticmethod
    def stream(call_id, tool, arguments):
        part = {"functionCall": {"id": call_id, "name": tool, "args": arguments}} if tool else {"text": "Done."}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return f"data: {json.dumps({'candidates': [candidate]})}\n\n"


class ChatCompletions:
    @staticmethod
    def tools(request):
        return [tool["function"]["name"] for tool in request.get("tools", [])]

    @staticmethod
    def results(request):
        return [_text(each["content"]) for each in request["messages"] if each["role"] == "tool"]

    @staticmethod
    def stream(call_id, tool, arguments):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta = {"role": "assistant"} | ({"tool_calls": [call]} if tool else {"content": "Done."})
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if tool else "stop"}
        return f"data: {json.dumps({'id': call_id, 'choices': [choice]})}\n\ndata: [DONE]\n\n"


# By how a request's path ends.
APIS = {
    "/messages": Anthropic,
    "/responses": Responses,
    ":streamGenerateContent": Gemini,
    "/chat/completions": ChatCompletions,
}
