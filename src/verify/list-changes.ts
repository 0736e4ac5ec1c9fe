import { isJsonObject, sortedJson } from "../schema/json.js";
import { SchemaLimitError } from "../schema/limits.js";
import { normaliseSchema } from "../schema/normalise.js";
import type { Schema, SchemaObject } from "../schema/types.js";
import { itemOf, shapesOf, typeOfShape } from "./calls/shapes.js";
import type { ListedTool } from "./server/connection.js";
import type { ListChanges } from "./types.js";

interface Field {
  isRequired: boolean;
  parent?: string;
  /** The values of each keyword, over all branches. */
  keywords: Map<string, string>;
}

const ROOT = "(arguments)";
const MAX_FIELDS = 2000;
/** These are compared as fields of their own. */
const STRUCTURE = /^(?:properties|required|items|\$.*|definitions|x-.*)$/;

/** What a client would see differently in `tools/list`. */
export function listChanges(before: ListedTool[], after: ListedTool[]): ListChanges {
  const [old, now] = [before, after].map((tools) => new Map(tools.map((tool) => [tool.name, tool]))) as [Tools, Tools];
  const changes: ListChanges = {
    toolsAdded: [...now.keys()].filter((name) => !old.has(name)),
    toolsRemoved: [...old.keys()].filter((name) => !now.has(name)),
    fieldsAdded: [],
    fieldsRemoved: [],
    newlyRequired: [],
    fieldsChanged: [],
    bytes: { before: Buffer.byteLength(JSON.stringify(before)), after: Buffer.byteLength(JSON.stringify(after)) },
  };
  for (const [name, tool] of now) {
    const earlier = old.get(name);
    if (earlier) compareFields(name, fieldsOf(earlier), fieldsOf(tool), changes);
  }
  return changes;
}

type Tools = Map<string, ListedTool>;

function compareFields(tool: string, old: Map<string, Field>, now: Map<string, Field>, changes: ListChanges): void {
  for (const [path, { parent = ROOT }] of old) {
    if (!now.has(path) && now.has(parent)) changes.fieldsRemoved.push(`${tool}: ${path}`);
  }
  for (const [path, field] of now) {
    const earlier = old.get(path);
    if (!old.has(field.parent ?? ROOT)) continue;
    if (!earlier) changes.fieldsAdded.push(`${tool}: ${path}`);
    if (field.isRequired && !earlier?.isRequired) changes.newlyRequired.push(`${tool}: ${path}`);
    if (!earlier) continue;
    const marks = [...new Set([...earlier.keywords.keys(), ...field.keywords.keys()])].flatMap((keyword) => {
      const [was, is] = [earlier.keywords.get(keyword), field.keywords.get(keyword)];
      return was === is ? [] : [`${was === undefined ? "+" : is === undefined ? "-" : "~"}${keyword}`];
    });
    if (earlier.isRequired && !field.isRequired) marks.push("-required");
    if (marks.length > 0) changes.fieldsChanged.push(`${tool}: ${path} (${marks.join(", ")})`);
  }
}

function fieldsOf({ inputSchema, description }: ListedTool): Map<string, Field> {
  const root = readable(inputSchema);
  const fields = new Map<string, Field>();
  const visit = (schema: Schema, path: string, isRequired: boolean, outer: Schema[], parent?: string): void => {
    if (outer.includes(schema) || fields.size > MAX_FIELDS) return;
    const field = fields.get(path) ?? { isRequired, parent, keywords: new Map<string, string>() };
    fields.set(path, field);
    for (const shape of shapesOf(schema, root)) {
      addKeywords(field, shape);
      for (const [key, child] of Object.entries(shape.properties ?? {})) {
        const isNeeded = shape.required?.includes(key) === true;
        visit(child, path === ROOT ? key : `${path}.${key}`, isNeeded, [...outer, schema], path);
      }
      if (typeOfShape(shape) === "array") visit(itemOf(shape, 0), `${path}[]`, false, [...outer, schema], path);
    }
  };
  visit(root, ROOT, false, []);
  if (description !== undefined) fields.get(ROOT)?.keywords.set("tool description", sortedJson(description));
  return fields;
}

function addKeywords({ keywords }: Field, shape: SchemaObject): void {
  for (const [keyword, value] of Object.entries(shape)) {
    if (value === undefined || STRUCTURE.test(keyword)) continue;
    keywords.set(keyword, (keywords.get(keyword) ?? "") + sortedJson(value));
  }
}

function readable(listed: ListedTool[string] | undefined): Schema {
  try {
    return isJsonObject(listed) ? normaliseSchema(listed).schema : true;
  } catch (error) {
    if (error instanceof SchemaLimitError) return true;
    throw error;
  }
}
