// The helpers that generated and tightened Zod calls on. A project gets those that it uses, in this order.
export * from "./ids.js";
export * from "./servers.js";
export * from "./calls.js";
export * from "./unions.js";
export * from "./conversions.js";
export * from "./prototype-keys.js";
export * from "./scalars.js";
export * from "./arrays.js";
export * from "./objects.js";
export * from "./composition.js";
export * from "./formats.js";
export * from "./advertising.js";
export * from "./issues.js";
