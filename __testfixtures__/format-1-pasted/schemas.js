import { z } from "zod";

function addProblem(ctx, message, path = []) {
  ctx.addIssue({ code: "custom", message, path });
}

function isPlainRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function hasOwnKey(value, key) {
  return isPlainRecord(value) && Object.prototype.hasOwnProperty.call(value, key) && value[key] !== undefined;
}

function refuseUnsafeKeys(value, ctx) {
  // A loop, not recursion: the value may be nested very deeply.
  const pending = [[value, []]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [item, path] = next;
    if (typeof item !== "object" || item === null) continue;
    for (const [key, child] of Object.entries(item)) {
      if (key === "__proto__") return addProblem(ctx, "The key __proto__ is not allowed", path);
      if (key === "constructor" && hasOwnKey(child, "prototype")) {
        return addProblem(ctx, "The key constructor.prototype is not allowed", path);
      }
      if (typeof child === "object") pending.push([child, item === value ? [key.slice(0, 100)] : path]);
    }
  }
}

function withChecks(schema, ...checks) {
  // The checks see the caller's own value, before Zod has copied it and dropped a __proto__ key.
  return z.preprocess((value, ctx) => {
    for (const check of checks) check(value, ctx);
    return value;
  }, schema);
}

const ID = /^(?:(?:\.|%2[eE])?(?:[/,]|%2[fF]|%5[cC])|(?:\.|%2[eE])*(?:[\w:@+=~*{}|!$\u00c0-\u1fff\u3041-\ud7ff-]|%(?:2[\da-dA-D]|5[\dabd-fABD-F]|[^\W25])))+[.%]?$/;
const ID_MESSAGE = "must be an ID: no spaces, quotes, ../ or ;?#&<>()";

const OPTIONAL_ID = /^(?:(?:\.|%2[eE])?(?:[/,]|%2[fF]|%5[cC])|(?:\.|%2[eE])*(?:[\w:@+=~*{}|!$\u00c0-\u1fff\u3041-\ud7ff-]|%(?:2[\da-dA-D]|5[\dabd-fABD-F]|[^\W25])))*[.%]?$/;
const OPTIONAL_ID_MESSAGE = "must be an ID: no spaces, quotes, ../ or ;?#&<>()";

// What a note is made of.
export const NoteInput = z.object({
  noteId: z.string().regex(ID, ID_MESSAGE).max(1024).describe("The note"),
  parentId: z.string().regex(OPTIONAL_ID, OPTIONAL_ID_MESSAGE).max(1024).optional(),
  extra: withChecks(z.record(z.string(), z.unknown()), refuseUnsafeKeys).optional(),
}).strict();
