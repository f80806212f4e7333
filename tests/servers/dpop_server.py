"""An OAuth server that binds its tokens to the client's key, and takes them only with a fresh proof."""

import base64
import hashlib
import json

import jwt

from tests.servers.oauth_server import OAuthServer


def _hash(text):
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")


class DpopServer(OAuthServer):
    """It asks for `nonce` in every proof, if that is set. Without `demands`, the MCP side knows nothing of DPoP."""

    def __init__(self, *, demands=True, **options):
        super().__init__(**options)
        self.metadata = {"dpop_signing_alg_values_supported": ["ES256"]}
        self.demands, self.nonce = demands, None
        # The thumbprint of each bound token's key.
        self.bound, self._seen = {}, set()

    def _proof(self, request):
        """Its claims and its key's thumbprint, if it is fresh and made for this request."""
        if not (proof := request.headers.get("dpop")):
            return {}
        key = jwt.get_unverified_header(proof)["jwk"]
        claims = jwt.decode(proof, jwt.PyJWK(key).key, ["ES256"], leeway=60)
        if claims["jti"] in self._seen or (claims["htm"], claims["htu"]) != (
            request.command,
            self.origin + request.route,
        ):
            return {}
        self._seen.add(claims["jti"])
        members = {name: key[name] for name in ("crv", "kty", "x", "y")}
        return claims | {"jkt": _hash(json.dumps(members, separators=(",", ":")))}

    def _token(self, request):
        request.proof = self._proof(request)
        if request.proof and request.proof.get("nonce") != self.nonce:
            return request.reply(400, {"error": "use_dpop_nonce"}, dpop_nonce=self.nonce)
        presented = (key for token, key in self.bound.items() if token.encode() in request.body)
        if any(key != request.proof.get("jkt") for key in presented):
            return request.reply(400, {"error": "invalid_grant"})
        return super()._token(request)

    def _issued(self, request, form, tokens):
        if not request.proof:
            return tokens
        self.bound |= {tokens[kind]: request.proof["jkt"] for kind in ("access_token", "refresh_token")}
        return tokens | {"token_type": "DPoP"}

    def _guard(self, request):
        if request.route != "/mcp" or not self.demands:
            return super()._guard(request)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        proof = self._proof(request)
        is_proven = scheme == "DPoP" and proof.get("ath") == _hash(token) and proof["jkt"] == self.bound.get(token)
        if not is_proven or token not in self.access:
            return request.reply(401, www_authenticate='DPoP algs="ES256", scope="read"')
        if proof.get("nonce") != self.nonce:
            return request.reply(401, www_authenticate='DPoP error="use_dpop_nonce"', dpop_nonce=self.nonce)
        if request.tool == "where" and "admin" not in self.access[token].split():
            return request.reply(403, www_authenticate='DPoP error="insufficient_scope", scope="admin"')
        return False
