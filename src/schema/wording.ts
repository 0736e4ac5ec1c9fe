/** "1 tool" or "2 tools". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** "a, b and 3 more". */
export function someOf(names: readonly string[], limit: number, show = (name: string): string => name): string {
  const shown = names.slice(0, limit).map((name) => show(name));
  return shown.join(", ") + (names.length > limit ? ` and ${names.length - limit} more` : "");
}

/** The first rows, and then one that says how many are left. */
export function firstRows(rows: readonly string[], limit: number): string[] {
  return rows.length > limit ? [...rows.slice(0, limit), `… and ${rows.length - limit} more`] : [...rows];
}

/** `stem`, or else the first of `stem2`, `stem3` and so on that is free. */
export function freeName(stem: string, isTaken: (name: string) => boolean): string {
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}${number}`;
  return name;
}

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
