// Validates a client's messages, a JSON list on stdin, against the schema of the official ACP SDK:
// node acp_schema.cjs NPM-FOLDER. It prints the definition that each one met, and exits 1 at the first that is invalid.
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");

const load = createRequire(`${process.argv[2]}/`);
const Ajv = load("ajv/dist/2020");
const schema = load("@agentclientprotocol/sdk/schema/v1/schema.json");
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "acp");
const clientSide = schema.anyOf.findIndex((side) => side.title === "Client");

// The schema of a whole message lets any method have any parameters, so those are checked by themselves too.
function definitionAndValue(message) {
  if (message.error) return ["Error", message.error];
  if (message.result) return ["RequestPermissionResponse", message.result];
  const isForMethod = ([name, definition]) => definition["x-method"] === message.method && !name.endsWith("Response");
  return [Object.entries(schema.$defs).find(isForMethod)[0], message.params];
}

for (const message of JSON.parse(readFileSync(0, "utf8"))) {
  const [name, value] = definitionAndValue(message);
  if (!ajv.validate(`acp#/anyOf/${clientSide}`, message) || !ajv.validate(`acp#/$defs/${name}`, value)) {
    console.error(`${JSON.stringify(message)}: ${ajv.errorsText()}`);
    process.exit(1);
  }
  console.log(name);
}
