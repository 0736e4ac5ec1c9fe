#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { main } from "../src/cli/main.js";

// A run is over in seconds and spread thinly over much code, so inlining costs V8's compiler more than it gives back.
setFlagsFromString("--no-turbo-inlining");
// For the same reason, code has to run longer before it is compiled. Later releases lack this flag.
if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=500000");

// A failed write is handled where it is made. Without a listener it would also crash the process.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

// `process.exit` would cut off output that a pipe has not yet taken.
process.exitCode = await main(process.argv.slice(2), {
  cwd: process.cwd(),
  env: process.env,
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
});
