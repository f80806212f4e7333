"""The JSON-RPC methods. One table drives the handlers, the TypeScript types and the protocol reference."""
