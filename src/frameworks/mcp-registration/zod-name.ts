import { nameOf } from "../../facts/steps.js";
import { stepOf } from "../../facts/zod/calls.js";
import { valueOfBinding, variablesInSight } from "../../interpret/in-sight.js";
import { bindingOf, scopeOf } from "../../syntax/scope.js";
import type { StrictForm } from "../../model/register-call.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { isCall, isMember, lastName, parentOf, unwrap } from "../../syntax/ast.js";
import type { Scope } from "../../interpret/scope.js";
import { textOf, type At } from "../../syntax/parse.js";
import { moduleOf } from "../../interpret/provenance.js";
import { is, optionsOf, type Value } from "../../interpret/values.js";
import { vendorOf } from "../../syntax/vendored.js";
import { walk } from "../../syntax/walk.js";
import type { Package } from "../../workspace/types.js";
import { isReference } from "./register-call.js";
import type { Registration } from "./registration.js";

const CLASSIC_ZOD = /^zod(?:\/v[34])?$/;
const REGISTERS = /\.(?:tool|registerTool\w*)\b|\bregisterAppTool\(/;
const BUILDERS = new Set(["string", "number", "boolean", "enum", "array", "object", "record", "literal", "union"]);

/** How the shape itself spells Zod, which also finds a copy inside a bundle. */
function spelledIn({ file, node: shape }: At): string | undefined {
  const names = new Set<string>();
  walk(shape, (node) => {
    const callee = isCall(node) ? unwrap(node.callee) : undefined;
    if (!callee || !isMember(callee) || !BUILDERS.has(lastName(callee) ?? "") || !isReference(callee.object)) return;
    const isMethod = lastName(callee) === "array" && isCall(node) && node.arguments.length === 0;
    if (!isMethod && lastName(callee.object) !== "coerce") names.add(textOf({ file, node: callee.object }));
  });
  return names.size === 1 ? [...names][0] : undefined;
}

function importedIn(scope: Scope, isWanted: (module: string) => boolean): string | undefined {
  for (const { name, binding } of variablesInSight(scope)) {
    const module = nameOf(valueOfBinding(binding)).replace(/\.z$/, "");
    if (module && isWanted(module)) return name;
  }
  return undefined;
}

/** The `import type { z }` or the `type z` that a name comes from. */
function typeImportOf({ file, node }: At, name: string): At | undefined {
  const specifier = bindingOf({ file, node }, name)?.declarations[0];
  const places = specifier ? [{ file, node: specifier }, parentOf({ file, node: specifier })] : [];
  return places.find((one) => "importKind" in one.node && one.node.importKind === "type");
}

/** How a field that a helper of the same file makes spells Zod, where that name means the same at `user`. */
function namespaceOf(field: Value, user: At): string | undefined {
  const step = stepOf(field);
  if (step?.receiver) return namespaceOf(step.receiver.value, user);
  const at = step?.namespaces.some((name) => /^(?:coerce|iso)/.test(name)) ? undefined : step?.value.at;
  const callee = at?.file === user.file && isCall(at.node) ? unwrap(at.node.callee) : undefined;
  if (!at || !callee || !isMember(callee) || !isReference(callee.object)) return undefined;
  const z = textOf({ file: at.file, node: callee.object });
  const [variable = "this"] = z.split(".");
  return variable !== "this" && scopeOf(at, variable) === scopeOf(user, variable) ? z : undefined;
}

const fieldsOf = (shape: Value): Value[] =>
  optionsOf(shape).flatMap((one) => (is(one, "object") ? [...one.props.values()].flatMap(optionsOf) : [one]));

/** The name of the very Zod that the shapes are made with, as the SDK refuses a mix of versions. */
export function zodOfShapes(
  registrations: [Registration, ...Registration[]],
  shape: At,
  pkg: Package,
): StrictForm["zod"] | undefined {
  const [{ at, capture }] = registrations;
  const fields = registrations.flatMap(({ schema }) => fieldsOf(schema));
  const modules = new Set(fields.flatMap((field) => moduleOf(field)?.match(/^zod(?:\/.*)?$/)?.[0] ?? []));
  const [module] = modules;
  if (modules.size > 1 || (module && !CLASSIC_ZOD.test(module))) return undefined;
  if (!module && fields.length > 0) {
    const z = spelledIn(shape);
    return z === undefined ? undefined : { name: z };
  }
  const imported = importedIn(capture.scope, (one) => (module ? one === module : CLASSIC_ZOD.test(one)));
  const typeImport = imported && typeImportOf(at, imported);
  // An import of several types cannot simply lose its `type`.
  if (typeImport && typeImport.node.type === "ImportDeclaration" && typeImport.node.specifiers.length > 1)
    return undefined;
  if (typeImport) return { name: imported, typeImport };
  // Compiled code reaches `z` through the module.
  if (imported) return { name: at.file.text.includes(`${imported}.z.`) ? `${imported}.z` : imported };
  const spelled = fields.map((field) => namespaceOf(field, at)).find(Boolean);
  if (spelled) return { name: spelled };
  // A bundle has a Zod of its own, and an installed one would be another.
  const { body } = at.file.ast.program;
  if (body.some((node) => vendorOf(at.file, node) === "zod")) return undefined;
  if (!module && !pkg.dependency("zod")?.declared) return undefined;
  // Every call of the file must ask for the very same edit, or the import would be added once for each.
  const first = body.find((node) => !vendorOf(at.file, node) && REGISTERS.test(textOf({ file: at.file, node })));
  const before = first ? { file: at.file, node: first } : at;
  return { name: claimName(namesIn(at.file.ast.program), "z", "zod"), import: { from: module ?? "zod", before } };
}
