type Replacement = (args: unknown[], original: (...args: unknown[]) => unknown, self: unknown) => unknown;

/** Replaces a method, where this version of Node has it. Its properties, such as `realpath.native`, stay. */
function intercept(owner: object, name: string, replacement: Replacement): void {
  const method: unknown = Reflect.get(owner, name);
  if (typeof method !== "function") return;
  const apply = (_: unknown, self: unknown, args: unknown[]): unknown =>
    replacement(args, (...given) => Reflect.apply(method, self, given), self);
  Reflect.set(owner, name, new Proxy(method, { apply }));
}

export = intercept;
