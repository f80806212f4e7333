"""A company's identity provider, and an MCP server whose authorization server takes signed assertions."""

import secrets
import time
from urllib.parse import parse_qsl

import jwt

from tests.servers.oauth_server import OAuthServer

ID_JAG = "urn:ietf:params:oauth:token-type:id-jag"
JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer"
TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"
_KEY = secrets.token_hex(32)


def signed(seconds=3600, **claims):
    return jwt.encode({"jti": secrets.token_hex(8), "exp": int(time.time()) + seconds, **claims}, _KEY)


def verified(token, audience):
    try:
        return jwt.decode(token, _KEY, ["HS256"], audience=audience)
    except jwt.PyJWTError:
        return None


def everything_sent_to(server):
    return "".join(f"{each.path}{each.headers}{each.body.decode()}" for each in server.requests)


class IdentityProvider(OAuthServer):
    """`policy` has the scopes that it allows at each audience. `user` is who signs in next."""

    def __init__(self, redirect_uri, **options):
        super().__init__(**options)
        self.clients["saarthi"] = {"client_secret": "p7Kq2mX9vLw4", "redirect_uris": [redirect_uri]}
        self.metadata = {"scopes_supported": ["openid", "offline_access"], "registration_endpoint": None}
        self.policy, self.user = {}, "ann"
        self.id_tokens, self.exchanges = [], []
        # Laid over the claims of a new ID token, and over the answer to an exchange.
        self.id_claims, self.answer = {}, {}
        self.renews_id_token = True

    def new_id_token(self, **claims):
        self.id_tokens.append(signed(**{"iss": self.issuer, "aud": "saarthi", "sub": self.user, **claims}))
        return self.id_tokens[-1]

    def intercept(self, request):
        if request.route == "/tenant/.well-known/openid-configuration":
            return self._server_metadata(request)
        if request.route.startswith("/.well-known/"):
            return request.reply(404)
        return super().intercept(request)

    def _granted_scope(self, form):
        if form["grant_type"] != TOKEN_EXCHANGE:
            return super()._granted_scope(form)
        self.exchanges.append(form)
        known = self.refreshes if form["subject_token_type"].endswith("refresh_token") else self.id_tokens
        if form["subject_token"] not in known or form["audience"] not in self.policy:
            return None
        return " ".join(each for each in form.get("scope", "").split() if each in self.policy[form["audience"]])

    def _issued(self, request, form, tokens):
        if form["grant_type"] == TOKEN_EXCHANGE:
            self.refreshes.pop(tokens.get("refresh_token"), None)
            user = (verified(form["subject_token"], "saarthi") or {"sub": self.user})["sub"]
            grant = signed(aud=form["audience"], sub=user, scope=tokens["scope"], resource=form["resource"])
            answer = {"access_token": grant, "issued_token_type": ID_JAG, "token_type": "N_A", "scope": tokens["scope"]}
            return answer | self.answer
        if form["grant_type"] == "refresh_token":
            return tokens | ({"id_token": self.new_id_token()} if self.renews_id_token else {})
        return tokens | {"id_token": self.new_id_token(**{"nonce": self.authorizations[-1]["nonce"]} | self.id_claims)}


class AssertionServer(OAuthServer):
    """`accepted` has the claims of each assertion that it gave a token for."""

    def __init__(self, **options):
        super().__init__(refresh=False, **options)
        self.clients["at-server"] = {"client_secret": "s3Hd8nB5tRz1"}
        self.accepted, self.assertions = [], []

    def _token(self, request):
        self.assertions.append(dict(parse_qsl(request.body.decode())).get("assertion"))
        return super()._token(request)

    def _granted_scope(self, form):
        claims = verified(form["assertion"], self.issuer) if form["grant_type"] == JWT_BEARER else None
        if claims is None:
            return None
        self.accepted.append(claims)
        return claims.get("scope", form.get("scope", ""))
