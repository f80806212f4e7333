- id: saarthi-mcp-check
  name: saarthi-mcp check
  description: Checks .saarthi/mcp.json for mistakes and secrets. Starts no server.
  entry: saarthi-mcp check --ci
  language: python
  files: (^|/)\.[sS]aarthi/mcp(\.lock)?\.json$
  require_serial: true
