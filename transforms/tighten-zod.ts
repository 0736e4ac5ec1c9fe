import transformWith from "#transform";

/** Makes the schemas that a library already enforces strict, and gives their IDs a pattern. */
export default transformWith(["open-object", "loose-id"]);
