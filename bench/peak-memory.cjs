// Preloaded into a timed command, to pass its peak resident size in kilobytes back on descriptor 3.
const { writeSync } = require("node:fs");

if (require("node:worker_threads").isMainThread)
  process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));
