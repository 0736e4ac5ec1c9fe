import type { ToolSchema } from "../../model/site.js";
import type { Machine } from "../../interpret/machine.js";
import type { At } from "../../syntax/parse.js";
import { present } from "../../interpret/values.js";
import type { SchemaSource } from "../read-schema.js";
import { pathKey } from "../usage.js";
import { amendZod } from "../../fix/amend/zod.js";
import type { Slot } from "./calls.js";
import { Ledger } from "./ledger.js";
import { JsonWriter } from "./to-json.js";
import { UNREAD, type ZodType } from "./zod-type.js";

/** Reads a Zod schema or, with `isMap`, a raw shape. */
export function readZodSchema(m: Machine, slot: Slot, { at, owner, isMap }: Omit<SchemaSource, "value">): ToolSchema {
  const ledger = Ledger.of(m);
  const { types } = ledger;
  const root: ZodType = isMap
    ? { ...UNREAD, kind: "object", json: { type: "object" }, ...types.shapeOf(present(slot.value)) }
    : types.typeAt(slot);
  const writer = new JsonWriter(types);
  const json = writer.write(slot, [], false, root);
  const { nodes } = writer;
  if (root.kind === "unread") json.additionalProperties = true;
  const reading = { owner, ledger, nodes };
  ledger.addReading(reading, json, at);
  return {
    json,
    language: "zod",
    problems: [],
    limitations: [],
    locate(pointer): At {
      for (let length = pointer.length; length >= 0; length--) {
        const node = nodes.get(pathKey(pointer.slice(0, length)));
        const place = (length > 0 && node?.slot.at) || node?.type.own[0]?.value.at;
        if (place) return place;
      }
      return at;
    },
    amend: (pointer, keywords) => amendZod(ledger, reading, pointer, keywords),
  };
}
