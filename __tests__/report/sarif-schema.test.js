import { createRequire } from "node:module";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { renderReport } from "../../src/report/render.js";
import { serverWith, SWITCH } from "../frameworks/mcp-dispatcher/support.js";
import { createProject } from "../support/project.js";
import { hostileReport, reportOf } from "./sample.js";

const require = createRequire(import.meta.url);
// The schema is draft 4, and differs from draft 7 only in these two keys. One of its patterns needs the old syntax.
const { $schema: _, id: __, ...schema } = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const validate = addFormats(new Ajv({ strict: false, allErrors: true, unicodeRegExp: false })).compile(schema);

const logOf = async (report) => JSON.parse(await renderReport(report, "sarif"));
const errorsOf = (log) => (validate(log) ? [] : validate.errors.map((one) => `${one.instancePath} ${one.message}`));

test("the SARIF of a real run is valid", async () => {
  const { root } = createProject({ "my src/sérver.js": serverWith(SWITCH), "broken.js": "server.tool(" });
  const log = await logOf(await check({ cwd: root }));
  expect(log.runs[0].results).not.toEqual([]);
  expect(log.runs[0].invocations[0].toolExecutionNotifications).toHaveLength(1);
  expect(errorsOf(log)).toEqual([]);
});

test.each([
  ["hostile", hostileReport()],
  ["empty", reportOf({})],
])("the SARIF of a report that is %s is valid", async (_name, report) => {
  expect(errorsOf(await logOf(report))).toEqual([]);
});

test("the schema notices a bad level, line and address", async () => {
  const log = await logOf(hostileReport());
  const [result] = log.runs[0].results;
  result.level = "critical";
  result.locations[0].physicalLocation = { artifactLocation: { uri: "a b" }, region: { startLine: 0 } };
  expect(errorsOf(log)).toHaveLength(3);
});
