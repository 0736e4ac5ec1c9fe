import { expect, test } from "vitest";
import { serverWith, strings } from "../rules/schema-support.js";
import { createProject } from "../support/project.js";

test("a function is followed again when the object that it is given has changed", () => {
  const server = serverWith({
    schema: { properties: strings("ref"), required: ["ref"] },
    head: `import { execSync } from "node:child_process";
const run = (job) => execSync(job.command);`,
    body: `const job = { command: "git fetch" };
run(job);
job.command = Number(args.ref);
run(job);
job.command = "git show " + args.ref;
run(job);`,
  });
  const { findings } = createProject({ "server.js": server }).report("check");
  expect(findings.map(({ rule }) => rule)).toContain("interpolated-input");
});
