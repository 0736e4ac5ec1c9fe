import type { Site } from "../../model/site.js";
import type { Machine } from "../../source/interpreter/machine.js";
import type { Registration } from "./registration.js";
import { isJsonKind } from "./schema-kind.js";
import { readTool, type Registered } from "./tool.js";

/** Whether the SDK cannot use what it was given as a schema. */
function isIgnored({ kind, style }: Registration): boolean {
  return (
    isJsonKind(kind) || kind === "mixed" || kind === "converted" || (kind === "validator" && style === "positional")
  );
}

function register(m: Machine, registration: Registration): Registered {
  const tool = readTool(m, registration);
  const { schemaAt: at, schema: validator } = registration;
  tool.validation = isIgnored(registration)
    ? { by: "ignored-schema", at }
    : { by: "library", at, library: "the SDK", validator, schema: tool.schema };
  return { tool, registration };
}

/** One call of the SDK's `tool` or `registerTool`, with each tool that it registers. */
export function sdkSite(m: Machine, registrations: [Registration, ...Registration[]]): Site {
  const registered = registrations.map((registration) => register(m, registration));
  return {
    framework: "mcp-registration",
    at: registrations[0].at,
    tools: registered.map(({ tool }) => tool),
    gaps: [],
    unlisted: [],
    advertisesStrictness: false,
  };
}
