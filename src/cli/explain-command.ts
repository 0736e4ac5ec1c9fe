import { existsSync, readFileSync } from "node:fs";
import { requireRule } from "../config/rule-names.js";
import { ownFile } from "../report/own-package.js";
import { RULES } from "../rules/index.js";
import { RULE_IDS, type RuleId } from "../model/rule-ids.js";
import { type Terminal, print } from "./streams.js";

export async function explainCommand(name: string | undefined, { stdout }: Terminal): Promise<number> {
  await print(stdout, name === undefined ? ruleList() : rulePage(requireRule(name)));
  return 0;
}

function rulePage(rule: RuleId): string {
  const page = ownFile(`docs/rules/${rule}.md`);
  // A bundler or an image pruner may have left the pages behind.
  return existsSync(page) ? readFileSync(page, "utf8") : `${ruleEntry(rule)}\n`;
}

function ruleList(): string {
  return `${RULE_IDS.map(ruleEntry).join("\n")}\n\nRun \`toolstrict explain <rule>\` for examples and the fix.\n`;
}

function ruleEntry(rule: RuleId): string {
  const { severity, code, why } = RULES[rule];
  return `${rule} (${code ? `${severity}, ${code}` : severity})\n    ${why}`;
}
