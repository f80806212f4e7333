"""What a registry says about a server, and the entry that follows from it. All of it is a stranger's text."""
