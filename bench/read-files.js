// The floor for any tool: list a tree and read each source file as text.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const total = { files: 0, characters: 0 };

function visit(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) visit(path);
    else if (entry.name.endsWith(".ts")) {
      total.files++;
      total.characters += readFileSync(path, "utf8").length;
    }
  }
}

visit(".");
console.log(JSON.stringify(total));
