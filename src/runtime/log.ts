import type { GuardOptions } from "./options.js";

/** For the whole process, since a stateless server is made anew for each request. */
const logged: Set<string> = new Set();

export function writeLog({ log = console.error }: GuardOptions, entry: object): void {
  log(JSON.stringify(entry));
}

export function logOnce(options: GuardOptions, entry: object): void {
  const key = JSON.stringify(entry);
  if (logged.has(key) || logged.size >= 1000) return;
  logged.add(key);
  writeLog(options, entry);
}
