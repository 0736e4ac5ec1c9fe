import type { OutputUnit } from "./validator.js";

export interface Problem {
  /** The keys and indexes that lead to the field. */
  keys: string[];
  /** "unknown-key", "id", or a keyword of JSON Schema such as "required". */
  kind: string;
  /** For the caller. It may quote a number that was sent, so it is never logged. */
  message: string;
}

const WRAPPER = /^(?:\$ref|allOf|anyOf|if|.*[pP]roperties|.*Items|items|dependentSchemas)$/;
/** The place of an error that shows a branch of a union to be the wrong one. */
const WRONG_BRANCH = /^((.*\/(?:any|one)Of\/)\d+\/)(?:\$ref\/)*(?:type|not|properties\/[^/]+\/const)$/;

/** The validator's errors, less those that only say that a part has errors, and those of far-off branches. */
export function problemsIn(errors: OutputUnit[]): Problem[] {
  const isWrapper = ({ keyword, error }: OutputUnit) =>
    keyword === "oneOf" ? error.includes("(0 ") : WRAPPER.test(keyword) && !/^(?:min|max)/.test(keyword);
  const causes = errors.filter((error) => !isWrapper(error)).slice(0, 100);
  const wrong = causes.flatMap((error) => {
    const [, branch, union] = WRONG_BRANCH.exec(error.keywordLocation) ?? [];
    return branch && union ? [{ branch, union }] : [];
  });
  const near = causes.filter((error) => !wrong.some(({ branch }) => error.keywordLocation.startsWith(branch)));
  const isFarOff = (error: OutputUnit) =>
    wrong.some(
      ({ branch, union }) =>
        error.keywordLocation.startsWith(branch) && near.some((other) => other.keywordLocation.startsWith(union)),
    );
  const shown = causes.filter((error) => !isFarOff(error));
  return (shown.length > 0 ? shown : errors.slice(0, 1)).map(toProblem);
}

function toProblem({ instanceLocation, keyword, error }: OutputUnit): Problem {
  const steps = instanceLocation.split("/").slice(1);
  const keys = steps.map((step) => decodeURIComponent(step).replace(/~1/g, "/").replace(/~0/g, "~"));
  const quoted = error.slice(error.indexOf('"') + 1, error.lastIndexOf('"'));
  if (keyword === "required") return { keys: [...keys, quoted], kind: keyword, message: "missing, but required" };
  if (keyword === "false") return { keys, kind: "unknown-key", message: "not allowed" };
  const message = error
    .replace(/^Instance type "(\w+)" is invalid\. Expected (.*)\.$/, "expected $2, received $1")
    .replace(/^Instance does not match (any of )?(?=[["\d-]|true|false|null)/, "must be $1")
    .replace(/^Instance |\.$/g, "");
  return { keys, kind: keyword, message };
}

/** What the caller is told. It stays short whatever was sent. */
export function refusalText(tool: string, problems: Problem[]): string {
  const lines = new Set(problems.map(({ keys, message }) => `${fieldName(keys)}: ${clip(message, 400)}`));
  const shown = lines.size > 6 ? [...[...lines].slice(0, 6), "and more"] : [...lines];
  return [`Invalid arguments for ${clip(tool, 100)}:`, ...shown].join("\n- ");
}

/** What the log is told: no value, and no key of a free-form object, which could be someone's name. */
export function logEntries(problems: Problem[], names: Set<string>): object[] {
  return problems.slice(0, 20).map(({ keys, kind, message }) => {
    const isShown = (key: string, index: number) =>
      names.has(key) || (index === keys.length - 1 && /^(?:unknown-key|prototype-key|required)$/.test(kind));
    const received = kind === "type" ? /\w+$/.exec(message)?.[0] : undefined;
    return { field: fieldName(keys.map((key, index) => (isShown(key, index) ? key : "*"))), kind, received };
  });
}

function fieldName(keys: string[]): string {
  const steps = keys.length > 8 ? [...keys.slice(0, 4), "…", ...keys.slice(-3)] : keys;
  return steps.map((key) => clip(key, 50)).join(".") || "arguments";
}

export function clip(text: string, limit: number): string {
  return text.slice(0, limit).replace(/\s/g, " ") + (text.length > limit ? "…" : "");
}
