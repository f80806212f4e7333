"""What a `Host` is made of. Nothing here knows the `Host`."""
