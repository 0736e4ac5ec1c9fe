import transformWith from "#transform";

/** Every safe fix. */
export default transformWith("all");
