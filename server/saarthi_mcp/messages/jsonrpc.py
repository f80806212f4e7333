"""What JSON-RPC messages look like."""

from typing import Any

from saarthi_mcp.wire import Json

RequestId = int | str


class RpcError(Exception):
    """An error reply, received or to be sent."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.code, self.message, self.data = code, message, data

    @classmethod
    def of(cls, error: Json) -> "RpcError":
        return cls(error["code"], error["message"], error.get("data"))

    def reply_to(self, request_id: RequestId | None) -> Json:
        error = {"code": self.code, "message": self.message} | ({} if self.data is None else {"data": self.data})
        return {"jsonrpc": "2.0", "id": request_id, "error": error}


class PeerGone(RpcError):
    """No reply can come any more."""


def reply(request_id: RequestId, result: Json) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "result": result}


def notification(method: str, params: Json | None = None) -> Json:
    return {"jsonrpc": "2.0", "method": method} | ({} if params is None else {"params": params})


def is_id(value: Any) -> bool:
    return type(value) in (int, str)


def is_message(content: Any) -> bool:
    if not isinstance(content, dict) or content.get("jsonrpc") != "2.0":
        return False
    if "method" in content:
        return isinstance(content["method"], str) and isinstance(content.get("params"), dict | None)
    if isinstance(content.get("result"), dict):
        return is_id(content.get("id"))
    match content.get("error"):
        case {"code": int(), "message": str()}:
            return content.get("id") is None or is_id(content["id"])
    return False


def id_key(value: Any) -> RequestId | None:
    """Some peers give a number back as text."""
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        return int(value)
    return value if is_id(value) else None


def progress_token(params: Json) -> RequestId | None:
    token = params["_meta"].get("progressToken") if isinstance(params.get("_meta"), dict) else None
    return token if is_id(token) else None


def with_progress_token(params: Json, token: RequestId) -> Json:
    return {**params, "_meta": {**params.get("_meta", {}), "progressToken": token}}
