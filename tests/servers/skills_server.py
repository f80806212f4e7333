"""An MCP server with the Skills extension, on loopback. It lists one skill a page."""

import base64
import hashlib

from tests.servers.behaviour import Behaviour, Refusal
from tests.servers.http_mock import HttpMock


class _Skills(Behaviour):
    def __init__(self, server):
        super().__init__()
        self._server = server

    def _answer(self, message, send):
        server, params = self._server, message.get("params") or {}
        entries = list(server.entries.values())
        match message["method"]:
            case "initialize":
                result = super()._answer(message, send)
                result["capabilities"]["extensions"] = {"io.modelcontextprotocol/skills": {}}
                return result
            case "skills/list":
                at = int(params.get("cursor", 0))
                return {"skills": entries[at : at + 1]} | ({"nextCursor": str(at + 1)} if entries[at + 1 :] else {})
            case "skills/get" if server.gets:
                if params["uri"] not in server.entries:
                    raise Refusal(-32602, "No such skill")
                return {"skill": server.entries[params["uri"]]}
            case "resources/read":
                server.reads.append(uri := params["uri"])
                body = server.files[uri]
                content = {"text": body} if isinstance(body, str) else {"blob": base64.b64encode(body).decode()}
                return {"contents": [{"uri": uri, **content}]}
        return super()._answer(message, send)


class SkillsServer(HttpMock):
    def __init__(self):
        super().__init__()
        self.behaviour = _Skills(self)
        self.entries, self.files, self.reads, self.gets = {}, {}, [], True

    def publish(self, name, files, **frontmatter):
        """Gives the skill's address. `files` has text or bytes by path."""
        served = {f"skill://{name}/{path}": body for path, body in files.items()}
        self.files |= served
        data = {uri: body.encode() if isinstance(body, str) else body for uri, body in served.items()}
        listed = [
            {"uri": uri, "digest": f"sha256:{hashlib.sha256(each).hexdigest()}", "size": len(each)}
            for uri, each in data.items()
        ]
        uri = f"skill://{name}/SKILL.md"
        self.entries[uri] = {"uri": uri, "frontmatter": {"name": name, **frontmatter}, "resources": listed}
        return uri
