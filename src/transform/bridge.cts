// jscodeshift's runner compiles whatever a transform requires to CommonJS, which breaks `import.meta` and takes
// seconds on the libraries. So a transform loads only this file, and the work is done in a thread without that hook.
import path = require("node:path");
import threads = require("node:worker_threads");
import type { RuleId } from "../model/rule-ids.js" with { "resolution-mode": "import" };
import type { Answer, Job, Transform } from "./types.js" with { "resolution-mode": "import" };

let worker: threads.Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

function ask(job: Job): Promise<Answer> {
  const thread = (worker ??= new threads.Worker(path.join(__dirname, "worker.js"), { execArgv: [] }));
  return new Promise<Answer>((resolve, reject) => {
    thread.ref();
    thread.once("message", resolve).once("error", (error) => {
      worker = undefined;
      reject(error);
    });
    thread.postMessage(job, []);
  }).finally(() => thread.removeAllListeners("message").removeAllListeners("error").unref());
}

/** A jscodeshift transform that applies the safe fixes of some rules. */
function transformWith(rules: RuleId[] | "all"): Transform {
  return async ({ path: file, source }, api) => {
    const asked = queue.then(() => ask({ file: path.resolve(file), source, rules }));
    queue = asked.catch(() => undefined);
    const answer = await asked;
    if ("error" in answer) throw new Error(answer.error);
    for (const line of answer.reports) api?.report?.(line);
    return answer.source;
  };
}

export = transformWith;
