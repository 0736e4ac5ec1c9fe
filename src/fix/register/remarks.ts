import type { Replacement } from "../../model/register-call.js";
import { startWithComments } from "../../syntax/lines.js";
import type { FixSession } from "../session.js";
import { contains } from "../../syntax/ast.js";
import { endOf, startOf } from "../../syntax/parse.js";
import { OPEN_PART } from "../../frameworks/mcp-registration/open-parts.js";
import type { Unused } from "./unused.js";

const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, " ");

/** The checks of the JSON Schema that the Zod cannot make. */
function lostChecksOf({ tool: { schema } }: Replacement): string[] {
  const limitations = (schema?.limitations ?? []).map(({ message }) => message);
  const problems = (schema?.problems ?? []).filter(({ kind }) => kind !== "slow-pattern");
  return [
    ...new Set([...limitations, ...problems.map(({ keyword, reason }) => `\`${keyword}\` is not enforced: ${reason}`)]),
  ];
}

/** The comments that go above a tool's Zod: those of the JSON Schema that it replaces, and what it leaves out. */
export function commentsFor(replacement: Replacement, unused: Unused[]): string[] {
  const { file, node } = replacement.entry.schema;
  const literal = replacement.literal?.file === file ? replacement.literal.node : undefined;
  const constant = literal && unused.find(({ part }) => part.type === "VariableDeclarator" && contains(part, literal));
  const ranges = [{ start: startOf(node), end: endOf(node) }];
  if (constant)
    ranges.unshift({ start: startWithComments({ file, node: constant.statement }), end: endOf(constant.part) });
  const kept = ranges.flatMap((range) =>
    (file.ast.comments ?? []).filter(({ start = 0, end = 0 }) => range.start <= start && end <= range.end),
  );
  const losses = [
    ...lostChecksOf(replacement).map((loss) => OPEN_PART + oneLine(loss)),
    ...replacement.lostAnnotations.map((loss) => `// TODO: not carried over from the JSON Schema. ${oneLine(loss)}`),
  ];
  return [...kept.map(({ start, end }) => file.text.slice(start, end)), ...losses];
}

/** Tells the maintainer what to check before merging. `skipsRootChecks` says that only the shape is enforced. */
export function noteConversion(session: FixSession, replacement: Replacement, skipsRootChecks: boolean): void {
  const { tool } = replacement;
  for (const loss of [...lostChecksOf(replacement), ...replacement.lostAnnotations])
    session.note(tool, `The Zod schema lacks a part of the JSON Schema. ${loss}`);
  if (skipsRootChecks)
    session.note(tool, "The SDK is given the shape alone. Parse in the handler for the checks across keys.");
  const { nullAsAbsent, emptyAsAbsent, coerce } = session.settings.config.clients;
  const json = tool.schema?.json;
  const fields = typeof json === "object" ? Object.values(json.properties ?? {}) : [];
  if ((nullAsAbsent || emptyAsAbsent || coerce) && /"(?:properties|items|\$ref)":/.test(JSON.stringify(fields))) {
    session.note(
      tool,
      "The client switches apply to its top-level fields only, as the SDK parses before the handler runs.",
    );
  }
}
