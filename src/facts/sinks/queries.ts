import { moduleOf, sourcesOf } from "../../interpret/provenance.js";
import { is, optionsOf, ownValue, type Opaque, type Value } from "../../interpret/values.js";
import { lastName, parentOf } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";
import { isRecorded, onlyComputes } from "../early-use.js";
import { calleeNameOf, methodOf, nameOf } from "../steps.js";
import { PLAIN_TAG, spell, UNKNOWN_PART } from "../text-flow.js";
import { sinkOf, type Call, type Sink } from "./sink.js";

const QUERY_METHOD =
  /^(?:query|execute|exec|run|all|get|each|prepare|raw|unsafe|batch|any|one|many|none|\$\w+RawUnsafe)$/;
/** A query builder's way to take part of a statement as it is. */
const RAW_CLAUSE = /^(?:(?:and|or)?(?:where|having)|orderBy|groupBy|join)Raw$/i;
const DRIVER = /^(?:pg|postgres|mysql2?|mariadb|mssql|oracledb|(?:node:|better-)?sqlite3?|duckdb)(?:\/|$)/;
const STATEMENT =
  /^[\s(]*(?:select\s|insert\s+(?:or|into|ignore)\s|update\s.*\sset\s|delete\s+from\s|with\s.*\sas\s*\(|(?:create|alter|drop|truncate|grant|revoke|show|describe|explain|pragma|use|analyze|vacuum|reindex|comment|call|set)\s)/is;
const CYPHER = /^\s*(?:(?:optional\s+)?match|create|merge)\s*\(/i;

/** Where nothing says that a text goes to a database, it must not be mistaken for prose such as "Select one from…". */
const CAPITAL_SQL =
  /^[\s(]*(?:SELECT\s.*\sFROM\s|INSERT\s+INTO\s|UPDATE\s+\S+\s+SET\s|DELETE\s+FROM\s|WITH\s+\S+\s+AS\s*\(|(?:CREATE|ALTER|DROP|TRUNCATE|DESCRIBE|SHOW)\s+(?:TABLES?|INDEX|VIEW|SCHEMA|DATABASE|COLUMNS)\s)/s;
const SMALL_SQL =
  /^[\s(]*(?:select\s+(?:\*|[\w.()*]+(?:\s*,\s*[\w.()*]+)*)\s+from|delete\s+from|update\s+\S+\s+set\s.*=)\s*\S+\s+where\s+\S+\s*(?:[=<>]|i?like\s)/s;
/** A condition that is added to a statement whose text is out of sight. */
const ADDED_CLAUSE = new RegExp(`^${UNKNOWN_PART}\\s*where\\s+[\\w."]+\\s*(?:[=<>]|i?like\\s|in\\s*\\()`, "i");

/** Steps that wrap a text for sending. The other side unwraps it as it was. */
const WRAPS = /^(?:JSON\.stringify|encodeURI(?:Component)?|URLSearchParams|Buffer\.from)$/;
const KEEPS = /^(?:push|unshift|add|has|includes|join|concat|resolve|reject|debug|info|warn|error|log)$/;

const isSql = (value: Value): boolean => {
  const { text } = spell(value);
  return CAPITAL_SQL.test(text) || SMALL_SQL.test(text) || ADDED_CLAUSE.test(text);
};

/** The statements anywhere in what a call is given, such as the JSON body of a request or a command's options. */
function statementsIn(value: Value): Value[] {
  const statements: Value[] = [];
  sourcesOf(value, (step: Opaque) => {
    const isText = step.origin.op === "text";
    if ((isText || PLAIN_TAG.test(calleeNameOf(step))) && isSql(step)) return !statements.push(step);
    const isMethod = step.origin.op === "member" || /^(?:toString|trim)$/.test(methodOf(step) ?? "");
    return (
      isText ||
      isMethod ||
      WRAPS.test(calleeNameOf(step)) ||
      /^\w+Command$/.test(calleeNameOf(step).split(".").at(-1) ?? "")
    );
  });
  return statements;
}

function textsGivenToDriver({ callee, method = "", args: [first] }: Call): Value[] {
  if (RAW_CLAUSE.test(method)) return [first];
  if (!QUERY_METHOD.test(method)) return [];
  const texts = optionsOf(first).map((one) =>
    is(one, "object") ? (ownValue(one, "text") ?? ownValue(one, "sql")) : one,
  );
  // A tagged template is given a list of strings, and binds what stands between them.
  const plain = texts.filter((text) => !is(text, "array"));
  const isStatement = ({ text }: { text: string }): boolean => STATEMENT.test(text) || CYPHER.test(text);
  // A statement that has been prepared is given only the values to bind.
  const isOfDriver = DRIVER.test(moduleOf(callee) ?? "") && !/\.prepare\(\)/.test(nameOf(callee));
  return isOfDriver ? plain : plain.filter((text) => isStatement(spell(text)));
}

/** As in `body: JSON.stringify(…)`. JSON anywhere else is more likely the tool's answer. */
function isRequestBody(at: At): boolean {
  const { node } = parentOf(at);
  const name = node.type === "ObjectProperty" ? node.key : node.type === "VariableDeclarator" ? node.id : undefined;
  return name !== undefined && /(?:body|payload|postData)$/i.test(lastName(name) ?? "");
}

function maySend(call: Call): boolean {
  const { callee, receiver, method = "" } = call;
  if (nameOf(callee) === "JSON.stringify") return true;
  const isLocal =
    is(receiver, "array") ||
    is(receiver, "map") ||
    /^(?:fs|crypto)\b/.test(moduleOf(callee)?.replace("node:", "") ?? "");
  return is(callee, "opaque") && !isLocal && !KEEPS.test(method) && !onlyComputes(call);
}

const isSending = (call: Call): boolean =>
  nameOf(call.callee) === "JSON.stringify" ? isRequestBody(call.at) : !isRecorded(call);

export function querySinks(call: Call): Sink[] {
  const texts = textsGivenToDriver(call);
  const isCypher = texts.some((text) => CYPHER.test(spell(text).text));
  if (texts.length > 0) return [{ ...sinkOf("sql", call, texts), ...(isCypher && { language: "Cypher" }) }];
  const statements = maySend(call) ? call.args.flatMap(statementsIn) : [];
  return statements.length > 0 && isSending(call) ? [sinkOf("sql", call, statements)] : [];
}
