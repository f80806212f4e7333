"""An MCP server behind OAuth, with its own authorization server, on loopback.

    with OAuthServer() as server:
        ...  # server.url is the entry's "url". Its sign-in page redirects straight back, as if the user agreed.

Refresh tokens are single-use. The tool "where" needs the scope "admin"; everything else needs "read".
"""

import base64
import hashlib
import json
import secrets
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.servers.http_mock import HttpMock


class OAuthServer(HttpMock):
    def __init__(self, *, registration=True, refresh=True, lifetime=3600, **options):
        super().__init__(**options)
        self.registration, self.refresh, self.lifetime = registration, refresh, lifetime
        self.issuer = f"{self.origin}/tenant"
        self.clients, self.codes, self.access, self.refreshes = {}, {}, {}, {}
        self.authorizations, self.grants = [], []
        self.token_outages, self.deny = 0, False
        # Added to the authorization server's metadata, where None removes a field.
        self.metadata = {}
        self._lock = threading.Lock()

    def expire_access_tokens(self):
        self.access.clear()

    def intercept(self, request):
        pages = {
            "/.well-known/oauth-protected-resource/mcp": self._resource_metadata,
            "/.well-known/oauth-authorization-server/tenant": self._server_metadata,
            "/tenant/register": self._register,
            "/tenant/authorize": self._authorize,
            "/tenant/token": self._token,
            "/tenant/revoke": self._revoke,
        }
        with self._lock:
            return pages.get(request.route, self._guard)(request)

    def _guard(self, request):
        if request.route != "/mcp":
            return False
        scopes = self.access.get(request.headers.get("authorization", "").removeprefix("Bearer "))
        pointer = f'resource_metadata="{self.origin}/.well-known/oauth-protected-resource/mcp"'
        if scopes is None:
            return request.reply(401, www_authenticate=f'Bearer {pointer}, scope="read"')
        if request.tool == "where" and "admin" not in scopes.split():
            return request.reply(403, www_authenticate=f'Bearer error="insufficient_scope", scope="admin", {pointer}')
        return False

    def _resource_metadata(self, request):
        metadata = {"resource": self.url, "authorization_servers": [self.issuer], "scopes_supported": ["read", "admin"]}
        return request.reply(200, metadata)

    def _server_metadata(self, request):
        metadata = {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "revocation_endpoint": f"{self.issuer}/revoke",
            "code_challenge_methods_supported": ["S256"],
            "service_documentation": f"{self.issuer}/apps",
        }
        metadata |= {"registration_endpoint": f"{self.issuer}/register" if self.registration else None, **self.metadata}
        return request.reply(200, {key: value for key, value in metadata.items() if value is not None})

    def _register(self, request):
        client = {**json.loads(request.body), "client_id": secrets.token_hex(4)}
        self.clients[client["client_id"]] = client
        return request.reply(201, client)

    def _authorize(self, request):
        query = dict(parse_qsl(urlsplit(request.path).query))
        if query["redirect_uri"] not in self.clients.get(query["client_id"], {}).get("redirect_uris", ()):
            return request.reply(400, "unknown client or redirect address")
        self.authorizations.append(query)
        self.codes[code := secrets.token_hex(8)] = query
        answer = {"error": "access_denied"} if self.deny else {"code": code}
        return request.reply(302, location=f"{query['redirect_uri']}?{urlencode({**answer, 'state': query['state']})}")

    def _token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if self.token_outages:
            self.token_outages -= 1
            return request.reply(503)
        if basic := request.headers.get("authorization"):
            form["client_id"], _, form["client_secret"] = base64.b64decode(basic[6:]).decode().partition(":")
        if self.clients.get(form.get("client_id"), {}).get("client_secret") != form.get("client_secret"):
            return request.reply(401, {"error": "invalid_client"})
        scope = self._granted_scope(form)
        self.grants.append(form["grant_type"] if scope is not None else "refused")
        if scope is None:
            return request.reply(400, {"error": "invalid_grant"})
        tokens = {
            "access_token": secrets.token_hex(16),
            "token_type": "Bearer",
            "expires_in": self.lifetime,
            "scope": scope,
        }
        self.access[tokens["access_token"]] = scope
        if self.refresh:
            tokens["refresh_token"] = secrets.token_hex(16)
            self.refreshes[tokens["refresh_token"]] = scope
        return request.reply(200, self._issued(request, form, tokens))

    def _issued(self, request, form, tokens):
        return tokens

    def _revoke(self, request):
        self.refreshes.pop(dict(parse_qsl(request.body.decode()))["token"], None)
        return request.reply(200)

    def _granted_scope(self, form):
        if form["grant_type"] == "refresh_token":
            return self.refreshes.pop(form["refresh_token"], None)
        if form["grant_type"] == "client_credentials":
            return form.get("scope", "")
        asked = self.codes.pop(form["code"], {})
        challenge = (
            base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        )
        return asked.get("scope", "") if asked.get("code_challenge") == challenge else None
