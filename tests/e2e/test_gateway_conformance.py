"""The official conformance suite's server scenarios, against the gateway on a port and on stdio."""

import json
import os
import re
import subprocess
import sys
from functools import cache

import pytest

from tests.support.gateway_clients import FULL
from tests.support.port_gateway import PortGateway
from tests.support.stdio_bridge import StdioBridge
from tests.support.third_party import FOLDER, node_22, node_script
from tests.support.world import SERVERS, World

LEGACY, MODERN = "2025-11-25", "2026-07-28"


def named(prefix, *names):
    return [f"{prefix}-{each}" for each in names]


def asking(*names):
    return named("input-required-result", *names)


IN_BOTH = [
    *("completion-complete", "tools-list", "json-schema-2020-12", "prompts-list"),
    *named("tools-call", "simple-text", "image", "audio", "embedded-resource", "mixed-content", "error"),
    *("tools-call-with-progress", "server-sse-multiple-streams", "dns-rebinding-protection"),
    *named("resources", "list", "read-text", "read-binary", "templates-read"),
    *named("prompts-get", "simple", "with-args", "embedded-resource", "with-image"),
]
SCENARIOS = {
    LEGACY: [
        *IN_BOTH,
        *("server-initialize", "server-session-lifecycle", "ping", "tools-call-elicitation"),
        *named("resources", "subscribe", "unsubscribe"),
        *named("elicitation", "sep1034-defaults", "sep1330-enums"),
    ],
    MODERN: [
        *IN_BOTH,
        *("server-stateless", "sep-2164-resource-not-found", "caching"),
        *("http-header-validation", "http-custom-header-server-validation"),
        *asking("request-state", "multi-round", "missing-input-response", "non-tool-request", "result-type"),
        *asking("unsupported-methods", "tampered-state", "validate-input"),
    ],
}
HTTP_ONLY = [
    *("dns-rebinding-protection", "server-session-lifecycle"),
    *("http-header-validation", "http-custom-header-server-validation"),
]
# By the reason. The skills scenarios belong to neither version's set, and skills are not advertised either.
LEFT_OUT = {
    "Sampling is not advertised": [
        "tools-call-sampling",
        *asking("basic-sampling", "capability-check", "multiple-input-requests"),
    ],
    "Logging is not advertised": ["logging-set-level", "tools-call-with-logging"],
    'These need tools without a server\'s name in front, such as "greet". test_gateway_tasks.py covers tasks': [
        *named("tasks", "lifecycle", "capability-negotiation", "wire-fields", "request-state-removal", "mrtr-input"),
        *named("tasks", "request-headers", "dispatch-and-envelope", "status-notifications", "required-task-error"),
        "tasks-mrtr-composition",
    ],
    "Streams cannot be resumed, and the gateway never closes one early": ["server-sse-polling"],
    "Saarthi itself tells a server the roots": asking("basic-list-roots"),
    "The gateway chooses its questions' keys, and these need the key user_name": asking(
        "basic-elicitation", "ignore-extra-params"
    ),
}
# Checks of server-stateless. These need a tool that samples.
CHECKS_LEFT_OUT = named("sep-2575", "server-rejects-undeclared-capability", "missing-capability-http-400")
# These need the version header. Without it, such a request may be from a client of the other generation.
HTTP_ONLY_CHECKS = [
    *named("sep-2575-request-meta-invalid", "missing-meta", "missing-protocol-version"),
    *named("sep-2575-http-server", "meta-invalid-400", "header-mismatch-400", "method-not-found-404-initialize"),
]


def cases():
    for way in ("port", "stdio"):
        for version, scenarios in SCENARIOS.items():
            for each in scenarios:
                if way == "port" or each not in HTTP_ONLY:
                    yield way, version, each


@pytest.fixture(scope="module")
def checks_of(tmp_path_factory):
    """Gives each scenario's checks. One gateway and one run of the suite serve all of a version's scenarios."""

    @cache
    def run(way, version):
        with World(tmp_path_factory.mktemp("conformance").resolve()) as world:
            script = str(SERVERS / "conformance_server.py")
            servers = {name: {"command": sys.executable, "args": [script, name]} for name in ("test", "json")}
            world.configure(FULL, **servers)
            if way == "port":
                endpoint = PortGateway(world).endpoint()
            else:
                # With a project, the gateway does not answer the first call with a request for roots.
                endpoint = {"url": StdioBridge(world, "--project", world.project).url, "token": "unused"}
            suite = [node_22(), "--require", FOLDER / "gateway_suite.cjs", node_script("conformance"), "server"]
            options = ["--url", "{url}?token={token}".format(**endpoint), "--requirements", version]
            subprocess.run(
                [*suite, *options, "--output-dir", world.root / "checks"],
                env=os.environ | {"GATEWAY_TOKEN": endpoint["token"]},
                stdout=subprocess.DEVNULL,
            )
        return {
            re.fullmatch(r"server-(.+)-\d{4}-\d\d-\d\dT.+", file.parent.name)[1]: json.loads(file.read_text())
            for file in world.root.glob("checks/*/checks.json")
        }

    return run


@pytest.mark.parametrize(("way", "version", "scenario"), list(cases()))
def test_scenario(checks_of, way, version, scenario):
    left_out = [*CHECKS_LEFT_OUT, *(HTTP_ONLY_CHECKS if way == "stdio" else ())]
    checks = [each for each in checks_of(way, version)[scenario] if each["id"] not in left_out]
    assert [each for each in checks if each["status"] in ("FAILURE", "WARNING")] == []
    assert any(each["status"] == "SUCCESS" and each["id"] != "wire-schema-valid" for each in checks)


def test_each_scenario_is_run_or_left_out_for_a_reason(checks_of):
    unclaimed = {each for version in SCENARIOS for each in checks_of("port", version) if each not in SCENARIOS[version]}
    assert unclaimed == {each for scenarios in LEFT_OUT.values() for each in scenarios}
