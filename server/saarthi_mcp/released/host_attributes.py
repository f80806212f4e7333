"""The released attributes of `Host` whose state now has an owner of its own."""

from typing import TYPE_CHECKING, Any


def _forwarded(owner: str, name: str) -> property:
    return property(
        lambda host: getattr(getattr(host, owner), name), lambda host, value: setattr(getattr(host, owner), name, value)
    )


class ReleasedHostAttributes:
    # Hidden from the type checker, so that Saarthi's own code cannot use them.
    if not TYPE_CHECKING:
        logins = _forwarded("sign_in_service", "in_progress")
        sign_ins = _forwarded("sign_in_service", "store")
        token_counts = _forwarded("tool_catalog", "token_counts")
        names_given = _forwarded("tool_catalog", "names_given")

        @property
        def derived(self) -> dict[Any, Any]:
            """A place for values worked out from the current state. Any change empties it."""
            if vars(self).get("_derived_at") != self.tool_catalog.revision:
                self._derived, self._derived_at = {}, self.tool_catalog.revision
            return self._derived

        def sign_in(self, definition: Any) -> Any:
            return self.sign_in_service.record(definition.launch)

        def tokens(self, record: Any) -> Any:
            return self.sign_in_service.token_folder(record)
