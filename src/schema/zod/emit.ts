import type { Declaration, EmitOptions, Schema } from "../types.js";
import { convertAdvertisedRoot } from "./advertised-root.js";
import { annotate } from "./annotations.js";
import type { Context } from "./context.js";
import { convertNode, convertUse } from "./convert.js";
import { Module, type Piece } from "./module.js";

type RootFacts = Pick<Declaration, "hasShape" | "hasRootChecks">;

/**
 * The statements that declare each normalised root under its name, in an order that runs. A root's declaration says
 * whether it is a ZodObject (`hasShape`).
 */
export function emitZod(roots: { name: string; schema: Schema }[], options: EmitOptions): Declaration[] {
  const module = new Module(options);
  const facts = new Map<string, RootFacts>();
  const pieces = roots.map(({ name, schema }) => {
    const piece = module.add("root", name);
    facts.set(name, convertRoot(piece, createContext(schema, module, options)));
    return piece;
  });
  return module.declare(pieces).map((declaration) => ({ ...declaration, ...facts.get(declaration.name) }));
}

function convertRoot(piece: Piece, context: Context): RootFacts {
  const { root, options } = context;
  const name = `${piece.name.replace(/Schema$/, "")} part`;
  // An advertised root takes objects only, so it can stand for `#` only if the schema says so too.
  if (!options.advertised || (typeof root === "object" && root.type === "object")) context.open.set(root, piece);
  let advertised = options.advertised ? convertAdvertisedRoot(root, name, context) : undefined;
  // On Zod 3, a root makes its checks across keys only when it is called, and not where it is nested in itself.
  if (
    options.zod === 3 &&
    advertised &&
    context.module.leadsTo(advertised.code, piece) &&
    !advertised.code.startsWith(`${context.z}.`)
  )
    advertised = convertAdvertisedRoot(root, name, createContext(root, context.module, options));
  const expression = advertised ?? convertNode(root, { name }, context);
  piece.code = annotate(expression, root, context, false).code;
  return { hasShape: expression.hasShape === true, hasRootChecks: advertised?.hasRootChecks === true };
}

function createContext(root: Schema, module: Module, options: EmitOptions): Context {
  const context: Context = {
    root,
    module,
    options,
    z: options.z ?? "z",
    convert: (schema, use, isOptional) => convertUse(schema, use, context, isOptional),
    converted: new Map(),
    open: new Map(),
    merging: new Set(),
    typeAliases: new Map(),
    knownTypes: new Map(),
    steps: 0,
    depth: 0,
  };
  return context;
}
