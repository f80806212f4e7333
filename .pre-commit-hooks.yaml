- id: saarthi-mcp-check
  name: saarthi-mcp check
  description: Checks .saarthi/mcp.json and the saved checks for mistakes and secrets. Starts no server.
  entry: saarthi-mcp check --ci
  language: python
  files: (^|/)\.[sS]aarthi/(mcp(\.lock)?|checks/[^/.][^/]*)\.json$
  require_serial: true
