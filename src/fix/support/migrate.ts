import type * as t from "@babel/types";
import { guardStateOf } from "../../facts/guard-state.js";
import { supportOf } from "../../facts/support-module.js";
import { digest } from "../../generated/fingerprint.js";
import { usualName } from "../../generated/helpers/catalogue.js";
import { hasEditedHelper, helpersIn } from "../../generated/helpers/read.js";
import { removalOf } from "../../generated/helpers/write.js";
import { PASTED_PATTERNS } from "../../generated/released.js";
import { FORMAT } from "../../generated/stamp.js";
import type { TopLevel } from "../../generated/statements.js";
import type { TextEdit } from "../../model/change.js";
import type { Tool } from "../../model/site.js";
import { STRING_TESTS, testCode, type StringTest } from "../../schema/zod/string-tests.js";
import { ancestorsOf, isCall, isMember, lastName, parentOf } from "../../syntax/ast.js";
import { mentionsOf } from "../../syntax/names.js";
import { endOf, startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
import { zodTargetOf } from "../../workspace/zod.js";
import type { FixSession } from "../session.js";
import { splice } from "../text/edits.js";

/** What an earlier version left in any file that has its helpers or its patterns. */
const MAY_BE_PASTED =
  /\bfunction (?:addProblem|refuseInput|advertisedAs|parseLossless|digitsToNumber|unlessInherited|withoutAbsentKeys|recursiveSchema|is[A-Z]\w+(?=\(text\b))|%2\[eE\]|%2e|\bconst (?:OPTIONAL_)?(?:NUMERIC_ID|UUID|SAFE_KEY)\b/;
/** The methods that a refined string still has on Zod 3. */
const OF_ANY_SCHEMA = /^(?:describe|optional|nullable|nullish|default|array|refine|superRefine|transform|or)$/;

/** Whether a tool's calls pass a generated guard of an earlier format. */
export function hasOldGuard({ validation }: Tool): boolean {
  return validation.by === "guard" && (guardStateOf(validation.at.file)?.format ?? FORMAT) < FORMAT;
}

/** The test that takes the place of a pattern which is just as it was pasted. */
function testFor({ name, node, stamp, comments }: TopLevel, isInterpolated: boolean): StringTest | undefined {
  const init =
    node.type === "VariableDeclaration" && node.declarations.length === 1 ? node.declarations[0]?.init : undefined;
  const [first] = init?.type === "NewExpression" ? init.arguments : [];
  const source =
    init?.type === "RegExpLiteral" ? init.pattern : first?.type === "StringLiteral" ? first.value : undefined;
  const usual = usualName(name);
  if (source === undefined || stamp || comments.length > 0 || !PASTED_PATTERNS[usual]?.includes(digest(source)))
    return undefined;
  const wanted = isInterpolated ? usual.replace(/(?<=^|^OPTIONAL_)(?:BROAD_)?ID$/, "STRICT_$&") : usual;
  return STRING_TESTS.find(({ pattern }) => pattern.name === wanted);
}

const methodOf = (node: t.Node | undefined): string | undefined =>
  node && isCall(node) && isMember(node.callee) ? lastName(node.callee) : undefined;

/** The call that is chained to this one. */
function nextCall(at: At): At | undefined {
  const member = parentOf(at);
  return isMember(member.node) && member.node.object === at.node ? parentOf(member) : undefined;
}

/** The first version refused `;` in every ID. */
function releasedMessageOf({ pattern }: StringTest): string {
  const strict = STRING_TESTS.find((one) => one.pattern.name === `STRICT_${pattern.name.replace("OPTIONAL_", "")}`);
  return (strict?.pattern ?? pattern).message;
}

/** Gives the code of a use's new message, from that of its old one. */
type Words = (old: string) => string;

/** Turns `.regex(ID, message).max(1024)` into `.refine(isId, message)`. Undefined where that might not run. */
function rewriteUse(mention: At, test: StringTest, words: Words, isZod3: boolean): TextEdit | undefined {
  const { file } = mention;
  const node = ancestorsOf(mention).findLast((one) => /^(?:regex|refine)$/.test(methodOf(one) ?? "")) as
    t.CallExpression | undefined;
  const [check, message] = node?.arguments ?? [];
  const name = textOf(mention);
  if (
    !node ||
    !check ||
    !message ||
    ![name, `(text)=>${name}.test(text)`].includes(textOf({ file, node: check }).replace(/\s/g, ""))
  )
    return undefined;

  const { object, property } = node.callee as t.MemberExpression;
  const limitOf = (one: t.Node | undefined): number | undefined => {
    const [limit] = methodOf(one) === "max" ? (one as t.CallExpression).arguments : [];
    return limit?.type === "NumericLiteral" ? limit.value : undefined;
  };
  const next = nextCall({ file, node });
  const isOurLimit = (one: t.Node | undefined): boolean =>
    test.maxLength !== undefined && limitOf(one) === test.maxLength;
  const last = next && isOurLimit(next.node) ? next : { file, node };
  const after = nextCall(last);
  const isInPlace = after
    ? OF_ANY_SCHEMA.test(methodOf(after.node) ?? "")
    : /^(?:ObjectProperty|CallExpression|ArrayExpression)$/.test(parentOf(last).node.type);
  if (isZod3 && methodOf(node) === "regex" && !isInPlace) return undefined;

  const { nameOf } = helpersIn(file.ast);
  const start = isOurLimit(object)
    ? startOf(((object as t.CallExpression).callee as t.MemberExpression).property)
    : startOf(property);
  // A limit of the user's own took the place of ours.
  const limit = isOurLimit(object) || last.node !== node ? undefined : Number.MAX_SAFE_INTEGER;
  const code = `refine(${testCode(test, limit, nameOf)}, ${words(textOf({ file, node: message }))})`;
  return splice(file, start, endOf(last.node), code);
}

/** Points the uses of each pasted pattern at the test that has taken its place. */
function replacePatterns({ project, sites }: FixSession, file: SourceFile): TextEdit[] {
  const { statements, declared, nameOf } = helpersIn(file.ast);
  const isReleasedConstant = (name: string): boolean => {
    const pattern = declared.get(name.replace(/_MESSAGE$/, ""));
    return pattern !== undefined && testFor(pattern, false) !== undefined;
  };
  const isZod3 = zodTargetOf(project.pkg).major === 3;
  const isInterpolated = sites.some(({ tools }) =>
    tools.some(({ usage }) => usage?.sinks.some(({ kind }) => kind !== "path")),
  );
  return statements.flatMap((statement) => {
    const test = testFor(statement, isInterpolated);
    if (!test) return [];
    const usesOf = ({ name, end }: TopLevel): t.Node[] =>
      mentionsOf(name, file.ast.program).filter((node) => startOf(node) > end);
    const mentions = usesOf(statement);
    // A message goes too, unless the user has reworded it or has another use for it.
    const isReleased = (code: string): boolean => code.includes(releasedMessageOf(test));
    const message = declared.get(`${statement.name}_MESSAGE`);
    const isSpare = message?.node.type === "VariableDeclaration" && usesOf(message).length === mentions.length;
    const spare = isSpare && isReleased(textOf({ file, node: message.node })) ? [message] : [];
    const name = isReleasedConstant(test.message) ? test.message : nameOf(test.message);
    const words: Words = (old) => (old === spare[0]?.name || isReleased(old) ? name : old);
    const edits = mentions.map((node) => rewriteUse({ file, node }, test, words, isZod3));
    const removals = [statement, ...spare].map((one) => ({ ...removalOf(file.text, one), file: file.path }));
    return edits.every((edit) => edit !== undefined) ? [...removals, ...edits] : [];
  });
}

/** Brings the files of an earlier version's patterns and helpers up to date, and restores a support module that is lost. */
export function migrateHelpers(session: FixSession): void {
  const { project, settings } = session;
  for (const file of project.loaded().filter(({ path, language }) => language !== "json" && project.isSelected(path))) {
    if (supportOf(project, file).isLacking) session.unsupplied.add(file.path);
    if (settings.inline || !MAY_BE_PASTED.test(file.text)) continue;
    const read = helpersIn(file.ast);
    if (read.isModule || guardStateOf(file)) continue;
    session.edit(replacePatterns(session, file));
    if ([...read.helpers.values()].includes("untouched") && !hasEditedHelper(read)) session.unsupplied.add(file.path);
  }
}
