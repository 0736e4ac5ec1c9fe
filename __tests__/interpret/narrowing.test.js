import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { dispatcher } from "../rules/flow-support.js";

const HEAD = `import { z } from "zod"; import { api, plugins } from "some-api";
const Input = z.strictObject({ n: z.number() });
function prepare(given) {
  if (api.isDown) return { ...(api.isLate ? { kind: "late", retry: true } : { kind: "down", retry: false }) };
  if (api.isEmpty) return null;
  if (!Input.safeParse(given).success) return { kind: "invalid", message: "no" };
  return { kind: "ready" };
}
const stop = () => ({ isError: true, content: [] });`;

async function statusOf(body, head = "") {
  const { root } = dispatcher({ send: [{ n: { type: "number" } }, body, ["n"]] }, { head: HEAD + head });
  return (await check({ cwd: root })).tools[0].status;
}

const handler = (tests) => `const outcome = prepare(args); ${tests} await api.send(args.n);`;

test.each([
  'if (!outcome) return stop(); if ("retry" in outcome) return stop(); if ("message" in outcome) throw new Error();',
  'if (outcome === null || outcome.kind === "invalid") return stop(); if (outcome.kind !== "ready") return stop();',
  'if (!outcome) return stop(); else if (outcome.message) return stop(); else if (outcome.kind !== "ready") return stop();',
])("a check counts where each of a helper's refusals ends the call: %s", async (tests) => {
  expect(await statusOf(handler(tests))).toBe("enforced");
});

test.each([
  'if (!outcome) return stop(); if ("retry" in outcome) return stop();',
  'if (!outcome) return stop(); if (api.isStrict) { if (outcome.message) return stop(); } if ("retry" in outcome) return stop();',
  'if (!outcome || "retry" in outcome) return stop(); if (outcome.message && api.isStrict) return stop();',
  'if (!outcome || "retry" in outcome) return stop(); if (outcome.message) console.error(outcome.message);',
])("it does not where one goes on: %s", async (tests) => {
  expect(await statusOf(handler(tests))).toBe("unenforced");
});

test("a tool that is found by its name is not taken for the unknown ones beside it", async () => {
  const head = '\nconst all = [...plugins, { name: "send", run: (given) => api.send(Input.parse(given).n) }];';
  expect(await statusOf("await all.find((one) => one.name === request.params.name).run(args);", head)).toBe("enforced");
});
