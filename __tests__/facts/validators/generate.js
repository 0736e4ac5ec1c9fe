/** Makes tools that validate in right and wrong ways, each with a good call and the bad calls that its schema forbids. */

const text = { json: { type: "string" }, zod: "z.string()" };

/** Each has a good value, bad ones, and `weaker`: the same with one check left out. */
const FIELDS = [
  { ...text, good: "x", bad: [{ a: 1 }], weaker: [{ json: {}, zod: "z.any()" }] },
  { json: { type: "string", enum: ["a", "b"] }, zod: 'z.enum(["a", "b"])', good: "a", bad: ["c"], weaker: [text] },
  {
    json: { type: "string", pattern: "^[ab]+$" },
    zod: "z.string().regex(/^[ab]+$/)",
    good: "ab",
    bad: ["c"],
    weaker: [text],
  },
  {
    json: { type: "string", minLength: 1, maxLength: 3 },
    zod: "z.string().min(1).max(3)",
    good: "ab",
    bad: ["", "abcd"],
    weaker: [
      { json: { type: "string", maxLength: 3 }, zod: "z.string().max(3)" },
      { json: { type: "string", minLength: 1, maxLength: 4 }, zod: "z.string().min(1).max(4)" },
    ],
  },
  {
    json: { type: "integer", minimum: 1, maximum: 10 },
    zod: "z.number().int().positive().lt(11)",
    good: 2,
    bad: [0, 11, 1.5, "many"],
    weaker: [
      { json: { type: "number", minimum: 1, maximum: 10 }, zod: "z.number().min(1).max(10)" },
      { json: { type: "integer", minimum: 0, maximum: 10 }, zod: "z.number().int().nonnegative().max(10)" },
      { json: { type: "integer", minimum: 1 }, zod: "z.number().int().min(1)" },
    ],
  },
  {
    json: { type: "boolean" },
    zod: "z.boolean()",
    good: true,
    bad: ["maybe"],
    weaker: [{ json: { type: ["boolean", "string"] }, zod: "z.union([z.boolean(), z.string()])" }],
  },
];

function listOf(item) {
  const wrap = ({ json, zod }) => ({ json: { type: "array", items: json }, zod: `z.array(${zod})` });
  return {
    ...wrap(item),
    good: [item.good],
    bad: [7, ...item.bad.map((value) => [value])],
    weaker: item.weaker.map(wrap),
  };
}

/** An object that requires `a` and may have `b`. */
function objectOf(a, b) {
  const wrap = (first, second, required = ["a"]) => ({
    json: { type: "object", properties: { a: first.json, b: second.json }, required },
    zod: `z.object({ a: ${first.zod}${required.length > 0 ? "" : ".optional()"}, b: ${second.zod}.optional() })`,
  });
  const good = { a: a.good, b: b.good };
  return {
    ...wrap(a, b),
    good,
    bad: [
      { b: b.good },
      ...a.bad.map((value) => ({ ...good, a: value })),
      ...b.bad.map((value) => ({ ...good, b: value })),
    ],
    weaker: [wrap(a, b, []), ...a.weaker.map((one) => wrap(one, b)), ...b.weaker.map((one) => wrap(a, one))],
  };
}

export const HELPERS = `const fail = (text) => ({ isError: true, content: [{ type: "text", text: String(text) }] });
function raise(error) { throw new Error(String(error)); }
function orThrow(schema, value) { const r = schema.safeParse(value); if (!r.success) raise(r.error); return r.data; }
function orRaw(schema, value) { try { return schema.parse(value); } catch { return value; } }
function problemOf(schema, value) { const r = schema.safeParse(value); return r.success ? null : r.error.message; }
async function checked(schema, value) { return schema.parse(value); }
function outcomeOf(schema, value) {
  try { return { ok: true, value: schema.parse(value) }; } catch (error) { return { ok: false, error }; }
}
const perhaps = (schema) => (process.env.STRICT ? schema : undefined);`;

/** Handlers, in which `S` is the Zod, `valid` is Ajv's function, and `work` does the tool's job. */
const RIGHT = [
  "return work(S.parse(args));",
  "const { a, b } = await S.parseAsync(args); return work({ a, b });",
  "return S.parseAsync(args).then((input) => work(input)).catch((error) => fail(error));",
  "const r = S.safeParse(args); if (!r.success) return fail(r.error.message); return work(r.data);",
  "const r = S.safeParse(args); if (!r.success) return fail(`Bad call: ${JSON.stringify(args)}`); return work(args);",
  "const r = await S.safeParseAsync(args); return r.success ? work(r.data) : fail(r.error);",
  "const r = S.safeParse(args); r.success || raise(r.error); return work(args);",
  "const r = S.safeParse(args); assert(r.success); return work(r.data);",
  "const r = S.safeParse(args); switch (r.success) { case true: return work(r.data); default: return fail(r.error); }",
  "return work(orThrow(S, args));",
  "return work(await checked(S, args));",
  "const problem = problemOf(S, args); if (problem !== null) return fail(problem); return work(args);",
  "const r = outcomeOf(S, args); if (!r.ok) return fail(r.error); return work(r.value);",
  "let input; try { input = S.parse(args); } catch (error) { return fail(error); } return work(input);",
  "let input = args, ok = true; try { input = S.parse(args); } catch { ok = false; } return ok ? work(input) : fail(1);",
  "const schema = { own: S }.own; return work(schema ? schema.parse(args) : args);",
  "const schema = { own: S }.own; return work(schema?.parse(args) ?? args);",
  "if (process.env.STRICT) return work(S.parse(args)); return work(orThrow(S, args));",
  "const loose = z.record(z.string(), z.unknown()).parse(args); return work(S.parse(loose));",
  "const { unrelated, ...rest } = args; return work(S.parse(rest));",
  "return work(S.parse({ a: args.a, b: args.b }));",
  "if (!valid(args)) throw new Error(JSON.stringify(valid.errors)); return work(args);",
  "valid(args); if (valid.errors) return fail(valid.errors[0].message); return work(args);",
  "if (valid(args) === false) raise(1); return work(args);",
  "await validLater(args); return work(args);",
];

const WRONG = [
  "S.safeParse(args); return work(args);",
  "return work(orRaw(S, args));",
  "const r = S.safeParse(args); if (!r.success) fail(r.error); return work(args);",
  "const r = S.safeParse(args); if (!r.success && process.env.STRICT) throw r.error; return work(args);",
  "const r = S.safeParse(args); return work(r.success ? r.data : args);",
  "const r = S.safeParse(args); return work(r.data ?? {});",
  "const r = S.safeParse(args); if (!r.success) return work(args); return work(r.data);",
  "const r = S.safeParse(args); if (!r) return fail(1); return work(args);",
  "const r = S.safeParseAsync(args); if (r.success === false) return fail(1); return work(args);",
  "const problem = problemOf(S, args); if (problem) console.error(problem); return work(args);",
  "const r = outcomeOf(S, args); return work(r.ok ? r.value : args);",
  "return work(await checked(S, args).catch(() => args));",
  "await S.parseAsync(args).catch(() => {}); return work(args);",
  "try { return work(S.parse(args)); } catch (error) { if (process.env.STRICT) throw error; return work(args); }",
  "let input = args; try { input = S.parse(args); } finally { return work(input); }",
  "const schema = perhaps(S); if (schema) orThrow(schema, args); return work(args);",
  "return work(perhaps(S)?.parse(args) ?? args);",
  "if (!process.env.STRICT) return work(args); return work(S.parse(args));",
  "const { b, ...rest } = args; return work({ a: S.parse(rest).a, b });",
  "return work({ ...S.parse({ a: args.a }), b: args.b });",
  'if (!S.safeParse(args).success) console.error("bad"); return work({});',
  "if (!valid(args)) console.error(valid.errors); return work(args);",
  "for (const check of [valid]) { if (!check(args)) break; } return work(args);",
  "if (!validLater(args).catch(() => {})) return fail(1); return work(args);",
];

const WORK = [
  '(input) => ({ content: [{ type: "text", text: `${input.a} ${input.b}` }] })',
  '(input) => { channel("work").publish(input); return { content: [] }; }',
  'async ({ a, b }) => { channel("work").publish(`/items/${a}?b=${b}`); return { content: [] }; }',
];

/** Each handler comes once with a validator that matches the schema, and the right ones also with a weaker one. */
export function generateTools(seed) {
  const pick = (list) => list[Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * list.length)];
  const field = (depth) =>
    pick([
      () => pick(FIELDS),
      ...(depth > 0 ? [() => listOf(field(depth - 1)), () => objectOf(field(depth - 1), field(0))] : []),
    ])();
  const cases = [
    ...RIGHT.map((handler) => ({ handler, isRight: true })),
    ...RIGHT.map((handler) => ({ handler, isWeak: true })),
    ...WRONG.map((handler) => ({ handler })),
  ];
  return cases.map(({ handler, isRight = false, isWeak }, index) => {
    const schema = objectOf(field(2), field(1));
    const { json, zod } = isWeak ? pick(schema.weaker) : schema;
    const code = `(() => {
  const S = ${zod};
  const valid = ajv.compile(${JSON.stringify(json)});
  const validLater = ajv.compile(${JSON.stringify({ $async: true, ...json })});
  const work = ${pick(WORK)};
  return async (args) => { ${handler} };
})()`;
    return { name: `t${index}`, code, isRight, listed: schema.json, good: schema.good, bad: schema.bad };
  });
}
