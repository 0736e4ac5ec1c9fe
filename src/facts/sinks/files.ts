import { ownValue } from "../../interpret/values.js";
import { functionName, sinkOf, type Call, type Sink } from "./sink.js";

const FILE_MODULE = /^(?:fs|graceful-fs|fs-extra)(?:[./](?:promises|esm|default))*\.(\w+?)(?:Sync)?$/;
const DENO = /^Deno\.(\w+?)(?:Sync)?$/;
const TAKES_ONE_PATH =
  /^(?:(?:read|write|append|output|ensure)(?:(?:Text)?File|Json|JSON)|read[dD]ir|create(?:Read|Write)Stream|unlink|rm|rmdir|remove|mkdirs?|mkdirp|(?:ensure|empty)Dir|open|opendir|truncate|chmod|chown)$/;
const TAKES_TWO_PATHS = /^(?:copyFile|cp|copy|rename|move|link|symlink)$/;

export function fileSinks(call: Call): Sink[] {
  const name = functionName(call.callee);
  if (/^Bun\.(?:file|write)$/.test(name)) return [sinkOf("path", call, call.args.slice(0, 1))];
  // A browser's page, as Playwright and Puppeteer give it.
  if (/^(?:screenshot|pdf)$/.test(call.method ?? "")) return [sinkOf("path", call, [ownValue(call.args[0], "path")])];
  const method = (FILE_MODULE.exec(name) ?? DENO.exec(name))?.[1];
  if (method === undefined) return [];
  const count = TAKES_TWO_PATHS.test(method) ? 2 : Number(TAKES_ONE_PATH.test(method));
  return [sinkOf("path", call, call.args.slice(0, count))];
}
