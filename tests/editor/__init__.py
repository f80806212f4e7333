"""The packaged extension in a real VS Code. As a package, it ends its browser before other tests run."""
