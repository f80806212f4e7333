"""The official conformance suite's 48 client scenarios, through Saarthi's own host."""

import json
import os
import subprocess
import sys

import pytest

from devtools.environment import ROOT
from tests.support.third_party import FOLDER, node_22, node_script

PROTOCOL = [
    *("initialize", "tools_call", "elicitation-sep1034-client-defaults", "sse-retry", "request-metadata"),
    *("sep-2322-client-request-state", "http-standard-headers", "http-custom-headers", "http-invalid-tool-headers"),
    *("json-schema-ref-no-deref", "json-schema-2020-12-preservation"),
    "sep-2640-client-no-prefetch",
]
# With the cause that each must be refused for.
TAMPERED_SKILLS = {
    "sep-2640-client-verify-digest": "its digest differs",
    "sep-2640-client-verify-size": "bytes, not",
    "sep-2640-client-verify-frontmatter": "its frontmatter differs",
}
SIGNS_IN = [
    *("metadata-default", "metadata-var1", "metadata-var2", "metadata-var3", "basic-cimd", "pre-registration"),
    *("scope-from-www-authenticate", "scope-from-scopes-supported", "scope-omitted-when-undefined", "scope-step-up"),
    *("token-endpoint-auth-basic", "token-endpoint-auth-post", "token-endpoint-auth-none"),
    *("2025-03-26-oauth-metadata-backcompat", "2025-03-26-oauth-endpoint-fallback"),
    *("offline-access-scope", "offline-access-not-supported", "authorization-server-migration"),
    *("iss-supported", "iss-not-advertised", "client-credentials-jwt", "client-credentials-basic"),
    *("enterprise-managed-authorization", "wif-jwt-bearer", "dpop", "dpop-nonce"),
]
MUST_REFUSE = [
    *("scope-retry-limit", "resource-mismatch", "metadata-issuer-mismatch"),
    *("iss-supported-missing", "iss-wrong-issuer", "iss-unexpected", "iss-normalized"),
]


@pytest.mark.parametrize(
    "scenario", [*PROTOCOL, *TAMPERED_SKILLS, *(f"auth/{each}" for each in (*SIGNS_IN, *MUST_REFUSE))]
)
def test_scenario(scenario, tmp_path):
    client = f'"{sys.executable}" "{FOLDER / "conformance_client.py"}"'
    suite = [node_22(), "--require", FOLDER / "loopback.cjs", node_script("conformance"), "client"]
    options = ["--command", client, "--scenario", scenario, "--timeout", "120000", "--output-dir", tmp_path]
    done = subprocess.run(
        [*suite, *options], env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True
    )
    checks = json.loads(next(tmp_path.rglob("checks.json")).read_text())
    said, errors = (next(tmp_path.rglob(name)).read_text() for name in ("stdout.txt", "stderr.txt"))
    assert [each for each in checks if each["status"] in ("FAILURE", "WARNING")] == [], said + errors
    assert any(each["status"] == "SUCCESS" for each in checks)
    assert done.returncode == 0
    assert said.splitlines()[-1] == "finished"
    assert errors == ""
    if scenario in TAMPERED_SKILLS:
        assert TAMPERED_SKILLS[scenario] in said
    if scenario.removeprefix("auth/") in MUST_REFUSE:
        assert said.count("refused:") >= 2
