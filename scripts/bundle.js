// Bundles the command: Node takes as long to load its modules one by one as toolstrict takes to check a server.
// The API and the transforms stay as tsc writes them.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { isAbsolute } from "node:path";
import { build } from "rolldown";

/** Rolldown's own helpers, such as the one for a tagged template that holds `</script>`. They go into the bundle. */
const BUNDLER_HELPER = /^@oxc-project\/runtime\//;
/** A load through `createRequire`, which the bundler does not see as an import. */
const LAZY_LOAD = /(?:\brequire|createRequire\(import\.meta\.url\))\("([^".][^"]*)"\)/g;

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];

/** A development dependency loads in a checkout and is missing once toolstrict is installed. */
const onlyDependencies = {
  name: "only-dependencies",
  generateBundle(_options, bundle) {
    for (const id of this.getModuleIds()) {
      const { code, importedIds, dynamicallyImportedIds } = this.getModuleInfo(id);
      const lazy = code?.includes('from "node:module"') ? [...code.matchAll(LAZY_LOAD)].map((match) => match[1]) : [];
      for (const specifier of [...importedIds, ...dynamicallyImportedIds, ...lazy]) {
        const isBundled = Object.values(bundle).some(({ moduleIds }) => moduleIds?.includes(specifier));
        if (isBundled || isAbsolute(specifier) || isBuiltin(specifier) || packageOf(specifier) in dependencies)
          continue;
        this.error(`${id} imports "${specifier}", which is not among the dependencies in package.json`);
      }
    }
  },
};

await build({
  // The script of a thread or a process is looked for beside the code that starts it.
  input: {
    toolstrict: "./bin/toolstrict.ts",
    worker: "./src/run/worker.ts",
    analyser: "./src/run/analyser.ts",
  },
  platform: "node",
  external: (id) => /^[\w@]/.test(id) && !isAbsolute(id) && !BUNDLER_HELPER.test(id),
  plugins: [onlyDependencies],
  // Unoptimised code checks at each use of a `const` that it has been set, and `var` spares it that.
  output: { dir: "dist/bin", cleanDir: true, comments: false, topLevelVar: true },
});
