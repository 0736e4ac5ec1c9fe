import fc from "fast-check";

// Small pools, so that a schema and a value that are drawn apart often concern each other.
const key = fc.constantFrom("a", "b", "ab", "isPrototypeOf");
const keys = fc.uniqueArray(key, { maxLength: 2 });
const count = fc.nat(3);
const number = fc.constantFrom(-1, 0, 1, 1.5, 2, 3, 6, 2 ** 53);
const string = fc.constantFrom("", "a", "b", "ab", "abc", "12", "é", "😀", "😀😀");
const pattern = fc.constantFrom("^a", "b$", "^.$", "^\\d+$", "^\\p{L}+$");
const typeName = fc.constantFrom("string", "number", "integer", "boolean", "null", "array", "object");
const mapOf = (item) => fc.dictionary(key, item, { maxKeys: 3, noNullPrototype: true });
const listOf = (item) => fc.array(item, { minLength: 1, maxLength: 3 });

const scalar = fc.oneof(number, string, fc.constantFrom(null, true, false));
const nest = (inner) => fc.oneof(scalar, fc.array(inner, { maxLength: 3 }), mapOf(inner));
export const jsonValue = fc.oneof(nest(scalar), nest(nest(scalar)), mapOf(nest(scalar)));

/** A node with a few of these keywords. */
function someOf(keywords, maxLength = 3) {
  const entries = Object.entries(keywords).map(([name, value]) => fc.tuple(fc.constant(name), value));
  return fc.array(fc.oneof(...entries), { maxLength }).map(Object.fromEntries);
}

const combine = (...parts) => fc.tuple(...parts).map((nodes) => Object.assign({}, ...nodes));

function nodeOver(inner, inPlace, draft) {
  const tuple =
    draft === "draft7"
      ? { items: fc.oneof(inner, listOf(inner)), additionalItems: inner }
      : { items: inner, prefixItems: listOf(inner) };
  const dependent =
    draft === "draft7"
      ? { dependencies: mapOf(fc.oneof(keys, inPlace)) }
      : { dependentRequired: mapOf(keys), dependentSchemas: mapOf(inPlace) };
  const byType = {
    string: { minLength: count, maxLength: count, pattern },
    number: {
      minimum: number,
      maximum: number,
      exclusiveMinimum: number,
      exclusiveMaximum: number,
      multipleOf: fc.constantFrom(0.5, 2),
    },
    array: { ...tuple, minItems: count, maxItems: count, uniqueItems: fc.boolean() },
    object: {
      ...dependent,
      required: keys,
      additionalProperties: inner,
      patternProperties: fc.dictionary(pattern, inner, { maxKeys: 2, noNullPrototype: true }),
      propertyNames: inner,
      minProperties: count,
      maxProperties: count,
    },
  };
  const general = {
    type: fc.oneof(typeName, fc.uniqueArray(typeName, { minLength: 1, maxLength: 3 })),
    const: nest(scalar),
    enum: fc.uniqueArray(fc.oneof(scalar, scalar, nest(scalar)), {
      minLength: 1,
      maxLength: 4,
      selector: JSON.stringify,
    }),
    default: scalar,
    allOf: listOf(inPlace),
    anyOf: listOf(inPlace),
    oneOf: listOf(inPlace),
    not: inPlace,
  };
  const conditional = combine(fc.record({ if: inPlace }), someOf({ then: inPlace, else: inPlace })); // oxlint-disable-line unicorn/no-thenable
  const shape = fc.record({ properties: mapOf(inner) });
  const plainObject = combine(
    shape,
    someOf({ type: fc.constant("object"), required: keys, additionalProperties: fc.boolean() }),
  );
  const typed = Object.entries(byType).map(([type, keywords]) =>
    combine(someOf({ type: fc.constant(type) }, 4), someOf(keywords), someOf(keywords), someOf(general, 1)),
  );
  return fc.oneof(
    ...typed,
    someOf(general, 2),
    conditional,
    plainObject,
    combine(plainObject, someOf(byType.object, 2), someOf(general, 1)),
    combine(
      plainObject,
      someOf({ allOf: listOf(plainObject), anyOf: listOf(plainObject), oneOf: listOf(plainObject) }, 2),
    ),
    combine(
      fc.record({ type: fc.constant("array"), contains: inner }),
      draft === "draft7" ? fc.constant({}) : someOf({ minContains: count, maxContains: count }),
    ),
  );
}

/** Documents three levels deep. A reference to the root stands only where it moves on to a part of the value. */
export function jsonSchema(draft) {
  const leaf = fc.oneof(
    fc.boolean(),
    fc.record({ type: typeName }),
    fc.record({ const: scalar }),
    fc.record({ required: keys }),
  );
  const plain = (schema) => JSON.parse(JSON.stringify(schema));
  const shared = fc.constant({ $ref: "#/definitions/shared" });
  const recursive = fc.constantFrom({ $ref: "#" }, { $ref: "#/definitions/shared" });
  const low = nodeOver(fc.oneof(leaf, leaf, leaf, recursive), leaf, draft);
  const middle = fc.oneof(leaf, low, low, shared);
  return combine(nodeOver(middle, middle, draft), fc.record({ definitions: fc.record({ shared: low }) })).map(plain);
}
