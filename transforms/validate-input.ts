import transformWith from "#transform";

/** Has each tool's arguments parsed with strict Zod before its handler uses them. */
export default transformWith(["unvalidated-input", "ignored-schema", "unchecked-discriminant", "schema-drift"]);
