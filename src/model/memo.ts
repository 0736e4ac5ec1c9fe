/** Remembers up to `size` results by their key, and forgets the oldest first. */
export class Memo<T> {
  readonly #results = new Map<string, T>();

  constructor(private readonly size: number) {}

  get(key: string): T | undefined {
    return this.#results.get(key);
  }

  set(key: string, result: T): T {
    if (this.#results.size >= this.size) this.#results.delete(this.#results.keys().next().value as string);
    this.#results.set(key, result);
    return result;
  }
}
