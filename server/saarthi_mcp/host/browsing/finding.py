"""Searches the copy of the registries, and describes one server."""

import os
from pathlib import Path

from saarthi_mcp.config.pasting.reading import suggested_name
from saarthi_mcp.config.registry.form import Form, Question
from saarthi_mcp.config.registry.records import Server, Transport
from saarthi_mcp.config.registry.ways import Way
from saarthi_mcp.config.values.commands import find_command, managed_copies
from saarthi_mcp.config.values.sandbox import find_bubblewrap
from saarthi_mcp.config.values.urls import url_fault
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.browsing.copying import status_of
from saarthi_mcp.host.browsing.registries import Found, from_copy, from_the_copy, read_record, registries
from saarthi_mcp.host.browsing.views import RegistryField, RegistryPage, RegistryResults, RegistryServer, RegistryWay
from saarthi_mcp.host.catalog.words import words
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.registry_news import registry_of
from saarthi_mcp.host.views import with_optional
from saarthi_mcp.storage.registry_copy import RegistryCopy, Term
from saarthi_mcp.storage.vault import free_name

_MOST_TERMS = 24
_SHORTEST_START = 3
# Nearly every record has these, and would match.
_IN_EVERY_RECORD = {"mcp", "server"}


def search(host: Host, query: str, limit: int) -> RegistryResults:
    """It fetches nothing."""
    addresses, query = registries(host), query.strip()
    terms = _terms(query)
    rows = RegistryCopy(host.paths).search(addresses, terms, limit) if terms or not query else []
    found = [Found(registry, record) for registry, given in rows if (record := read_record(given))]
    if exact := "/" in query and query.isascii() and from_copy(host, query):
        found = [exact, *(each for each in found if each.record.server.name != query)]
    copies = [status_of(host, each) for each in addresses]
    return {"servers": [_summary(host, each) for each in found[:limit]], "copies": copies}


def _terms(query: str) -> list[Term]:
    asked = list(dict.fromkeys(words(query.removeprefix("io.github."))))[:_MOST_TERMS]
    telling = [each for each in asked if each not in _IN_EVERY_RECORD] or asked
    # The last one may be half typed, and "postgres" should find "PostgreSQL".
    return [Term(each, len(each) >= _SHORTEST_START or each == telling[-1]) for each in telling]


def _summary(host: Host, found: Found) -> RegistryServer:
    server = found.record.server
    origins = ((name, each.config.from_registry) for name, each in host.definitions.items())
    return {
        "name": server.name,
        "title": server.title or server.own_name,
        "description": server.description,
        "publisher": server.publisher,
        "version": server.version,
        "deprecated": found.record.standing.status == "deprecated",
        "kinds": list(dict.fromkeys(each.kind for each in found.ways)),
        "registry": found.registry,
        "addedAs": [
            name for name, each in origins if each and (each.name, registry_of(each)) == (server.name, found.registry)
        ],
    }


def page_of(host: Host, found: Found) -> RegistryPage:
    server, ways = found.record.server, list(map(describe_way, found.ways))
    usable = sorted((each for each in ways if "fault" not in each), key=lambda each: "missing" in each)
    cautions = [
        found.record.caution,
        found.fault and from_the_copy(found.fault),
        None if ways else "Its record has no package and no address. Add it by hand from its README.",
    ]
    page: RegistryPage = {
        **_summary(host, found),
        "revision": found.revision,
        "suggestedName": _free_name(host, server),
        "ways": ways,
        "cautions": list(filter(None, cautions)),
    }
    links = {"repository": server.repository.url, "website": server.website_url}
    web_links = {key: url for key, url in links.items() if not url_fault(url)}
    return with_optional(page, way=usable[0]["id"] if usable else None, **web_links)


def _free_name(host: Host, server: Server) -> str:
    """Under a name that a profile has, it would get that name's rules."""
    name = suggested_name({"command": f"{server.owner}/{server.own_name}".replace(".", "-")})
    in_profiles = (each for profile in host.resolution.profiles.values() for each in profile)
    return free_name(name, {*host.definitions, *in_profiles})


def describe_way(way: Way) -> RegistryWay:
    form, fault = Form.blank(), None
    try:
        way.entry(form)
    except SaarthiError as error:
        fault = error.message
    fields = [] if fault else list(map(field_of, form.questions.values()))
    described: RegistryWay = {"id": way.id, "subject": way.subject, "fields": fields}
    return with_optional(described, fault=fault, missing=_missing_runtime(way), noSandbox=why_way_has_no_sandbox(way))


def field_of(question: Question) -> RegistryField:
    given = question.input
    return {
        "key": question.key,
        "description": given.description,
        "required": question.required,
        "secret": question.secret,
        "repeated": question.repeated,
        "choices": question.choices,
        "default": question.default,
        "example": question.example,
    }


def _missing_runtime(way: Way) -> str | None:
    if not (runner := way.runner) or find_command(runner.command, os.environ.get("PATH", os.defpath), Path.home()):
        return None
    copies = managed_copies(runner.command, os.environ, Path.home())
    advice = next(
        (f"{manager} has a copy at {path}." for manager, path in copies.items()), f"Install {runner.product}."
    )
    return f"It needs {runner.command}, which is not on PATH. {advice} The server starts once Saarthi can find it."


def why_way_has_no_sandbox(way: Way) -> str | None:
    if isinstance(way.source, Transport):
        return "A remote server has no process here to put in a sandbox."
    if way.kind == "container":
        return "A container needs no sandbox, and could not be started from one."
    return None if find_bubblewrap(os.environ) else "The sandbox needs Linux, and the package bubblewrap."
