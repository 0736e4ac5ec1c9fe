import { detectStyle, type Style } from "../../syntax/style.js";
import type { SourceFile } from "../../syntax/parse.js";

const styles = new WeakMap<SourceFile, Style>();

export function styleOf(file: SourceFile): Style {
  let style = styles.get(file);
  if (!style) styles.set(file, (style = detectStyle(file.text)));
  return style;
}
