import { getOwn } from "../json.js";
import { pathKey } from "../paths.js";
import type { Hardened, HardeningPolicy, Pointer, Schema, SchemaObject, TypeName } from "../types.js";
import { hasForm, literalsOf } from "../policy/nodes.js";
import { Composition, isLeaf } from "./composition.js";
import { Definitions } from "./definitions.js";
import { childPointer, createResolver, mapSubschemas } from "./document.js";
import { admitKeys, alsoAnyOf, close, planClosing, type Closing } from "./objects.js";
import { FILE_PATH_RULE } from "../policy/id-forms.js";
import { ROOT, placeOfChild, withAnnotations, type Place } from "./place.js";
import { extraTypesAt, isFilePathAt, policyAt, policyReaches } from "../policy/allowances.js";
import { itemsOf } from "../subschemas.js";
import { constrain, idRuleAt } from "./strings.js";

/** Subschemas that test a value rather than describe it: a stricter test could let more through. */
const TESTS = new Set(["not", "if", "contains", "propertyNames"]);
const FORWARDING = ["$ref", "allOf", "anyOf", "oneOf"] as const;
const NEUTRAL = new Set([
  "type",
  "title",
  "description",
  "default",
  "examples",
  "x-annotations",
  "x-forms",
  "x-nullable",
  "x-unenforced",
]);

/** Adds strictness, ID patterns and the refusal of prototype keys to a normalised schema. */
export function harden(schema: Schema, policy: HardeningPolicy): Hardened {
  return new Hardener(schema, policy).run();
}

class Hardener {
  private readonly composition: Composition;
  private readonly definitions = new Definitions();
  private readonly found: Omit<Hardened, "schema"> = { advertise: [], closed: [], leftOpen: [], ids: [] };
  /** Nodes with a use for which `additionalProperties: false` would be wrong. */
  private readonly unadvertisable = new Set<string>();
  private readonly numbers = new Map<Schema, number>();

  constructor(
    private readonly root: Schema,
    private readonly policy: HardeningPolicy,
  ) {
    this.composition = new Composition(createResolver(root));
  }

  run(): Hardened {
    const schema = this.visit(this.root, ROOT);
    const { schemas } = this.definitions;
    const { advertise, closed, leftOpen, ids } = this.found;
    return {
      schema:
        typeof schema === "object" && schemas.size > 0 ? { ...schema, $defs: Object.fromEntries(schemas) } : schema,
      advertise: distinct(advertise, pathKey).filter((pointer) => !this.unadvertisable.has(pathKey(pointer))),
      closed: distinct(closed, (entry) => pathKey(entry.pointer)),
      leftOpen: distinct(leftOpen, (entry) => pathKey(entry.pointer)),
      ids: distinct(ids, (entry) => pathKey(entry.pointer)),
    };
  }

  private visit(schema: Schema, place: Place): Schema {
    const hardened = this.tighten(schema, place);
    if (place.isPart) return hardened;
    const extraTypes = extraTypesAt(this.policy, place.path);
    if (extraTypes.length === 0) return hardened;
    const accepted = this.composition.typesOf(schema);
    // A number beside a declared integer does add something.
    const isNew = (type: TypeName): boolean =>
      !accepted.includes(type === "integer" ? "number" : type) ||
      (type === "number" && typeof schema === "object" && [schema.type].flat().includes("integer"));
    const extra = [...new Set(extraTypes)].filter(isNew);
    if (extra.length === 0) return hardened;
    const isContainer = (type: TypeName): boolean => type === "object" || type === "array";
    const others = extra.map((type) => (isContainer(type) && !place.isGuarded ? guard({ type }) : { type }));
    if (typeof hardened === "boolean" || hardened.description === undefined) return { anyOf: [hardened, ...others] };
    const { description, ...declared } = hardened;
    return { description, anyOf: [declared, ...others] };
  }

  private tighten(node: Schema, outer: Place): Schema {
    if (node === false || (node === true && (outer.isPart || outer.isGuarded))) return node;
    if (node === true) return this.tighten({}, outer);
    const place = withAnnotations(outer, node);
    if (isLeaf(node)) return this.withForm({ ...node }, node, place);
    if (!place.isPart && this.onlyForwards(node, place)) {
      this.unadvertisable.add(pathKey(place.pointer));
      return this.rebuild(node, place, (keyword, key) => ({
        ...place,
        pointer: childPointer(place.pointer, keyword, key),
        inBranch: place.inBranch || keyword !== "$ref",
      }));
    }

    const local = policyAt(this.policy, place.path);
    const group = this.composition.group([node, ...place.peers]);
    const isObject = this.composition.typesOf(node).includes("object") && !literalsOf(node);
    const plan =
      place.isPart || local.open || !isObject ? undefined : planClosing(node, place, group, this.composition, local);
    const closing = typeof plan === "object" ? plan : undefined;
    const needsGuard = !place.isPart && !place.isGuarded && this.leavesKeysUnchecked(node, place, closing);
    const isString = node.type?.includes("string") === true;
    const isList = node.type?.includes("array") === true;
    const inner = { ...place, isGuarded: place.isGuarded || needsGuard };
    if (isString && !isList) inner.property = undefined;

    let result = this.rebuild(node, place, (keyword, key) => placeOfChild(inner, node, group, keyword, key));
    if (closing) result = close(result, closing);
    const strict = result;
    const extraKeys = [...local.extraKeys, ...(closing?.implied ?? [])];
    result = admitKeys(result, { ...local, extraKeys }, group, inner.isGuarded ? true : guard({}));

    const { pointer, path } = place;
    const isExact = closing?.keys.length === 0 && closing.patterns.length === 0 && result === strict;
    if (isExact && !place.inBranch) this.found.advertise.push(pointer);
    else if (isObject) this.unadvertisable.add(pathKey(pointer));
    if (closing && !this.isClosedAlready(node)) this.found.closed.push({ pointer, path });
    if (typeof plan === "string") this.found.leftOpen.push({ pointer, path, reason: plan });

    result = this.withForm(result, node, place);
    return needsGuard ? guard(result) : result;
  }

  /** `result` with the pattern that `node` gets for being an ID or a file's path. */
  private withForm(result: SchemaObject, node: SchemaObject, place: Place): SchemaObject {
    const { pointer, path } = place;
    const isString = node.type?.includes("string") === true;
    let formed = result;
    if (isString) {
      const isLoose = !this.composition.group([node, ...place.peers]).some(hasForm);
      const rule = idRuleAt(place, isLoose, this.policy);
      if (rule) formed = constrain(formed, rule);
      if (rule && isLoose) this.found.ids.push({ pointer, path, pattern: rule.pattern });
    }
    const isFilePath = (isString || !node.type) && isFilePathAt(this.policy, path) && !literalsOf(node);
    return isFilePath ? constrain(formed, FILE_PATH_RULE) : formed;
  }

  /** Whether `node` only hands its value to one other schema, or to a union whose branches can each be strict. */
  private onlyForwards(node: SchemaObject, place: Place): boolean {
    const [keyword, ...more] = Object.keys(withoutAddresses(node)).filter((each) => !NEUTRAL.has(each));
    if (more.length > 0 || !FORWARDING.some((each) => each === keyword)) return false;
    if (node["x-forms"]) return true;
    if (node.$ref !== undefined) return !node.type && this.composition.resolve(node) !== undefined;
    if (node.allOf) return !node.type && node.allOf.length === 1;
    const branches = node.anyOf ?? node.oneOf ?? [];
    const hasOwnStrings = [node.type].flat().includes("string");
    const mustList = place.path.length === 0 || node.type !== undefined;
    if (hasOwnStrings || (mustList && !this.composition.listsKeys(node))) return false;
    return this.composition.areDisjoint(branches, ["object"]);
  }

  private isClosedAlready(node: SchemaObject): boolean {
    const isClosed = (part: SchemaObject): boolean =>
      (part.additionalProperties ?? part.unevaluatedProperties) === false;
    return this.composition.conjuncts(node).some(isClosed);
  }

  /** Whether a value of `node` can hold keys that no hardened subschema looks at. */
  private leavesKeysUnchecked(node: SchemaObject, place: Place, closing: Closing | undefined): boolean {
    const parts = this.composition.conjuncts(node);
    if (parts.some(literalsOf)) return false;
    const types = this.composition.typesOf(node);
    const coversItems = (part: SchemaObject): boolean => itemsOf(part).rest !== undefined;
    if (types.includes("array") && place.path.length > 0 && !parts.some(coversItems)) return true;
    if (!types.includes("object")) return false;

    const declares = (key: string): boolean => parts.some((part) => getOwn(part.properties, key) !== undefined);
    if (node.patternProperties || declares("constructor") || declares("__proto__")) return true;
    return closing ? closing.patterns.length > 0 || !closing.keys.every(declares) : node.additionalProperties !== false;
  }

  /** `node` with its subschemas and its reference hardened. */
  private rebuild(node: SchemaObject, place: Place, placeOf: (keyword: string, key?: string) => Place): SchemaObject {
    let result = mapSubschemas(withoutAddresses(node), (child, keyword, key) => {
      if (TESTS.has(keyword)) return this.copy(child, childPointer(place.pointer, keyword, key));
      return child === false ? child : this.visit(child, placeOf(keyword, key));
    });

    const { oneOf } = result;
    if (node.oneOf && oneOf && !this.composition.areDisjoint(node.oneOf, this.composition.typesOf(node))) {
      // A value that matched two branches must not pass because hardening took one of them away.
      const untouched = node.oneOf.map((branch, index) => this.copy(branch, [...place.pointer, "oneOf", `${index}`]));
      if (JSON.stringify(untouched) !== JSON.stringify(oneOf))
        result = alsoAnyOf({ ...result, oneOf: untouched }, oneOf);
    }

    const target = this.composition.resolve(node);
    if (!target) return withRef(result, undefined);
    const inner = { ...placeOf("$ref"), pointer: target.pointer };
    const build = (): Schema => this.tighten(target.schema, inner);
    return withRef(result, this.definitions.refer(target.pointer, this.useOf(inner, target.schema), build));
  }

  /** What hardening a reference's target depends on. It takes finitely many values, so recursion ends. */
  private useOf(place: Place, target: Schema): string {
    const { path, isPart, inBranch, isGuarded, property } = place;
    const types = this.composition.typesOf(target);
    for (const peer of place.peers) if (!this.numbers.has(peer)) this.numbers.set(peer, this.numbers.size);
    return JSON.stringify([
      [isPart, inBranch, isGuarded, path.length === 0],
      [...new Set(place.peers.map((peer) => this.numbers.get(peer)))].toSorted(),
      policyReaches(this.policy, path) && path,
      (types.includes("string") || types.includes("array")) && [property?.name, property?.optional],
    ]);
  }

  /** `schema` as it is, with its references moved to the result's own definitions. */
  private copy(schema: Schema, pointer: Pointer): Schema {
    if (typeof schema === "boolean") return schema;
    this.unadvertisable.add(pathKey(pointer));
    const target = this.composition.resolve(schema);
    return withRef(
      mapSubschemas(withoutAddresses(schema), (child, keyword, key) =>
        this.copy(child, childPointer(pointer, keyword, key)),
      ),
      target && this.definitions.refer(target.pointer, "copy", () => this.copy(target.schema, target.pointer)),
    );
  }
}

function guard(node: SchemaObject): SchemaObject {
  return { ...node, "x-safe-keys": true };
}

function withoutAddresses(node: SchemaObject): SchemaObject {
  if (!("$id" in node || "$anchor" in node || "$defs" in node || "definitions" in node)) return node;
  const { $id: _id, $anchor: _anchor, $defs: _defs, definitions: _definitions, ...rest } = node;
  return rest;
}

function withRef(node: SchemaObject, ref: string | undefined): SchemaObject {
  if (ref === undefined && !("$ref" in node)) return node;
  const { $ref: _ref, ...rest } = node;
  return ref === undefined ? rest : { ...rest, $ref: ref };
}

function distinct<T>(items: T[], key: (item: T) => string): T[] {
  if (items.length < 2) return items;
  return [...new Map(items.toReversed().map((item) => [key(item), item])).values()].toReversed();
}
