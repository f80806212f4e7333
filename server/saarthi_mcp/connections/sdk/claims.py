"""Reads a JWT that Saarthi only carries. Whoever it is for checks its signature."""

import time

import jwt

from saarthi_mcp.wire import Json

# JSON allows numbers that are no date.
_FAR_FUTURE = 1e11


def claims_of(token: object) -> Json | None:
    """None for anything but a JWT."""
    try:
        return jwt.decode(token, options={"verify_signature": False}) if isinstance(token, str) else None
    except (jwt.PyJWTError, ValueError):
        return None


def expiry(claims: Json) -> float | None:
    moment = claims.get("exp")
    return float(moment) if isinstance(moment, int | float) and 0 <= moment < _FAR_FUTURE else None


def has_expired(claims: Json) -> bool:
    return (moment := expiry(claims)) is not None and moment <= time.time()


def names(claims: Json, claim: str, party: str) -> bool:
    """A claim holds one name or a list. Providers differ on a slash at the end of an address."""
    named = claims.get(claim)
    return any(str(each).rstrip("/") == party.rstrip("/") for each in (named if isinstance(named, list) else [named]))
