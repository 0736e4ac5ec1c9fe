import type { EventOf } from "../interpret/events.js";
import type { Trace } from "../interpret/trace.js";
import type { Value } from "../interpret/values.js";
import type { LibraryValidation, Site, Tool, Validation } from "../model/site.js";
import type { ArgumentUse } from "../model/usage.js";

// The model as a framework gives it, still tied to the interpreter. `detach` makes plain data of it.

export interface TracedLibraryValidation extends LibraryValidation {
  validator?: Value;
  /** The handler's calls of it. There are none where the framework makes the check. */
  checks?: EventOf<"validate">[];
  /** Further checks that every call must pass. */
  later?: TracedLibraryValidation[];
}

export type TracedValidation = Exclude<Validation, LibraryValidation> | TracedLibraryValidation;

export interface TracedTool extends Tool {
  /** Undefined where there is no handler to follow. */
  trace?: Trace;
  /** The keys that the handler's other Zod objects take from the arguments as they came. */
  parsedElsewhere?: ArgumentUse[];
  validation: TracedValidation;
}

export type TracedSite = Site<TracedTool>;
