import type { TextEdit } from "../model/change.js";
import type { Fix, Intent, Remedy } from "../model/issue.js";
import type { Config } from "../model/settings.js";
import type { Site, Survey, Tool } from "../model/site.js";
import { joinAmendments } from "../model/amendment.js";
import type { At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { once } from "../workspace/cache.js";
import { amend, setKeys } from "./amend/index.js";
import { NOT_ADVERTISED, withinLimits } from "./amend/limits.js";
import { ZodUses } from "./amend/zod/uses.js";
import { bindParameters } from "./bind-parameters.js";
import { cloneSource } from "./clone-source.js";
import { encodeComponent } from "./encode-component.js";
import { whyNotEnforce } from "./enforce.js";
import { addNeverDefault } from "./never-default.js";

/** What carrying out a fix takes. */
export interface FixPlan extends Pick<Fix, "unsafe" | "review"> {
  edits?: TextEdit[];
  /** Whether the site is to enforce the tool's schema, once no edits are left. */
  enforce?: boolean;
  /** Whether the guard at the connection is to close it, by being added or brought up to date. */
  connect?: boolean;
  /** Whether the edits close raw shapes where their server is made, and leave their calls as they are. */
  isAtServer?: boolean;
  /** A use of an import that the edits take away. The import goes with the last one. */
  frees?: At;
}

/** A remedy once it is known whether its fix can be made. */
export interface PlannedRemedy extends Omit<Remedy, "fix" | "guard"> {
  plan?: FixPlan;
}

/** `reason` is a clause that says why a schema cannot be changed. `advice` is whole sentences. */
type Outcome = Pick<FixPlan, "edits" | "enforce" | "frees"> & { reason?: string; advice?: string };

/** Turns what rules intend into edits, or into advice that says why there can be none. */
export class Planner {
  readonly zodUses = once(() => new ZodUses(this.project, this.config, this.survey));

  constructor(
    readonly project: Project,
    private readonly config: Config,
    private readonly survey: Survey,
  ) {}

  plan({ fix, advice, coveredBy }: Remedy, site: Site, tool: Tool): PlannedRemedy {
    if (!fix) return { advice, coveredBy };
    const { unsafe, review, byHand } = fix;
    const outcome = this.#carryOut(fix.intent, site, tool);
    if (outcome.edits || outcome.enforce) {
      const { edits, enforce, frees } = { ...(fix.also && this.#carryOut(fix.also, site, tool)), ...outcome };
      return { advice, coveredBy, plan: { edits, enforce, frees, unsafe, review } };
    }
    if (fix.otherwise) return this.plan(fix.otherwise, site, tool);
    return { advice: outcome.reason ? `${byHand}: ${outcome.reason}.` : (outcome.advice ?? advice), coveredBy };
  }

  #carryOut(intent: Intent, site: Site, tool: Tool): Outcome {
    switch (intent.do) {
      case "enforce": {
        const advice = whyNotEnforce(site, tool, this.project, this.config);
        return advice ? { advice } : { enforce: true };
      }
      case "renew-guard":
        return {};
      case "amend":
        return joinAmendments(
          intent.changes.map((wanted) => {
            const change = withinLimits(wanted, intent.schema, tool, this.config);
            return typeof change === "string" ? { reason: change } : amend(this, intent.schema, change);
          }),
        );
      case "declare":
        return this.config.advertise ? setKeys(this, intent.schema, intent.change) : { reason: NOT_ADVERTISED };
      case "clone-merge":
        return cloneSource(intent, this.project.pkg);
      case "encode":
        return { edits: encodeComponent(intent) };
      case "bind-sql":
        return { edits: bindParameters(intent.query) };
      case "never-default":
        return { edits: addNeverDefault(intent.at, this.project.pkg) };
    }
  }
}
