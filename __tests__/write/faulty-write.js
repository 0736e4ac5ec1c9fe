// Calls writeChanges with a fault just before its nth call that changes the disk, and prints what came of it.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { writeChanges } from "../../dist/src/write/write.js";

const { changes, root, fault, step } = JSON.parse(process.argv[2]);
const { appendFileSync, writeFileSync } = fs;
let calls = 0;
let isInjecting = false;

function inject(name, args) {
  if (name === "writeFileSync" && ["SIGKILL", "ENOSPC"].includes(fault)) writeFileSync(args[0], args[1].slice(0, 5));
  if (fault === "ENOSPC") throw Object.assign(new Error("no space left on device"), { code: fault });
  if (fault === "edit") appendFileSync(changes[0].file, "// mine\n");
  else process.kill(process.pid, fault);
}

for (const name of ["writeFileSync", "fsyncSync", "renameSync", "linkSync", "rmSync"]) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (!isInjecting && ++calls === step) {
      isInjecting = true;
      inject(name, args);
    }
    return original(...args);
  };
}
syncBuiltinESMExports();

const errors = writeChanges(changes, { roots: [root] });
console.log(JSON.stringify({ errors, calls }));
