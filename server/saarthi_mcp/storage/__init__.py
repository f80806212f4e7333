"""Files on disk: where they are, safe writes, watching, and the stores that processes share."""
