import { declaredArguments, descriptionOf, wordsOf } from "../facts/declared-arguments.js";
import { knownSchemaOf } from "../facts/hardening.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import { sourceOf } from "../model/tool-schema.js";
import { lastKeyOf, showPath } from "../schema/paths.js";
import { ANY } from "../schema/types.js";
import type { Rule } from "./rule.js";

const SENDS = /(?:^| )(?:send|forward|reply|notify)(?: |$)|^(?:e ?mail|sms|text)(?: (?:user|customer|contact))?$/;
const READS = /(?:^| )(?:get|list|search|find|check|verify|validate|cancel|delete)(?: |$)/;
const ADDRESS_NAME =
  /^(?:b?cc|(?:(?:to|recipient|destination) )?(?:e ?mails?|phone)(?: address(?:es)?| numbers?)?|to (?:address(?:es)?|numbers?))$/;
/** These are addresses only where something says so: they also name channels, users and dates. */
const RECIPIENT_NAME = /^(?:to|recipients?|destination|address)$/;
const ADDRESS = /\b(?:e ?-?mails?|g?mail|address(?:es)?|phone|sms)\b/i;

export const rawRecipient: Rule = {
  id: "raw-recipient",
  severity: "low",
  why: "An injected prompt can send the message to any address.",
  checkTool(tool) {
    const schema = knownSchemaOf(tool);
    const toolWords = wordsOf(tool.name);
    if (!schema || READS.test(toolWords) || !(SENDS.test(toolWords) || /^sends? /i.test(tool.description ?? "")))
      return [];
    const raw = declaredArguments(schema.json).filter((argument) => {
      const { path, nodes } = argument;
      const isLimited = nodes.some(({ node }) => (node.enum ?? node.const) !== undefined);
      if (!typesOf(nodes).includes("string") || isLimited || path.some((key) => /^(?:from|sender|reply)/i.test(key)))
        return false;
      const list = path.at(-1) === ANY ? nodesAt(schema.json, path.slice(0, -1))[0]?.node.description : "";
      const said = [descriptionOf(argument), list, ...nodes.map(({ node }) => node.format)].join(" ");
      const words = wordsOf(lastKeyOf(path));
      if (/\b(?:sender|your)\b/i.test(said)) return false;
      if (ADDRESS_NAME.test(words)) return true;
      return RECIPIENT_NAME.test(words) && (ADDRESS.test(said) || (ADDRESS.test(toolWords) && !/\bids?\b/i.test(said)));
    });
    const [first] = raw;
    if (!first) return [];
    return [
      {
        at: sourceOf(schema, first.nodes[0].pointer),
        field: showPath(first.path),
        message: `The tool sends to a raw address that the caller gives: ${raw.map(({ path }) => `\`${showPath(path)}\``).join(", ")}.`,
        advice: "Take the ID of a known contact, and look up its address in the handler.",
      },
    ];
  },
};
