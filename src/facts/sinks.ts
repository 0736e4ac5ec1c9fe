import { eventsOf, type EventOf } from "../interpret/events.js";
import { moduleOf } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, optionsOf, ownValue, type Value } from "../interpret/values.js";
import { Attached } from "../model/attached.js";
import type { SinkKind } from "../model/usage.js";
import { nameOf } from "./steps.js";
import { spell, type Hole } from "./text-flow.js";

/** Text that a handler gives to the file system, a database or a shell. */
export interface Sink {
  kind: SinkKind;
  call: EventOf<"call">;
  holes: Hole[];
}

const FILE_MODULE = /^(?:fs|graceful-fs|fs-extra)(?:[./](?:promises|esm|default))*\.(\w+?)(?:Sync)?$/;
const TAKES_ONE_PATH =
  /^(?:(?:read|write|append|output|ensure)(?:File|Json|JSON)|create(?:Read|Write)Stream|unlink|rm|rmdir|remove|mkdirs?|mkdirp|(?:ensure|empty)Dir|readdir|open|opendir|truncate|chmod|chown)$/;
const TAKES_TWO_PATHS = /^(?:copyFile|cp|copy|rename|move|link|symlink)$/;
const SHELL = /(?:^|\/)(?:(?:ba|z|da)?sh|cmd(?:\.exe)?)$/;
const QUERY_METHOD =
  /^(?:query|execute|exec|run|all|get|each|prepare|raw|unsafe|batch|any|one|many|none|\$\w+RawUnsafe)$/;
const DRIVER = /^(?:pg|postgres|mysql2?|mariadb|mssql|oracledb|(?:node:|better-)?sqlite3?|duckdb)(?:\/|$)/;
const STATEMENT =
  /^[\s(]*(?:select\s|insert\s+(?:or|into|ignore)\s|update\s.*\sset\s|delete\s+from\s|with\s.*\sas\s*\(|(?:create|alter|drop|truncate|grant|revoke|show|describe|explain|pragma|use|analyze|vacuum|reindex|comment|call|set)\s)/is;

/** The function's dotted name, also through `promisify`. */
function functionName(callee: Value): string {
  const isPromisified = is(callee, "opaque") && callee.origin.op === "call" && callee.name === "util.promisify()";
  return nameOf(isPromisified && callee.origin.op === "call" ? callee.origin.args[0] : callee);
}

function pathsOf({ callee, args }: EventOf<"call">): Value[] {
  const method = FILE_MODULE.exec(functionName(callee))?.[1] ?? "";
  return args.slice(0, TAKES_TWO_PATHS.test(method) ? 2 : Number(TAKES_ONE_PATH.test(method)));
}

function commandsOf({ callee, args }: EventOf<"call">): Value[] {
  const name = functionName(callee);
  const [command, list] = args;
  if (/^(?:child_process\.exec(?:Sync)?|shelljs\.exec)$/.test(name)) return [command];
  if (!/^(?:child_process\.(?:spawn|execFile)(?:Sync)?|execa(?:\.execa\w*)?)$/.test(name)) return [];
  const items = is(list, "array") ? list.items : [];
  const shell = args.map((arg) => ownValue(arg, "shell")).find((value) => value !== undefined);
  if (shell === true || typeof shell === "string") return [command, ...items];
  const script = items.findIndex((item) => item === "-c" || item === "/c") + 1;
  return script > 0 && typeof command === "string" && SHELL.test(command) ? [items[script]] : [];
}

function queriesOf({ callee, method, args: [first] }: EventOf<"call">): Value[] {
  if (!QUERY_METHOD.test(method ?? "")) return [];
  const texts = optionsOf(first).map((one) =>
    is(one, "object") ? (ownValue(one, "text") ?? ownValue(one, "sql")) : one,
  );
  // A tagged template is given a list of strings, and binds what stands between them.
  const plain = texts.filter((text) => !is(text, "array"));
  return DRIVER.test(moduleOf(callee) ?? "") ? plain : plain.filter((text) => STATEMENT.test(spell(text).text));
}

const known = new Attached<Trace, Sink[]>();

export function sinksOf(trace: Trace): Sink[] {
  let sinks = known.get(trace);
  if (!sinks) {
    sinks = eventsOf(trace.events, "call").flatMap((call) => {
      const found = { path: pathsOf(call), shell: commandsOf(call), sql: queriesOf(call) };
      if (found.path.length + found.shell.length + found.sql.length === 0) return [];
      return (["path", "shell", "sql"] as const)
        .map((kind) => ({ kind, call, holes: found[kind].flatMap((text) => spell(text).holes) }))
        .filter(({ holes }) => holes.length > 0);
    });
    known.set(trace, sinks);
  }
  return sinks;
}
