import workerThreads = require("node:worker_threads");
import type { Settings } from "./protocol.cjs";

const KEY = "TOOLSTRICT_SANDBOX";

// A thread may be given an environment of its own, but it always inherits this data.
const text = (workerThreads.getEnvironmentData(KEY) as string | undefined) ?? process.env[KEY] ?? "";
workerThreads.setEnvironmentData(KEY, text);
delete process.env[KEY];

export = JSON.parse(text) as Settings;
