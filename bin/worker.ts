// The command's threads start here. The API's do not, as V8's flags hold for the whole process.
import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";

// Node 20 has only its costly optimiser. With no core to spare for it, it is kept to the hottest code.
if (process.versions.node.startsWith("20.") && availableParallelism() < 4) {
  setFlagsFromString("--interrupt-budget=400000");
}

await import("../src/run/worker.js");
