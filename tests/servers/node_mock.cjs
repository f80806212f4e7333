#!/usr/bin/env node
// A server for Node.js that needs no package. Its one tool answers with the arguments of its command line.
const { createInterface } = require("node:readline");

const results = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "node", version: "1" } },
  "tools/list": { tools: [{ name: "arguments", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: JSON.stringify(process.argv.slice(2)) }] },
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (id === undefined) return;
  const reply = method in results ? { result: results[method] } : { error: { code: -32601, message: "Not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
