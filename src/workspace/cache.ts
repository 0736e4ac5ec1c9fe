const caches: Map<string, unknown>[] = [];

/** Remembers what `compute` learnt from the disk about a path, until the next run begins. */
export function perRun<T>(compute: (path: string) => T): (path: string) => T {
  const cache = new Map<string, T>();
  caches.push(cache);
  return (path) => cached(cache, path, () => compute(path));
}

export function beginRun(): void {
  for (const cache of caches) cache.clear();
}

export function once<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => (result ??= { value: compute() }).value;
}

export function cached<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as Value;
}

/**
 * Works something out once for each file, project or other object, from the arguments of the first call.
 * The result is kept on the object. In a WeakMap, the collector of young objects would treat it as live, and one that
 * leads to a syntax tree would have each package's whole analysis copied to the old heap. That costs `check` a fifth more.
 */
export function perObject<Key extends object, T, Rest extends unknown[]>(
  compute: (key: Key, ...rest: Rest) => T,
): (key: Key, ...rest: Rest) => T {
  const slot = Symbol();
  return (key, ...rest) => {
    // Not enumerable, so that a copy of the key starts afresh.
    if (!Object.hasOwn(key, slot))
      Object.defineProperty(key, slot, { value: compute(key, ...rest), configurable: true });
    return (key as Record<symbol, T>)[slot] as T;
  };
}
