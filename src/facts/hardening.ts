import { Attached } from "../model/attached.js";
import type { Config } from "../model/settings.js";
import type { Tool } from "../model/site.js";
import type { ToolSchema } from "../model/tool-schema.js";
import type { Leniency } from "../model/usage.js";
import { harden } from "../schema/harden/harden.js";
import { isSamePath } from "../schema/paths.js";
import { configuredPolicy } from "../schema/policy/selectors.js";
import type { ArgumentPath, Hardened, HardeningPolicy, Schema } from "../schema/types.js";
import { isDropped } from "./dropped-keys.js";
import { withHandlerNeeds } from "./handler-needs.js";
import { emptyObjectsOf } from "./zod/open-parts.js";

/** The rules whose hardening a fix can leave out. */
export const OPTIONAL_HARDENING = ["open-object", "loose-id", "unchecked-path"] as const;

export interface Hardening extends Hardened {
  leniency: Leniency;
  policy: HardeningPolicy;
}

const NO_LENIENCY: Leniency = { undeclared: [], aliases: [], extraTypes: [] };

/** The schema that calls are held to: the validator's where it has been read, else the advertised one. */
export const enforcedSchemaOf = ({ validation, schema }: Tool): ToolSchema | undefined =>
  (validation.by === "library" && validation.schema) || schema;

/** The same, but undefined where a library enforces a schema that cannot be read. */
export const knownSchemaOf = ({ validation, schema }: Tool): ToolSchema | undefined =>
  validation.by === "library" ? validation.schema : schema;

/** Whether the handler reads keys of the object at `path` that the schema lacks, or other names for its own. */
export const readsOtherKeys = ({ leniency: { undeclared, aliases } }: Hardening, path: ArgumentPath): boolean =>
  [...undeclared, ...aliases].some((key) => isSamePath(key.path.slice(0, -1), path));

/** A key that Zod drops before the handler reads it is of no use to a caller. */
function withoutDropped(tool: Tool, { undeclared, aliases, extraTypes }: Leniency): Leniency {
  return {
    undeclared: undeclared.filter((key) => !isDropped(tool, key)),
    aliases: aliases.filter(({ path, alias }) => !isDropped(tool, { path: path.with(-1, alias), validated: false })),
    extraTypes,
  };
}

const hardenings = new Attached<Tool, Map<string, Hardening>>();

/** What a tool's schema becomes, given what its handler accepts and what the config says. */
export function hardeningOf(tool: Tool, config: Config, omitted: readonly string[] = []): Hardening | undefined {
  const schema = enforcedSchemaOf(tool);
  if (!schema) return undefined;
  const without = OPTIONAL_HARDENING.filter((rule) => omitted.includes(rule) || config.rules[rule] === "off");
  let known = hardenings.get(tool);
  if (!known) hardenings.set(tool, (known = new Map()));
  const key = without.join();
  let hardening = known.get(key);
  if (!hardening) {
    const { usage } = tool;
    const leniency = usage ? withoutDropped(tool, usage.leniency) : NO_LENIENCY;
    const paths = usage && !without.includes("unchecked-path") ? usage.filePaths : [];
    const policy: HardeningPolicy = {
      extraKeys: leniency.undeclared.map(({ path }) => path),
      aliases: leniency.aliases,
      extraTypes: leniency.extraTypes,
      ...configuredPolicy(config, tool.name),
      emptyObjects: emptyObjectsOf(schema, usage).flatMap(({ node, isUsed }) => (isUsed ? [] : [node.path])),
      filePaths: paths.map(({ textPath }) => textPath),
      interpolated: usage?.sinks.flatMap(({ kind, path }) => (kind === "path" ? [] : [path])),
      without: without.filter((rule) => rule !== "unchecked-path"),
    };
    hardening = Object.assign(harden(withHandlerNeeds(tool, schema.json), policy), { leniency, policy });
    known.set(key, hardening);
  }
  return hardening;
}

/** The schema that calls are held to or, where nothing checks them yet, will be once `fix` has run. */
export function heldSchemaOf(tool: Tool, config: Config): Schema | undefined {
  const { validation } = tool;
  if (validation.by === "library") return enforcedSchemaOf(tool)?.json;
  return hardeningOf(tool, config, validation.by === "guard" ? validation.without : [])?.schema;
}
