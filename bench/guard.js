// The cost of one call to a generated guard, beside Ajv on the same hardened schema.
// Run `npm run build && node bench/guard.js`.
import { createRequire } from "node:module";
import Ajv from "ajv";
import { isHelperName } from "../dist/src/generated/helpers/catalogue.js";
import { updateHelpers } from "../dist/src/generated/helpers/write.js";
import { parseModule } from "../dist/src/generated/link.js";
import { writeSchemaModule } from "../dist/src/generated/write.js";
import { DEFAULT_CONFIG } from "../dist/src/model/settings.js";
import { harden } from "../dist/src/schema/harden/harden.js";

const require = createRequire(import.meta.url);
const ROUNDS = 7;
const ROUND_MS = 40;

const { schema } = harden(
  {
    type: "object",
    properties: {
      project_id: { type: "string" },
      title: { type: "string", maxLength: 200 },
      priority: { enum: ["low", "normal", "high"] },
      estimate: { type: "integer", minimum: 0 },
      labels: { type: "array", items: { type: "object", properties: { name: { type: "string" } } } },
    },
    required: ["project_id", "title"],
  },
  {},
);
const good = { project_id: "team/app", title: "Mend the gate", priority: "high", estimate: 3, labels: [{ name: "a" }] };
const CALLS = {
  "good call": good,
  "good call, 1,000 items": { ...good, labels: Array.from({ length: 1000 }, () => ({ name: "a" })) },
  "wrong value": { ...good, priority: "soon" },
  "unknown key": { ...good, colour: "red" },
  "10 MB ID": { ...good, project_id: "a".repeat(1e7) },
  "100,000 unknown keys": Object.fromEntries(Array.from({ length: 1e5 }, (_, index) => [`k${index}`, 1])),
  "100,000 bad items": { ...good, labels: Array(1e5).fill(1) },
};

async function guardOn(zodPackage, zod) {
  const settings = { zod, language: "js", moduleSystem: "cjs", format: async (code) => code };
  const written = await writeSchemaModule({
    ...settings,
    entries: [{ key: "add_task", schema }],
    clients: DEFAULT_CONFIG.clients,
  });
  const text = await updateHelpers(written.text, parseModule(written.text), {
    ...settings,
    missing: written.text.match(/\w+/g).filter(isHelperName),
  });
  const module = {};
  new Function("module", "require", text)(module, () => require(zodPackage));
  return (args) => module.exports.parseToolInput("add_task", args).success;
}

function ajvValidator() {
  const compile = (patterns) => {
    const expressions = patterns.map(({ source, flags }) => new RegExp(source, flags));
    return (text) => expressions.every((expression) => expression.test(text));
  };
  return new Ajv({ strict: false }).addKeyword({ keyword: "x-patterns", type: "string", compile }).compile(schema);
}

/** The median over rounds of the time per call. */
function microseconds(accepts, args, expected) {
  const times = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    let calls = 0;
    for (let batch = 1; performance.now() - start < ROUND_MS; batch *= 2) {
      for (let index = 0; index < batch; index++) if (accepts(args) !== expected) throw new Error("Wrong verdict");
      calls += batch;
    }
    return ((performance.now() - start) * 1000) / calls;
  });
  return Number(times.toSorted((a, b) => a - b)[ROUNDS >> 1].toPrecision(2));
}

const validators = { "Zod 3.25": await guardOn("zod-3.25", 3), "Zod 4": await guardOn("zod", 4), Ajv: ajvValidator() };
const rows = Object.entries(CALLS).map(([label, args]) => {
  const timed = ([name, accepts]) => [name, microseconds(accepts, args, label.startsWith("good"))];
  return [label, Object.fromEntries(Object.entries(validators).map(timed))];
});
console.log("Microseconds per call. Ajv stops at the first error and words no refusal.");
console.table(Object.fromEntries(rows));
