import { harden } from "../schema/harden/harden.js";
import { normaliseSchema } from "../schema/normalise.js";
import type { Draft, Json, SchemaProblem } from "../schema/types.js";
import { isHelperName } from "./helpers/catalogue.js";
import { updateHelpers } from "./helpers/write.js";
import { parseModule } from "./link.js";

export interface SchemaToZodOptions {
  /** The major version of Zod. The default is 4. */
  zod?: 3 | 4;
  /** The default is "js". */
  language?: "js" | "ts";
  /** The default is what `$schema` says. */
  draft?: Draft;
  /** Whether objects become strict, IDs get a pattern and formats are checked. The default is true. */
  harden?: boolean;
  /** Whether the result is for an MCP SDK to advertise: the root is a ZodObject and annotations are kept. */
  advertised?: boolean;
}

export interface SchemaToZodResult {
  /** An ES module whose default export is the Zod schema. */
  code: string;
  /** The keywords that could not be enforced. */
  unsupported: string[];
  /** Where each of them is and why, and the patterns that can backtrack badly. */
  problems: SchemaProblem[];
}

const ROOT_NAME = "schema";

/** Converts a JSON Schema. Rejects with a `SchemaLimitError` if it is too big, too deep or endless. */
export async function schemaToZod(raw: Json, options: SchemaToZodOptions = {}): Promise<SchemaToZodResult> {
  const { zod = 4, language = "js", draft, harden: isHardened = true, advertised = false } = options;
  checkChoice("zod", zod, [3, 4]);
  checkChoice("language", language, ["js", "ts"]);
  if (draft !== undefined) checkChoice("draft", draft, ["draft7", "draft2020-12"]);

  const { schema, problems } = normaliseSchema(raw, { draft });
  const [{ emitZod }, { format }] = await Promise.all([import("../schema/zod/emit.js"), import("prettier")]);
  const root = { name: ROOT_NAME, schema: isHardened ? harden(schema, {}).schema : schema };
  const declarations = emitZod([root], { zod, language, formats: isHardened, advertised, descriptions: true });
  const text = [
    'import { z } from "zod";',
    ...declarations.map(({ code }) => code),
    `export default ${ROOT_NAME};`,
  ].join("\n\n");
  const whole = await updateHelpers(text, parseModule(text), {
    zod,
    language,
    moduleSystem: "esm",
    missing: declarations.flatMap(({ uses }) => uses.filter(isHelperName)),
    offset: text.indexOf("\n\n") + 2,
    format: async (code) => code,
  });
  return {
    code: await format(whole, { parser: language === "ts" ? "babel-ts" : "babel" }),
    unsupported: [...new Set(problems.filter(({ kind }) => kind !== "slow-pattern").map(({ keyword }) => keyword))],
    problems,
  };
}

function checkChoice(option: string, value: unknown, choices: readonly unknown[]): void {
  if (choices.includes(value)) return;
  const expected = choices.map((choice) => JSON.stringify(choice)).join(" or ");
  throw new TypeError(`The option ${option} must be ${expected}, not ${JSON.stringify(value)}`);
}
