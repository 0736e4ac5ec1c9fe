/**
 * A WeakMap that keeps each value on its key. The collector of young objects treats a WeakMap's values as live, so
 * one that leads to a syntax tree has each package's whole analysis copied to the old heap.
 */
export class Attached<Key extends object, Value> {
  readonly #slot = Symbol();

  has(key: Key): boolean {
    return Object.hasOwn(key, this.#slot);
  }

  get(key: Key): Value | undefined {
    return (key as Record<symbol, Value>)[this.#slot];
  }

  set(key: Key, value: Value): void {
    // Not enumerable, so that a copy of the key starts afresh.
    Object.defineProperty(key, this.#slot, { value, writable: true });
  }
}
