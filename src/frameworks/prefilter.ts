import { FRAMEWORKS } from "./index.js";
import { BY_HAND_HINT } from "./stray-definitions.js";
import { LIBRARY_HINT } from "./untraced/libraries.js";
import { CLUE } from "../syntax/skim.js";

export const HINTS = [...FRAMEWORKS.map(({ hint }) => hint), BY_HAND_HINT];

const ANY_HINT = new RegExp([...HINTS, LIBRARY_HINT].map(({ source }) => source).join("|"));

/** Only these files are worth parsing. */
export const mayHoldTools = (text: string): boolean => CLUE.test(text) && ANY_HINT.test(text);
