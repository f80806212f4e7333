"""Resource templates (RFC 6570)."""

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
    """Empty for a template that `expand` would refuse."""
    try:
        return UriTemplate.parse(template).variable_names
    except ValueError:
        return []


def matches(template: str, uri: str) -> bool:
    try:
        return UriTemplate.parse(template).match(uri) is not None
    except ValueError:
        return False
