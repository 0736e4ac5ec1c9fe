// Bundles the command: Node takes as long to load its modules one by one as toolstrict takes to check a server.
// The API and the transforms stay as tsc writes them.
import { isAbsolute } from "node:path";
import { build } from "rolldown";

await build({
  // A thread's script is looked for beside the code that starts it.
  input: { toolstrict: "./bin/toolstrict.ts", worker: "./bin/worker.ts", reader: "./src/run/reader.ts" },
  platform: "node",
  external: (id) => !id.startsWith(".") && !isAbsolute(id),
  // Unoptimised code checks at each use of a `const` that it has been set, and `var` spares it that.
  output: { dir: "dist/bin", cleanDir: true, comments: false, topLevelVar: true },
});
