import { describe, expect, test } from "vitest";
import { check } from "../../src/index.js";
import { dispatcher } from "../rules/flow-support.js";

/** The status of a tool whose check is passed over where `condition` holds. `state.js` exports what that reads. */
async function statusWith(condition, state, elsewhere = "") {
  const body = `const given = ${condition} ? args : Input.parse(args); await fetch("https://a.example", { body: given.n });`;
  const head = `import { z } from "zod"; import { state } from "./state.js"; import "./elsewhere.js";
const Input = z.strictObject({ n: z.number() });`;
  const files = { "state.js": state, "elsewhere.js": elsewhere };
  const { root } = dispatcher({ send: [{ n: { type: "number" } }, body, ["n"]] }, { head, files });
  const { tools, errors } = await check({ cwd: root });
  expect(errors).toEqual([]);
  return tools[0].status;
}

const OBJECT = "export const state = { skip: false, mode: 'strict', level: 0, inner: { skip: false } };";
const INSTANCE =
  "class Session { skip = false; get skips() { return this.skip; } }\nexport const state = new Session();";
const changing = (code) => `import { state } from "./state.js";\nexport function change(key, value) { ${code}; }`;
const within = (declarations, code) => `${declarations}\nexport function change(key, value) { ${code}; }`;

describe("a check that a switch turns off does not count, where the switch is changed", () => {
  test.each(
    Object.entries({
      "in another file": ["state.skip", OBJECT, changing("state.skip = true")],
      "without spaces": ["state.skip", OBJECT, changing("state.skip=value")],
      "to other text": ["state.mode === 'loose'", OBJECT, changing("state.mode = value")],
      "to other text in its own file": ["state.mode === 'loose'", within(OBJECT, "state.mode = value")],
      "by counting": ["state.level > 0", OBJECT, changing("state.level++")],
      "from absent": ["state.trusted", OBJECT, changing("state.trusted ??= value")],
      "further in": ["state.inner.skip", OBJECT, changing("state.inner.skip = value")],
      "through a context": ["state.skip", OBJECT, "export const change = (context) => (context.state.skip = true);"],
      "under any key": ["state.skip", OBJECT, changing("state[key] = value")],
      "by Object.assign": ["state.skip", OBJECT, changing("Object.assign(state, value)")],
      "from outside its class": ["state.skip", INSTANCE, changing("state.skip = true")],
      "behind a getter": ["state.skips", INSTANCE, "export const change = (session) => (session.skip = true);"],
      "by a base class": [
        "state.skip",
        'import { Base } from "./elsewhere.js";\nclass Session extends Base {}\nexport const state = new Session();',
        "export class Base { skip = false; trust() { this.skip = true; } }",
      ],
      "by a new object": ["state.skip", within("export let state = { skip: false };", "state = value")],
      "by a new object with defaults": [
        "state.skip",
        within("export let state = { skip: false };", "state = { ...state, ...value }"),
      ],
      "by a new part": ["state.inner.skip", within(OBJECT, "state.inner = value")],
      "by a new part in a class": [
        "state.options.skip",
        "class Session { options = { skip: false }; update(value) { this.options = { ...this.options, ...value }; } }\nexport const state = new Session();",
      ],
      "as an exported variable": ["state", within("export let state = false;", "state = value")],
      "by destructuring": ["state", within("export let state = false;", "({ skip: state } = value)")],
      "by destructuring a list": ["state", within("export let state = false;", "[state] = value")],
      "in an empty set": ["state.has('send')", "export const state = new Set();", changing("state.add(key)")],
      "in a set": ["state.has('send')", "export const state = new Set(['other']);", changing("state.add(key)")],
      "in a map": [
        "state.get('skip')",
        "export const state = new Map([['skip', false]]);",
        changing("state.set(key, value)"),
      ],
      "in an empty list": ["state.includes('send')", "export const state = [];", changing("state.push(key)")],
      "in a list": ["state.includes('send')", "export const state = ['other'];", changing("state.push(key)")],
      "by taking it out of a set": [
        "!state.has('send')",
        "export const state = new Set(['send']);",
        changing("state.delete(key)"),
      ],
      "by delete": ["!state.checks", "export const state = { checks: true };", changing("delete state.checks")],
      "by a setter": [
        "state.skip",
        "let skip = false;\nexport const state = { get skip() { return skip; }, set skip(value) { skip = value; } };",
      ],
      "as a static field": ["state.skip", "export class state { static skip = false; }", changing("state.skip = true")],
      "as a private field": [
        "state.skips()",
        "class Session { #skip = false; skips() { return this.#skip; } trust() { this.#skip = true; } }\nexport const state = new Session();",
      ],
    }),
  )("%s", async (_title, parts) => {
    expect(await statusWith(...parts)).not.toBe("enforced");
  });
});

describe("a check counts where its switch", () => {
  test.each(
    Object.entries({
      "is never changed": ["state.skip", OBJECT],
      "only shares its key with another": ["state.skip", OBJECT, "export const change = (page) => (page.skip = 10);"],
      "is a set that start-up fills": ["state.has('send')", "export const state = new Set();\nstate.add('other');"],
      "is a list that is only read": ["state.includes('send')", "export const state = ['other'];"],
      "is only compared": ["state.skip", OBJECT, changing("return state.skip === value")],
    }),
  )("%s", async (_title, parts) => {
    expect(await statusWith(...parts)).toBe("enforced");
  });
});
