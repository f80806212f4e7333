"""Resource templates (RFC 6570)."""

import re

from mcp.shared.uri_template import UriTemplate

from saarthi_mcp.errors import SaarthiError


def expand(template: str, values: dict[str, str]) -> str:
    try:
        return UriTemplate.parse(template).expand(values)
    except ValueError as error:
        raise SaarthiError(
            "invalidArguments", f"The template cannot be filled in ({error}). Give a whole URI."
        ) from error


def variable_names(template: str) -> list[str]:
    try:
        return UriTemplate.parse(template).variable_names
    except ValueError:
        # The SDK refuses some templates that servers use, such as {path*}. A client may still fill them in itself.
        expressions = re.findall(r"\{[+#./;?&]?([^{}]+)\}", template)
        return [re.split(r"[*:]", name)[0] for expression in expressions for name in expression.split(",")]


def may_match(template: str, uri: str) -> bool:
    """True for a template that the SDK refuses, as nothing rules the URI out then."""
    try:
        return UriTemplate.parse(template).match(uri) is not None
    except ValueError:
        return True
