import transformWith from "#transform";

/** Keeps prototype keys in the arguments out of merges. */
export default transformWith(["unsafe-merge"]);
