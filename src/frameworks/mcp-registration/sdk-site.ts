import type { Site, ToolSchema } from "../../model/site.js";
import type { Machine } from "../../source/interpreter/machine.js";
import { once } from "../../workspace/cache.js";
import { withAssignedSchema } from "./assigned-schema.js";
import type { Registration } from "./registration.js";
import { isJsonKind } from "./schema-kind.js";
import { sdkOf, takesObjects } from "./sdk.js";
import { strictForm, type Closing } from "./strict-form.js";
import { readTool, type Registered } from "./tool.js";

/** Whether the SDK cannot use what it was given as a schema. */
function isIgnored(m: Machine, { kind, style, capture, isAssigned }: Registration): boolean {
  if (kind !== "validator") return isJsonKind(kind) || kind === "mixed" || kind === "converted";
  return !isAssigned && (style === "positional" || !takesObjects(sdkOf(capture, m.project.pkg)));
}

/** A raw shape has no place for `.strict()`: its root is closed by changing the call. */
function closedByCall(schema: ToolSchema, closing: () => Closing): ToolSchema {
  return {
    ...schema,
    language: "zod",
    literals: undefined,
    amend(pointer, keywords) {
      if (pointer.length > 0 || keywords.additionalProperties !== false) return schema.amend(pointer, keywords);
      return Object.keys(keywords).length === 1 ? closing().edits : undefined;
    },
  };
}

function register(m: Machine, registration: Registration, closing: () => Closing): Registered {
  const tool = readTool(m, registration);
  const { schemaAt: at, schema: validator, kind } = registration;
  if (kind === "shape" && tool.schema) tool.schema = closedByCall(tool.schema, closing);
  tool.validation = isIgnored(m, registration)
    ? { by: "ignored-schema", at }
    : { by: "library", at, library: "the SDK", validator, schema: tool.schema };
  return { tool, registration };
}

/** One call of the SDK's `tool` or `registerTool`, with each tool that it registers. */
export function sdkSite(m: Machine, given: [Registration, ...Registration[]]): Site {
  const registrations = given.map((one) => withAssignedSchema(m, one)) as typeof given;
  const closing = once(() => strictForm(m, registrations));
  const registered = registrations.map((registration) => register(m, registration, closing));
  const shapes = registered.filter(({ registration }) => registration.kind === "shape").map(({ tool }) => tool);
  return {
    framework: "mcp-registration",
    at: registrations[0].at,
    tools: registered.map(({ tool }) => tool),
    gaps: [],
    unlisted: [],
    advertisesStrictness: true,
    rawShapes: { tools: shapes, obstacle: () => closing().obstacle },
  };
}
