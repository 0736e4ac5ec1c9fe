import { functionName, sinkOf, type Call, type Sink } from "./sink.js";

const FILE_MODULE = /^(?:fs|graceful-fs|fs-extra)(?:[./](?:promises|esm|default))*\.(\w+?)(?:Sync)?$/;
const TAKES_ONE_PATH =
  /^(?:(?:read|write|append|output|ensure)(?:File|Json|JSON)|create(?:Read|Write)Stream|unlink|rm|rmdir|remove|mkdirs?|mkdirp|(?:ensure|empty)Dir|readdir|open|opendir|truncate|chmod|chown)$/;
const TAKES_TWO_PATHS = /^(?:copyFile|cp|copy|rename|move|link|symlink)$/;

export function fileSinks(call: Call): Sink[] {
  const method = FILE_MODULE.exec(functionName(call.callee))?.[1];
  if (method === undefined) return [];
  const count = TAKES_TWO_PATHS.test(method) ? 2 : Number(TAKES_ONE_PATH.test(method));
  return [sinkOf("path", call, call.args.slice(0, count))];
}
