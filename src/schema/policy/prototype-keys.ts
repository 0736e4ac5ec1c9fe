// A merge that meets `__proto__`, or `prototype` inside `constructor`, can write to Object.prototype.
export const PROTO_KEY = "__proto__";
export const CONSTRUCTOR_KEY = "constructor";
export const PROTOTYPE_KEY = "prototype";
