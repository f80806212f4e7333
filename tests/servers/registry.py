"""A stand-in for an MCP registry on loopback. What is published in it must fit the registry's published schema."""

import json
from datetime import UTC, datetime
from functools import cache
from urllib.parse import parse_qsl, unquote, urlsplit

from jsonschema import Draft7Validator

from tests.servers.http_mock import HttpMock
from tests.support.third_party import registry_schema

META = "io.modelcontextprotocol.registry/official"
LONG_AGO = "2025-10-01T09:00:00Z"


@cache
def _validator():
    return Draft7Validator(json.loads(registry_schema().read_text(encoding="utf-8")))


def server_json(name, version="1.0.0", description="Does a thing", **fields):
    server = {"name": name, "version": version, "description": description, **fields}
    _validator().validate(server)
    return server


def package(kind, identifier, version="1.0.0", **fields):
    pin = {"version": version} if version else {}
    return {"registryType": kind, "identifier": identifier, **pin, "transport": {"type": "stdio"}, **fields}


def named(name, **fields):
    return {"type": "named", "name": name, **fields}


def positional(value=None, **fields):
    return {"type": "positional", **({"value": value} if value else {}), **fields}


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Registry(HttpMock):
    """Pages as the official one does, by name. `before` may answer a request in its place, by returning True."""

    def __init__(self, page_size=100, **options):
        super().__init__(**options)
        self.page_size, self.records, self.malformed = page_size, {}, []
        self.before = lambda request: False
        self.intercept = self._answer

    @property
    def settings(self):
        return {"registries": [self.origin]}

    def publish(self, name, version="1.0.0", description="Does a thing", at=None, **fields):
        self.put(server_json(name, version, description, **fields), at or now())

    def put(self, server, at):
        versions = self.records.setdefault(server["name"], {})
        for earlier in versions.values():
            earlier["_meta"][META]["isLatest"] = False
        standing = {"status": "active", "publishedAt": at, "updatedAt": at, "isLatest": True}
        versions[server["version"]] = {"server": server, "_meta": {META: standing}}

    def mark(self, name, version, status, message=None):
        """Where the latest is deleted, the one before it takes its place, without counting as changed."""
        standing = self.records[name][version]["_meta"][META]
        standing |= {"status": status, "updatedAt": now(), **({"statusMessage": message} if message else {})}
        others = [each["_meta"][META] for each in self.records[name].values()]
        if status == "deleted" and (left := [each for each in others if each["status"] != "deleted"]):
            standing["isLatest"], left[-1]["isLatest"] = False, True

    def list_queries(self):
        return [query_of(each) for each in self.requests if each.route == "/v0.1/servers"]

    def _answer(self, request):
        if self.before(request):
            return True
        query, steps = query_of(request), request.route.split("/")[1:]
        if steps == ["v0.1", "servers"]:
            return request.reply(200, self._page(query))
        if len(steps) == 5 and steps[:2] == ["v0.1", "servers"] and steps[3] == "versions":
            for version, record in self.records.get(unquote(steps[2]), {}).items():
                is_meant = record["_meta"][META]["isLatest"] if steps[4] == "latest" else version == unquote(steps[4])
                if is_meant and _is_listed(record, {"include_deleted": query.get("include_deleted")}):
                    return request.reply(200, record)
        return request.reply(404, {"error": "Server not found"})

    def _page(self, query):
        after, size, found = query.get("cursor", ""), min(self.page_size, int(query.get("limit", 30))), []
        for name in sorted(each for each in self.records if each >= after.partition(" ")[0]):
            versions = sorted(self.records[name].items())
            found += [
                (key, each)
                for version, each in versions
                if (key := f"{name} {version}") > after and _is_listed(each, query)
            ]
            if len(found) > size:
                break
        servers = [each for _, each in found[:size]] + ([] if after else self.malformed)
        following = {"nextCursor": found[size - 1][0]} if len(found) > size else {}
        return {"servers": servers, "metadata": {"count": len(servers), **following}}


def query_of(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def _is_listed(record, query):
    standing = record["_meta"][META]
    shows_deleted = query.get("include_deleted") == "true" or "updated_since" in query
    return (
        (shows_deleted or standing["status"] != "deleted")
        and standing["updatedAt"] >= query.get("updated_since", "")
        and (standing["isLatest"] or query.get("version") != "latest")
    )
