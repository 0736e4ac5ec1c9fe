import type { StrictForm } from "../model/register-call.js";
import { isTestFile } from "../syntax/importers.js";
import type { Project } from "../syntax/project.js";
import { perObject } from "../workspace/cache.js";

/** The ways in which a test puts a function of its own, or a mock, in the place of a server's method. */
function stubOf(method: string): RegExp {
  const forms = [
    String.raw`\b${method}\s*[:=]\s*(?:(?:\w+\.)?(?:fn|mock\w*|spy|stub)\b|(?:async\s*)?(?:function\b|\([^()]*\)(?::[^=;]+)?\s*=>))`,
    String.raw`(?<![\w.])${method}\([^()]*\)(?::[^{;]+)?\s*\{`,
    String.raw`\b(?:spyOn|stub|method)\(\s*[^,()]+,\s*["']${method}["']`,
    String.raw`\.${method}(?:\.mock\b|\)\.(?:not\.)?toHave| as [\w.]*Mock)`,
    String.raw`createStubInstance\(\s*McpServer\b`,
  ];
  return new RegExp(forms.join("|"));
}

const [STUBS_TOOL, STUBS_REGISTER] = [stubOf("tool"), stubOf("registerTool")];

/** Takes `inputSchema` for a raw shape, as `inputSchema.title.parse("")` and `z.object(inputSchema)` do. */
const READS_SHAPE =
  /\binputSchema[!?]?(?:\.(?!properties\b|shape\b)\w+[!?]?\.(?:safeParse|parse|description|isOptional)\b|\[)|\b(?:keys|entries|object)\([\w.!?]*inputSchema\)|\binputSchema\)\.toHaveProperty\((?!["'](?:type|properties)\b)/;

const stubsIn = perObject((project: Project) => {
  const tests = project.pkg.allFiles().filter((path) => isTestFile(project, path));
  const texts = tests.map((path) => project.text(path));
  const registering = texts.filter((text) => STUBS_REGISTER.test(text));
  return {
    tool: texts.some((text) => STUBS_TOOL.test(text)),
    registerTool: registering.length > 0,
    readsShape: registering.some((text) => READS_SHAPE.test(text)),
  };
});

export const isToolStubbed = (project: Project): boolean => stubsIn(project).tool;

/** The method that the project's tests stub, where closing a raw shape in this way would break them. */
export function stubBrokenBy(project: Project, { call, change }: StrictForm): string | undefined {
  const stubs = stubsIn(project);
  if (call.style === "positional") return stubs.tool ? "tool" : undefined;
  // A stub gives back no tool to assign a schema to.
  return (change.how === "wrap" ? stubs.readsShape : stubs.registerTool) ? "registerTool" : undefined;
}
