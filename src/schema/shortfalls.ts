import { allowsType, getOwn, sortedJson, typeOfValue } from "./json.js";
import { literalsOf } from "./policy/nodes.js";
import { refToPointer, resolveRef } from "./refs.js";
import { itemsOf } from "./subschemas.js";
import {
  ANY,
  type ArgumentPath,
  type Json,
  type Pointer,
  type Schema,
  type SchemaObject,
  type TypeName,
} from "./types.js";
import { isCheckedFormat } from "./zod/formats.js";

/** Something that one schema promises and another does not check. */
export interface Shortfall {
  path: ArgumentPath;
  /** The node that promises it. */
  pointer: Pointer;
  /** The promise, such as "as an integer" or "with `maximum: 10`". */
  promise: string;
  /** Unset where the other schema may check it in a way that cannot be compared. */
  isSure: boolean;
  /** The other type that is taken and not converted, where it may spell the advertised one as 12 does "12". */
  spelling?: TypeName;
}

interface Comparison {
  advertised: Schema;
  enforced: Schema;
  /** What the arguments are checked with, where that is not the root of `enforced`. */
  start?: Schema;
  /** Whether an object that takes any key on purpose falls short of a closed one. */
  comparesOpenness?: boolean;
  /** Whether a string is only known to go through code, which need not be about how a number is spelt. */
  isOfAnyForm?(node: SchemaObject): boolean;
  /** Whether what an enforced node takes goes through code that may turn it into another type. */
  converts(node: SchemaObject): boolean;
  /** Whether an enforced node was not read, or runs code that may check more than its keywords say, of it or of one field. */
  mayCheckMore(node: SchemaObject, key?: string): boolean;
  /** Whether two nodes were read from one and the same validator. */
  isShared(advertised: SchemaObject, enforced: SchemaObject): boolean;
}

export const AS_REQUIRED = "as required";

type Place = Omit<Shortfall, "promise"> & {
  isOptional?: boolean;
  isConverted?: boolean;
  isSureOf?(key: string): boolean;
};

const LOWER_BOUNDS = { minLength: "string", minItems: "array", minProperties: "object" } as const;
const UPPER_BOUNDS = { maxLength: "string", maxItems: "array", maxProperties: "object" } as const;
/** Keywords that are only known to be checked where both schemas have the same. */
const COMPARED_WHOLE = [
  "uniqueItems",
  "contains",
  "patternProperties",
  "propertyNames",
  "dependencies",
  "dependentRequired",
  "dependentSchemas",
  "not",
  "then",
  "else",
] as const;

const typesIn = ({ type }: SchemaObject): TypeName[] | undefined => (type === undefined ? undefined : [type].flat());
const isNumeric = (type: TypeName): boolean => type === "number" || type === "integer";
const keyword = (name: string, value: unknown): string =>
  typeof value === "object" ? `with \`${name}\`` : `with \`${name}: ${JSON.stringify(value)}\``;
const plainPattern = (source: string): string => source.replaceAll("\\/", "/").replaceAll("[0-9]", "\\d");

/** The tightest bound on one side. An upper one is negated, so that more is always tighter. */
function boundOf(node: SchemaObject, sign: 1 | -1, isWhole: boolean): [value: number, isExclusive: boolean] {
  const [inclusive, exclusive] =
    sign > 0 ? [node.minimum, node.exclusiveMinimum] : [node.maximum, node.exclusiveMaximum];
  const [closed, open] = [inclusive, exclusive].map((bound) => (bound === undefined ? -Infinity : sign * bound)) as [
    number,
    number,
  ];
  if (isWhole) return [Math.max(Math.ceil(closed), Math.floor(open) + 1), false];
  return open >= closed ? [open, open > -Infinity] : [closed, false];
}

function numberPromises(shown: SchemaObject, held: SchemaObject): string[] {
  const promises: string[] = [];
  const isWhole = typesIn(held)?.filter(isNumeric).join() === "integer";
  for (const [sign, names] of [
    [1, ["minimum", "exclusiveMinimum"]],
    [-1, ["maximum", "exclusiveMaximum"]],
  ] as const) {
    const [[wanted, isOpen], [given, isGivenOpen]] = [boundOf(shown, sign, isWhole), boundOf(held, sign, isWhole)];
    const name = names.find((one) => shown[one] !== undefined);
    // Zod advertises the limits of a safe integer, which no number that JSON keeps exact can break.
    const isLooser =
      wanted > -Number.MAX_SAFE_INTEGER && (given < wanted || (given === wanted && isOpen && !isGivenOpen));
    if (name && isLooser) promises.push(keyword(name, shown[name]));
  }
  const step = held.multipleOf ?? (isWhole ? 1 : NaN);
  if (shown.multipleOf && !Number.isInteger(step / shown.multipleOf))
    promises.push(keyword("multipleOf", shown.multipleOf));
  return promises;
}

function sizePromises(shown: SchemaObject, held: SchemaObject, mayBe: (type: TypeName) => boolean): string[] {
  const names = <T extends Record<string, TypeName>>(bounds: T): (keyof T)[] =>
    Object.keys(bounds).filter((name) => mayBe(bounds[name] as TypeName));
  // A string with a pattern or a format is seldom allowed to be empty.
  const least = held.pattern || held.format ? 1 : 0;
  return [
    ...names(LOWER_BOUNDS).filter((name) => (held[name] ?? least) < (shown[name] ?? 0)),
    ...names(UPPER_BOUNDS).filter((name) => (held[name] ?? Infinity) > (shown[name] ?? Infinity)),
  ].map((name) => keyword(name, shown[name]));
}

/** Whether a value of another type is the advertised one in another spelling, as 12 is "12". */
function isSpelling(type: TypeName, shown: TypeName[], held: SchemaObject): boolean {
  if (type !== "string") return (isNumeric(type) || type === "boolean") && shown.includes("string");
  return held.pattern !== undefined || held.format !== undefined || literalsOf(held) !== undefined;
}

/** What `advertised` promises and `enforced` does not check, at any depth. An object that is just not closed is left to other rules. */
export function shortfallsOf({
  advertised,
  enforced,
  start = enforced,
  comparesOpenness,
  isOfAnyForm,
  converts,
  mayCheckMore,
  isShared,
}: Comparison): Shortfall[] {
  const open = new Map<Schema, Set<Schema>>();
  const fewest = (lists: Shortfall[][]): Shortfall[] => lists.toSorted((a, b) => a.length - b.length)[0] ?? [];
  const promised = ({ path, pointer, isSure }: Place, promise: string): Shortfall => ({
    path,
    pointer,
    promise,
    isSure,
  });

  function compare(shown: Schema | undefined, given: Schema | undefined, outer: Place): Shortfall[] {
    const held = given === undefined || given === true ? {} : given;
    if (typeof shown !== "object" || held === false || sortedJson(held.not) === "{}" || isShared(shown, held))
      return [];
    const compared = open.get(shown) ?? new Set();
    // A schema that holds itself is as strict further in as it is here.
    if (compared.has(given ?? true)) return [];
    open.set(shown, compared.add(given ?? true));
    const isSureOf = (key?: string): boolean => outer.isSure && !mayCheckMore(held, key);
    const isConverted = outer.isConverted || converts(held);
    const found = compareBranches(shown, held, { ...outer, isSure: isSureOf(), isSureOf, isConverted });
    compared.delete(given ?? true);
    return found;
  }

  function compareBranches(shown: SchemaObject, held: SchemaObject, place: Place): Shortfall[] {
    const { $ref, allOf = [], anyOf, oneOf, ...own } = held;
    const branches = anyOf ?? oneOf;
    if (!$ref && allOf.length === 0 && !branches) return compareParts(shown, held, place);
    const parts = [...($ref ? [resolveRef(enforced, $ref)] : []), ...allOf];
    const lists = [
      ...parts.map((part) => compare(shown, part, place)),
      ...(branches ? [branches.flatMap((branch) => compare(shown, branch, place))] : []),
      ...(own.type || own.properties ? [compareParts(shown, { ...own, anyOf, oneOf }, place)] : []),
    ];
    // Each part of an intersection checks some of it.
    const keyOf = ({ path, promise }: Shortfall): string => `${path.join()} ${promise}`;
    return fewest(lists).filter((one) => lists.every((list) => list.some((other) => keyOf(other) === keyOf(one))));
  }

  function compareParts(shown: SchemaObject, held: SchemaObject, place: Place): Shortfall[] {
    const inner = (part: Schema | undefined, keys: string[], node = held): Shortfall[] =>
      compare(part, node, { ...place, pointer: [...place.pointer, ...keys] });
    // A branch of the same type is nearer than one of another, however many of its limits go unchecked.
    const nearest = (lists: Shortfall[][]): Shortfall[] => {
      const isOfType = ({ path, promise }: Shortfall): boolean =>
        path.length === place.path.length && promise.startsWith("as ");
      const alike = lists.filter((list) => !list.some(isOfType));
      return fewest(alike.length > 0 ? alike : lists);
    };
    // Each listed value and each type may fit another branch.
    const cases = held.enum?.map((value) => ({ enum: [value] })) ??
      typesIn(held)?.map((type) => ({ ...held, type })) ?? [held];
    const alternatives = (["anyOf", "oneOf"] as const)
      .filter((name) => shown[name] && sortedJson(shown[name]) !== sortedJson(held[name]))
      .flatMap((name) =>
        (cases.length > 1 ? cases : [held]).flatMap((one) =>
          nearest((shown[name] ?? []).map((branch, index) => inner(branch, [name, `${index}`], one))),
        ),
      );
    const referred = shown.$ref ? resolveRef(advertised, shown.$ref) : undefined;
    return [
      ...compareNodes(shown, held, place),
      ...compare(referred, held, { ...place, pointer: refToPointer(shown.$ref ?? "") ?? [] }),
      ...(shown.allOf ?? []).flatMap((part, index) => inner(part, ["allOf", `${index}`])),
      ...alternatives,
    ];
  }

  function compareNodes(shown: SchemaObject, held: SchemaObject, place: Place): Shortfall[] {
    const [shownTypes, shownValues, heldValues] = [typesIn(shown), literalsOf(shown), literalsOf(held)];
    // Clients send null for what is left out.
    const takesNull = place.isOptional || shown["x-nullable"];
    const listed = heldValues?.map(typeOfValue) ?? typesIn(held);
    const heldTypes =
      listed &&
      [...listed, ...(held["x-nullable"] ? ["null" as const] : [])].filter((type) => type !== "null" || !takesNull);
    const spells = (type: TypeName): boolean => isSpelling(type, shownTypes ?? [], held) && !isOfAnyForm?.(held);
    const isAllowed = (type: TypeName): boolean =>
      !shownTypes || allowsType(shownTypes, type) || (!!place.isConverted && spells(type));
    const isArguments = place.path.length === 0;
    const found: Shortfall[] = [];
    if (shownTypes && !isArguments && !heldTypes?.every(isAllowed)) {
      // No refinement turns one type into another.
      const overlaps = (type: TypeName): boolean => isAllowed(type) || (isNumeric(type) && shownTypes.some(isNumeric));
      const isSure = place.isSure || heldTypes?.some(overlaps) === false;
      const others = heldTypes?.filter((type) => !isAllowed(type));
      const spelling = others?.every(spells) ? others[0] : undefined;
      found.push({ ...promised({ ...place, isSure }, `as ${shownTypes.join(" or ")}`), spelling });
      if (!heldTypes) return found;
    }
    const mayBe = (type: TypeName): boolean =>
      [shownTypes, heldTypes].every(
        (types) => !types || types.some((one) => one === type || (isNumeric(one) && isNumeric(type))),
      );

    const isListed = (value: Json): boolean =>
      value === null ||
      (shownValues ?? []).some((one) => sortedJson(one) === sortedJson(value) || `${one}` === `${value}`);
    const taken = heldValues ?? (heldTypes?.join() === "boolean" ? [true, false] : undefined);
    if (shownValues && heldTypes?.length !== 0 && !taken?.every(isListed))
      // A list that is made at run time is read as a format.
      found.push({
        ...promised(place, "with a list of values"),
        isSure: place.isSure && !held.pattern && held.format !== "custom",
      });
    if (heldValues || shownValues) return found;

    const promises = [...(mayBe("number") ? numberPromises(shown, held) : []), ...sizePromises(shown, held, mayBe)];
    found.push(...promises.map((promise) => promised(place, promise)));
    const uncertain = { ...place, isSure: place.isSure && !held.pattern && !held.format };
    const patterns = [held.pattern ?? [], (held["x-patterns"] ?? []).map(({ source }) => source)]
      .flat()
      .map(plainPattern);
    if (mayBe("string") && shown.pattern && !patterns.includes(plainPattern(shown.pattern)))
      found.push(promised(uncertain, "with a `pattern`"));
    if (
      mayBe("string") &&
      shown.format &&
      isCheckedFormat(shown.format) &&
      shown.format.replace("url", "uri") !== held.format?.replace("url", "uri")
    )
      found.push(promised(uncertain, keyword("format", shown.format)));
    for (const name of COMPARED_WHOLE) {
      if (shown[name] && sortedJson(shown[name]) !== sortedJson(held[name]))
        found.push({ ...promised(place, `with \`${name}\``), isSure: place.isSure && name === "uniqueItems" });
    }
    return [
      ...found,
      ...(mayBe("array") ? compareItems(shown, held, place) : []),
      ...(mayBe("object") ? compareKeys(shown, held, place) : []),
    ];
  }

  function compareItems(shown: SchemaObject, held: SchemaObject, { path, pointer, isSure }: Place): Shortfall[] {
    const [wanted, checked] = [itemsOf(shown), itemsOf(held)];
    const at = (...keys: string[]): Place => ({ path: [...path, ANY], pointer: [...pointer, ...keys], isSure });
    const tuple = shown.prefixItems ? "prefixItems" : "items";
    const others = checked.first.slice(wanted.first.length);
    return [
      ...wanted.first.flatMap((item, index) =>
        compare(item, checked.first[index] ?? checked.rest, at(tuple, `${index}`)),
      ),
      ...(others.length > 0 ? others : [checked.rest]).flatMap((item) => compare(wanted.rest, item, at("items"))),
    ];
  }

  function compareKeys(
    shown: SchemaObject,
    held: SchemaObject,
    { path, pointer, isSure, isSureOf }: Place,
  ): Shortfall[] {
    const { properties = {}, required = [] } = shown;
    const rest = { path: [...path, ANY], pointer: [...pointer, "additionalProperties"], isSure };
    // An object with fields of its own drops or refuses other keys, unless it says what they hold.
    const isOfFields = held.properties !== undefined && held.additionalProperties === undefined;
    const isOpened = comparesOpenness && shown.additionalProperties === false && held.additionalProperties === true;
    return [
      ...(isOpened ? [promised({ path, pointer, isSure }, keyword("additionalProperties", false))] : []),
      ...[...new Set([...Object.keys(properties), ...required])].flatMap((key) => {
        const isOptional = !required.includes(key);
        const place = {
          path: [...path, key],
          pointer: [...pointer, "properties", key],
          isSure: isSureOf?.(key) ?? isSure,
          isOptional,
        };
        const field = getOwn(held.properties, key) ?? held.additionalProperties;
        const found = compare(getOwn(properties, key), field, place);
        if (isOptional || held.required?.includes(key)) return found;
        const isUnsure = typeof field === "object" && mayCheckMore(field);
        return [...found, promised({ ...place, isSure: place.isSure && !isUnsure }, AS_REQUIRED)];
      }),
      ...(isOfFields ? [] : compare(shown.additionalProperties, held.additionalProperties, rest)),
    ];
  }

  return compare(advertised, start, { path: [], pointer: [], isSure: true });
}
