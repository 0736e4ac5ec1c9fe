import { brief } from "../safe-text.js";

/** HTML that is already safe. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | Content[];

const LONGEST_TEXT = 2000;

/** A template whose values are escaped unless they are `Markup`, so that no text can be left unescaped by mistake. */
export function markup(strings: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(strings.map((text, index) => text.replace(/\n\s*/g, " ") + print(values[index])).join(""));
}

/** A sentence, with its backtick spans as code. */
export function prose(text: string): Markup {
  const parts = text.split(/`([^`]+)`/);
  return markup`${parts.map((part, index) => (index % 2 === 1 ? markup`<code>${part}</code>` : part))}`;
}

function print(content: Content): string {
  if (content === false || content === undefined) return "";
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(print).join("");
  return brief(String(content), LONGEST_TEXT).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
