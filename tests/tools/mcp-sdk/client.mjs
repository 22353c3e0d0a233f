// Takes the harness's goal from claim to its outcome with the official client: node client.mjs RAPHAEL
import { writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "tests", version: "1" });
const transport = new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env: process.env });
await client.connect(transport);
await client.listTools();

// Read from the transport, since the client drops a notification that arrives in one chunk with its call's result.
const progress = [];
const deliver = transport.onmessage;
transport.onmessage = (message, ...more) => {
  if (message.method === "notifications/progress") progress.push(message.params.message ?? "");
  deliver(message, ...more);
};
const attempt = (name, args) => client.callTool({ name, arguments: args }, undefined, { onprogress() {} });

async function call(name, args) {
  const result = await attempt(name, args);
  if (result.isError) throw new Error(result.content[0].text);
  return result.structuredContent;
}

const lease = { task: "alpha", owner: "sdk" };
await call("claim", lease);
const early = (await attempt("checkpoint", lease)).isError ? "refused" : "accepted";
writeFileSync("src/alpha/value.txt", "fixed\n");
await call("record", { ...lease, outcome: "progress" });
await call("verify");
await call("checkpoint", lease);
const { outcome } = await call("decide");
await client.close();
console.log(JSON.stringify({ early, outcome, progress }));
