import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import Ajv from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../src/model/settings.js";
import { analyse, prefilter } from "../../src/pipeline/analyse.js";
import { Project } from "../../src/syntax/project.js";
import { discover } from "../../src/workspace/discover.js";
import { HEAD } from "../frameworks/mcp-dispatcher/support.js";
import { createProject } from "../support/project.js";
import { ENVIRONMENTS, LIBRARY, listProgram } from "./list-programs.js";

const PROGRAMS = 300;
const CALLS = [{}, ...["a", "b", "c", "p", "q", "k", "late", true, 0, 1, 3, 6, 10, 50, 500].map((x) => ({ x }))];

const serverOf = (index) => `${HEAD}import { call, list } from "./program${index}.js";
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: list() }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => call(params.arguments));
`;

/** Prints all that each program lists, before a call and after one. */
const RUNNER = `const seen = [];
for (let index = 0; index < ${PROGRAMS}; index++) {
  const { list, call } = await import("./program" + index + ".js");
  const before = structuredClone(list());
  call({ x: "late" });
  seen.push([...before, ...list()]);
}
console.log(JSON.stringify(seen));`;

const ajv = new Ajv({ strict: false, validateSchema: false });
const accepted = new Map();

function acceptedBy(schema) {
  const key = JSON.stringify(schema);
  if (!accepted.has(key))
    accepted.set(
      key,
      CALLS.filter((call) => ajv.validate(schema, call)).map((call) => JSON.stringify(call)),
    );
  return accepted.get(key);
}

test("a generated program's tools are those that Node lists, or a limitation is reported", () => {
  const programs = fc.sample(listProgram, { seed: 9, numRuns: PROGRAMS });
  const project = createProject({
    "node_modules/library/package.json": '{ "type": "module", "main": "index.js" }',
    "node_modules/library/index.js": LIBRARY,
    ...Object.fromEntries(programs.map((code, index) => [`program${index}.js`, code])),
    ...Object.fromEntries(programs.map((_, index) => [`server${index}.js`, serverOf(index)])),
  });
  const runs = ENVIRONMENTS.map((env) => {
    const run = project.node(
      "--input-type=module",
      "-e",
      `Object.assign(process.env, ${JSON.stringify(env)});${RUNNER}`,
    );
    expect(run.status, run.stderr.slice(-1000)).toBe(0);
    return JSON.parse(run.stdout);
  });
  const sources = new Project(
    discover({ cwd: project.root, paths: [] }).packages.find(({ root }) => root === project.root),
  );
  const { sites } = analyse(sources, prefilter(sources), { config: DEFAULT_CONFIG, isWanted: () => true });

  const faults = [];
  let exact = 0;
  for (const [index, code] of programs.entries()) {
    const site = sites.find(({ at }) => basename(at.file.path) === `server${index}.js`);
    const seen = runs.flatMap((run) => run[index]);
    const listed = new Map(seen.map(({ name }) => [name, seen.filter((one) => one.name === name)]));
    const isMade = ({ name }) => name.includes("${");
    let isExact = site.limitations.length === 0 && site.tools.length === listed.size;
    for (const [name, forms] of listed) {
      const tool = site.tools.find(
        (one) => one.name === name || (isMade(one) && name.startsWith(one.name.split("$")[0])),
      );
      const isReported = tool
        ? tool.limitations.length > 0 || tool.schema.limitations.length > 0
        : site.limitations.length > 0;
      isExact &&= !isReported && forms.every(({ inputSchema }) => isDeepStrictEqual(inputSchema, tool?.schema.json));
      if (!tool?.schema) {
        if (!isReported) faults.push(`${name} is missed in\n${code}`);
        continue;
      }
      const ours = acceptedBy(tool.schema.json);
      const theirs = new Set(forms.flatMap(({ inputSchema }) => acceptedBy(inputSchema)));
      if ([...theirs].some((call) => !ours.includes(call))) faults.push(`${name} refuses a good call in\n${code}`);
      // What holds only under a condition counts as allowed, so only a program without one must agree both ways.
      // Which tool is last is such a condition where the list has unknown entries, as there may be none of those.
      const isConditional =
        /process\.env|later\.push/.test(code) || (code.includes(".at(-1)") && site.limitations.length > 0);
      if (!isReported && !isConditional && ours.length !== theirs.size) faults.push(`${name} allows more in\n${code}`);
    }
    exact += Number(isExact);
  }
  expect(faults).toEqual([]);
  expect(exact / PROGRAMS).toBeGreaterThan(0.7);
});
