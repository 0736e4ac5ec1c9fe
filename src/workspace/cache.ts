const caches: Map<string, unknown>[] = [];

/** Remembers what `compute` learnt from the disk about a path, until the next run begins. */
export function perRun<T>(compute: (path: string) => T): (path: string) => T {
  const cache = new Map<string, T>();
  caches.push(cache);
  return (path) => {
    if (!cache.has(path)) cache.set(path, compute(path));
    return cache.get(path) as T;
  };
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

/** Works something out once for each file, project or other object, and forgets it with that object. */
export function perObject<Key extends object, T>(compute: (key: Key) => T): (key: Key) => T {
  const cache = new WeakMap<Key, T>();
  return (key) => {
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key) as T;
  };
}
