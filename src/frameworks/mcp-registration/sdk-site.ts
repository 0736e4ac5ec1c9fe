import type { Limitation, Site, ToolSchema } from "../../model/site.js";
import type { Machine } from "../../interpret/machine.js";
import type { SourceFile } from "../../syntax/parse.js";
import { once } from "../../workspace/cache.js";
import { withAssignedSchema } from "./assigned-schema.js";
import { planConversion, type Conversion } from "../../fix/register/convert/plan.js";
import { laterChangesOf } from "./later-changes.js";
import { fatalMisuseOf, unadvertisedRootOf } from "./misuse.js";
import { openPartsOf } from "./open-parts.js";
import type { Registration } from "./registration.js";
import { isJsonKind } from "./schema-kind.js";
import { ownerOf, sdkOf, takesObjects } from "./sdk.js";
import { strictForm, type Closing } from "../../fix/register/strict-form.js";
import { readTool, type Registered } from "./tool.js";

const DOUBT: Omit<Limitation, "at"> = {
  message: "The source does not show whether this server is the SDK's, which takes Zod, or a wrapper of your own.",
  advice: "If it is the SDK's, give it the type `McpServer`, in JSDoc if need be, and run `toolstrict fix` again.",
  effect: "skipped",
};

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
      const edits = Object.keys(keywords).length === 1 && closing().edits;
      return edits ? { edits } : { reason: "a raw shape has no place for `.strict()`" };
    },
  };
}

function register(m: Machine, registration: Registration, closing: () => Closing): Registered {
  const tool = readTool(m, registration);
  const { schemaAt: at, schema: validator, kind } = registration;
  if (kind === "shape" && tool.schema) tool.schema = closedByCall(tool.schema, closing);
  const fatal = fatalMisuseOf(m.project.pkg, registration);
  const isUnusable = fatal !== undefined || isIgnored(m, registration);
  tool.misuse = isUnusable ? fatal : unadvertisedRootOf(m.project.pkg, registration);
  tool.validation = isUnusable
    ? { by: "ignored-schema", at }
    : { by: "library", at, library: "the SDK", validator, schema: tool.schema };
  tool.limitations.push(...openPartsOf(registration));
  return { tool, registration };
}

const siteOf = (registered: Registered[]): Site => ({
  framework: "mcp-registration",
  at: (registered[0] as Registered).registration.at,
  tools: registered.map(({ tool }) => tool),
  limitations: [],
  unlisted: [],
  advertisesStrictness: true,
});

type Call = [Registration, ...Registration[]];
type Convertible = { conversion: Conversion; registered: Registered[] };

/** The calls of one file are fixed together, as they share its helpers and its imports. */
function convertibleSite(calls: Convertible[]): Site {
  return {
    ...siteOf(calls.flatMap(({ registered }) => registered)),
    async protect(tools, session) {
      const { convertCalls } = await import("../../fix/register/convert/convert.js");
      const wanted = new Set(tools);
      const due = calls.filter(({ registered }) => registered.some(({ tool }) => wanted.has(tool)));
      await convertCalls(
        due.map(({ conversion }) => conversion),
        session,
      );
    },
  };
}

/** The sites for calls of the SDK's `tool` and `registerTool`, each call with every tool that it registers. */
export function sdkSites(m: Machine, calls: Call[]): Site[] {
  const sites: Site[] = [];
  const convertible = new Map<SourceFile, Convertible[]>();
  const laterChanges = laterChangesOf(
    m.project,
    calls.map(([first]) => first),
  );
  for (const call of calls) {
    const registrations = call.map((one) => withAssignedSchema(m, one)) as Call;
    const [{ capture, at }] = call;
    const isDoubtful = ownerOf(capture, m.project) === "unknown";
    const closing = once((): Closing => (isDoubtful ? { obstacle: DOUBT.advice } : strictForm(m, registrations)));
    const registered = registrations.map((one) => register(m, one, closing)) as [Registered, ...Registered[]];
    const broken = registered.filter(({ tool }) => tool.validation.by === "ignored-schema");
    if (isDoubtful) {
      for (const { tool } of broken)
        Object.assign(tool, { validation: { by: "nothing" }, misuse: undefined, limitations: [{ ...DOUBT, at }] });
    }
    for (const { tool, registration } of registered) tool.limitations.push(...laterChanges(registration));
    const misuse = broken.find(({ tool }) => tool.misuse)?.tool.misuse;
    const plan = broken.length > 0 && !isDoubtful ? (misuse?.advice ?? planConversion(m, registered)) : undefined;
    if (typeof plan === "object") {
      if (!convertible.has(at.file)) convertible.set(at.file, []);
      convertible.get(at.file)?.push({ conversion: plan, registered });
    } else {
      const tools = registered.filter(({ registration }) => registration.kind === "shape").map(({ tool }) => tool);
      sites.push({ ...siteOf(registered), obstacle: plan, rawShapes: { tools, obstacle: () => closing().obstacle } });
    }
  }
  return [...sites, ...[...convertible.values()].map(convertibleSite)];
}
