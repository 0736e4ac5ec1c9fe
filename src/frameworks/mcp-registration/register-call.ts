import type * as t from "@babel/types";
import type { RegisterCall, SchemaArgument, Sdk } from "../../model/register-call.js";
import { isMember, propertyNamed, unwrap } from "../../syntax/ast.js";
import { textOf, type At } from "../../syntax/parse.js";
import { writtenArguments, type Registration } from "./registration.js";

export const isReference = (node: t.Node): boolean =>
  node.type === "Identifier" ||
  node.type === "ThisExpression" ||
  (isMember(node) && isReference(unwrap(node.object)) && (!node.computed || !/Call|Update/.test(node.property.type)));

function schemaArgument(at: At, kind: SchemaArgument["kind"]): SchemaArgument {
  const node = unwrap(at.node);
  const suffix = kind === "config" ? ".inputSchema" : "";
  return { at, kind, reference: isReference(node) ? textOf({ ...at, node }) + suffix : undefined };
}

function schemaArgumentOf({ at: { file, node }, style, schemaIndex }: Registration): SchemaArgument | undefined {
  const argument = writtenArguments(node)[schemaIndex];
  if (!argument) return undefined;
  if (style === "positional") return schemaArgument({ file, node: argument }, "value");
  const config = unwrap(argument);
  if (isReference(config)) return schemaArgument({ file, node: config }, "config");
  const property = config.type === "ObjectExpression" ? propertyNamed(config, "inputSchema") : undefined;
  if (property?.type !== "ObjectProperty") return undefined;
  return schemaArgument({ file, node: property.value }, property.shorthand ? "shorthand" : "value");
}

/** Undefined where the call's arguments are not written out one by one. */
export function registerCallOf(registration: Registration, sdk: Sdk): RegisterCall | undefined {
  const { at, style, schemaIndex } = registration;
  const schema = schemaArgumentOf(registration);
  return schema && { at, sdk, style, schemaIndex, schema };
}
