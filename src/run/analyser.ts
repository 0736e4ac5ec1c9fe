// The process in which `performWithinMemory` has a large package analysed.
import { writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { deserialize, serialize } from "node:v8";
import { Baseline } from "../config/baseline.js";
import { packageFrom } from "../workspace/discover.js";
import { DESCRIPTORS, type Parsed, type Reply, type Request } from "./memory.js";
import { Selection } from "./selection.js";
import { type Task, perform } from "./task.js";

const { task, pkg, config, rules, baseline, tooLarge } = deserialize(await buffer(process.stdin)) as Request;
const beforeParse = (...parsed: Parsed): void => writeFileSync(DESCRIPTORS.log, `${JSON.stringify(parsed)}\n`);

let reply: Reply<Task>;
try {
  const selection = new Selection(
    config,
    rules,
    baseline === undefined ? undefined : Baseline.read(baseline, baseline),
  );
  reply = { result: await perform(task, { pkg: packageFrom(pkg), config, selection }, { beforeParse, tooLarge }) };
} catch (error) {
  reply = { error };
}
writeFileSync(DESCRIPTORS.reply, serialize(reply));
