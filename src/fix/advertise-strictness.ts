import type { ObjectExpression } from "@babel/types";
import { literalsAt } from "../model/tool-schema.js";
import { propertyNamed } from "../syntax/ast.js";
import type { At } from "../syntax/parse.js";
import { admitKeyword } from "./amend/admit-keyword.js";
import { setProperties } from "./text/object-literal.js";
import type { FixSession } from "./session.js";

/** Adds `additionalProperties: false` to each literal that is strict for every tool that uses it. */
export function advertiseStrictness(session: FixSession): void {
  if (!session.settings.config.advertise) return;
  const requested = new Set(session.guardRequests.flatMap(({ tools }) => tools.map(({ tool }) => tool)));
  const strictUses = new Map<
    ObjectExpression,
    { at: At<ObjectExpression>; uses: number; strict: Set<string>; isDue: boolean }
  >();
  for (const site of session.sites.filter(({ advertisesStrictness }) => advertisesStrictness)) {
    for (const tool of site.tools.filter((one) => requested.has(one) || one.validation.by === "guard")) {
      const literals = (session.hardening(tool)?.advertise ?? []).flatMap((pointer) =>
        tool.schema ? literalsAt(tool.schema, pointer) : [],
      );
      for (const { at, use, uses } of literals) {
        const entry = strictUses.get(at.node) ?? { at, uses, strict: new Set<string>(), isDue: false };
        entry.strict.add(use);
        entry.isDue ||= requested.has(tool);
        strictUses.set(at.node, entry);
      }
    }
  }
  const literals = [...strictUses.values()]
    .filter(
      ({ at, uses, strict, isDue }) => isDue && strict.size === uses && !propertyNamed(at.node, "additionalProperties"),
    )
    .map(({ at }) => at);
  const { admitted, edits } = admitKeyword(session.project, literals, "additionalProperties", "boolean");
  if (session.edit(edits)) for (const at of admitted) session.edit(setProperties(at, { additionalProperties: false }));
}
