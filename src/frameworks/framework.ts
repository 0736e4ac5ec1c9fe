import type { Node } from "@babel/types";
import type { Site } from "../model/site.js";
import type { Capture, Invocation, Machine } from "../interpret/machine.js";
import type { SourceFile } from "../syntax/parse.js";

/** One way of declaring tools. */
export interface Framework {
  /** Matches the text of every file that has a node to watch. Only such files are parsed. */
  hint: RegExp;
  /** Picks the expressions whose values it needs. Each is captured every time that the program reaches it. */
  watches(node: Node, file: SourceFile): boolean;
  /** Set where its nodes matter only if the program reaches them, so that no function is entered for their sake. */
  isIncidental?: boolean;
  /** Whether a watched call is the framework's own, which is then not followed. The default is no. */
  owns?(call: Invocation): boolean;
  /** `earlier` holds the sites of the frameworks that are listed before it. */
  sites(captures: Capture[], m: Machine, earlier: readonly Site[]): Site[];
}
