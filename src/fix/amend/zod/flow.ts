import type * as t from "@babel/types";
import {
  isCall,
  isFunction,
  isMember,
  keyName,
  lastName,
  parentOf,
  propertyNamed,
  unwrap,
  type Call,
} from "../../../syntax/ast.js";
import { textOf, type At } from "../../../syntax/parse.js";
import { referencesTo } from "../../../syntax/references.js";
import { ZodUses } from "./uses.js";

const BUILDS_SCHEMA =
  /^(?:(?:strict|loose)?object|array|tuple|record|(?:discriminated)?union|intersection|lazy|preprocess|optional|nullable|nullish|extend|merge|pick|omit|partial|or|and|pipe|catchall|rest|withChecks|zodToJsonSchema|toJSONSchema)(?:Type)?\d*$/i;
const HOLDS_PARTS = /^(?:shape|element|options|unwrap|(?:key|value)(?:Type|Schema))$/;
const OF_CLASS =
  /^(?:shape|element|(?:key|value)(?:Type|Schema)|(?:safeE|e)xtend|merge|pick|omit|partial|required|strict|strip|passthrough|loose|catchall|keyof)$/;
const OF_STRING =
  /^(?:min|max|length|nonempty|regex|trim|to\w+Case|includes|(?:starts|ends)With|email|url|emoji|uuid|nanoid|cuid2?|ulid|base64\w*|jwt|ip|cidr|date\w*|time|duration|(?:min|max)Length)$/;
const INTERNALS = /^(?:_?def|_zod)$/;
const PARSES = /^(?:(?:safe)?(?:parse|decode|encode)(?:Async)?|spa)$/i;
const INPUT_KEY = /^(?:input|args|arguments|params|parameters?|tool)_?(?:schema|shape|zod)$|^parameters$/i;
const SCHEMA_KEY = /^(?:(?:zod)?schema|shape|input|args|params|validator)$/i;
const VISITS = /^(?:map|flatMap|forEach)$/;
const TOOL_KEYS = ["description", "handler", "execute", "run"];
const OUTPUT = /output|response|result|returns/i;
const PASSES_ON = /^(?:ArrayExpression|SpreadElement|ObjectExpression|(?:Conditional|Logical|Sequence)Expression)$/;

const functionAround = (at: At): At =>
  isFunction(at.node) || at.node.type === "Program" ? at : functionAround(parentOf(at));

/** Follows a schema forward through the source, to tell whether anything but a tool's input is held to it. */
export class Flow {
  /** Whether a type was written for something on the way, which only the schema's present class may fit. */
  passesAnnotation = false;
  /** Where it leaves the tools' inputs. Undefined where it never does. */
  otherUse: { at: At; isPublicExport?: boolean } | undefined;
  /** Where code asks it for something that only an object or a record has, and a wrapper around it would not. */
  classUse: At | undefined;
  /** Where code asks it for something that only a string has. */
  stringUse: At | undefined;
  /** How many other schemas lie around it at the expression that is being followed. */
  #depth = 0;
  readonly #seen = new Map<t.Node, Set<string>>();

  constructor(
    private readonly uses: ZodUses,
    start: At,
  ) {
    this.classUse = this.stringUse = uses.inspectionOf(start.node);
    this.#endsInInputs(start);
  }

  /** `keys` lead from the value of `at` to the schema, where that is inside plain objects. */
  #endsInInputs(at: At, keys: readonly string[] = [], depth = this.#depth): boolean {
    const [seen, state] = [this.#seen.get(at.node) ?? new Set<string>(), `${Math.min(depth, 4)} ${keys.join()}`];
    if (seen.has(state)) return true;
    this.#seen.set(at.node, seen.add(state));
    const outer = this.#depth;
    this.#depth = depth;
    const ends = keys.length <= 8 && this.#throughParent(at, keys);
    this.#depth = outer;
    if (!ends) this.otherUse ??= { at: parentOf(at) };
    return ends;
  }

  #throughParent(at: At, keys: readonly string[]): boolean {
    const parent = parentOf(at);
    const { node, file } = parent;
    if (unwrap(node) !== node || PASSES_ON.test(node.type)) return this.#endsInInputs(parent, keys);
    if (isMember(node)) return this.#throughMember({ file, node }, keys);
    if (isCall(node) && node.callee === at.node) return this.#endsInInputs(parent, keys);
    if (isCall(node)) return this.#throughCall({ file, node }, at, keys);
    if (node.type === "NewExpression") return this.#isRegistration({ file, node }, at);
    switch (node.type) {
      case "VariableDeclarator":
        this.passesAnnotation ||= "typeAnnotation" in node.id && !!node.id.typeAnnotation;
        return this.#throughBinding({ file, node: node.id }, parentOf(parent), keys);
      case "AssignmentExpression":
        return node.left === at.node || this.#throughAssignment({ file, node }, keys);
      case "ObjectProperty":
      case "ClassProperty":
        return this.#throughProperty({ file, node }, keys);
      case "ReturnStatement":
      case "ArrowFunctionExpression":
        return this.#throughReturn(parent, keys);
      case "ExportSpecifier":
        return this.#throughExport(parent, keyName(node.exported, false) as string, keys);
      case "ExportDefaultDeclaration":
        return this.#throughExport(parent, "default", keys);
      default:
        return node.type.startsWith("TS") || node.type === "ExpressionStatement";
    }
  }

  #throughMember(member: At<t.MemberExpression | t.OptionalMemberExpression>, keys: readonly string[]): boolean {
    const name = keyName(member.node.property, member.node.computed);
    if (keys.length > 0) return (name !== undefined && name !== keys[0]) || this.#endsInInputs(member, keys.slice(1));
    if (PARSES.test(name ?? "")) return this.uses.isEntrance(parentOf(member).node);
    const isField = lastName(member.node.object) === "shape";
    if (INTERNALS.test(name ?? "") || (this.#depth === 0 && !isField && OF_CLASS.test(name ?? "")))
      this.classUse ??= member;
    if (INTERNALS.test(name ?? "") || (this.#depth === 0 && !isField && OF_STRING.test(name ?? "")))
      this.stringUse ??= member;
    const depth = HOLDS_PARTS.test(name ?? "") ? Math.max(this.#depth - 1, 0) : this.#depth;
    return name === "description" || this.#endsInInputs(member, [], depth);
  }

  #throughCall(call: At<Call>, argument: At, keys: readonly string[]): boolean {
    const { node } = call;
    if (BUILDS_SCHEMA.test(lastName(node.callee) ?? "")) return this.#endsInInputs(call, [], this.#depth + 1);
    if (this.uses.isEntrance(argument.node)) return true;
    if (this.uses.givesArgumentBack(node) && !this.#isRegistration(call, argument))
      return this.#endsInInputs(call, keys);
    const listing = /^Object\.(keys|values|entries)$/.exec(textOf({ file: call.file, node: node.callee }))?.[1];
    if (listing && keys.length > 0) return listing === "keys" || this.#throughListing(call, listing, keys.slice(1));
    if (this.uses.usesOf(node).length > 0 || this.#isInputProperty(parentOf(call))) return this.#endsInInputs(call);
    return this.#isRegistration(call, argument);
  }

  /** Follows each schema of `Object.entries(schemas)` into the loop or the callback that takes it. */
  #throughListing(call: At<Call>, listing: string, keys: readonly string[]): boolean {
    const parent = parentOf(call);
    const { node } = isMember(parent.node) ? parentOf(parent) : parent;
    const [callback] = isCall(node) && VISITS.test(lastName(node.callee) ?? "") ? node.arguments : [];
    const declared = node.type === "ForOfStatement" && node.left.type === "VariableDeclaration" ? node.left : undefined;
    const item = callback && isFunction(callback) ? callback.params[0] : declared?.declarations[0]?.id;
    const schema = listing === "values" ? item : item?.type === "ArrayPattern" && item.elements[1];
    return !!schema && this.#throughBinding({ file: call.file, node: schema }, call, keys);
  }

  /** Whether a call is the user's own way to define a tool, of which the first schema is taken for the input. */
  #isRegistration(call: At<Call | t.NewExpression>, argument: At): boolean {
    const { file, node } = call;
    const name = lastName(argument.node) ?? "";
    const before = node.arguments.slice(0, node.arguments.indexOf(argument.node as t.Expression));
    const mayBeSchema = (one: t.Node): boolean =>
      !one.type.endsWith("Literal") && /schema|shape|\.object\(|^\{/i.test(textOf({ file, node: one }));
    if (before.some(mayBeSchema) || OUTPUT.test(name)) return false;
    if (before.some((one) => one.type === "StringLiteral" && this.uses.toolsNamed(one.value).length > 0)) return true;
    const makesTool =
      node.callee.type === "Super" || /tool/i.test(lastName(node.callee) ?? "") || node.arguments.some(isFunction);
    return makesTool && this.uses.isRootName(name) && this.uses.runsAtStart(functionAround(call).node);
  }

  #isInputProperty(property: At): boolean {
    const { node } = property;
    if (node.type !== "ObjectProperty" && node.type !== "ClassProperty") return false;
    const key = keyName(node.key, node.computed) ?? "";
    const { node: owner } = parentOf(property);
    const isTool = owner.type === "ObjectExpression" ? TOOL_KEYS.some((one) => propertyNamed(owner, one)) : true;
    // In a shape, these are names of fields.
    const isField = key !== "inputSchema" && this.#isInShape(property);
    return !isField && (INPUT_KEY.test(key) || (SCHEMA_KEY.test(key) && isTool));
  }

  #isInShape(property: At): boolean {
    const value = property.node.type === "ObjectProperty" && property.node.value;
    // A raw shape has no `z.object` around it.
    if (value && this.uses.usesOf(value).some(({ node }) => node.path.length > 0)) return true;
    const { node } = parentOf(parentOf(property));
    return isCall(node) && BUILDS_SCHEMA.test(lastName(node.callee) ?? "");
  }

  #throughProperty(property: At<t.ObjectProperty | t.ClassProperty>, keys: readonly string[]): boolean {
    if (this.#isInputProperty(property)) return true;
    const { node } = property;
    const key = keyName(node.key, node.computed);
    if (node.type === "ClassProperty" || (key === "outputSchema" && !this.#isInShape(property))) return false;
    return this.#endsInInputs(parentOf(property), key === undefined ? keys : [key, ...keys]);
  }

  #throughReturn(from: At, keys: readonly string[]): boolean {
    const at = functionAround(from);
    const { node, file } = at;
    this.passesAnnotation ||= "returnType" in node && !!node.returnType;
    if (node.type === "FunctionDeclaration")
      return !!node.id && this.#throughBinding({ file, node: node.id }, at, keys);
    if (node.type !== "ObjectMethod") return node.type.endsWith("Expression") && this.#endsInInputs(at, keys);
    return this.#endsInInputs(parentOf(at), [keyName(node.key, node.computed) ?? "", ...keys]);
  }

  #throughBinding(id: At, declaration: At, keys: readonly string[]): boolean {
    const { node, file } = id;
    if (node.type === "ObjectPattern") {
      return node.properties.every((one) => {
        if (one.type === "RestElement") return this.#throughBinding({ file, node: one.argument }, declaration, keys);
        const isOther = keys.length > 0 && keyName(one.key, one.computed) !== keys[0];
        return isOther || this.#throughBinding({ file, node: one.value }, declaration, keys.slice(1));
      });
    }
    if (node.type !== "Identifier") return false;
    const { type } = parentOf(declaration).node;
    if (type.startsWith("Export") && !this.#throughExport(id, type.includes("Default") ? "default" : node.name, keys))
      return false;
    return referencesTo(id, node.name).every((reference) => this.#endsInInputs(reference, keys));
  }

  #throughAssignment(assignment: At<t.AssignmentExpression>, keys: readonly string[]): boolean {
    const { file, node } = assignment;
    const target = { file, node: node.left };
    const text = textOf(target);
    const name = lastName(node.left) ?? "";
    if (text === "module.exports") return keys[0] !== undefined && this.#throughExport(target, keys[0], keys.slice(1));
    if (/^(?:module\.)?exports\.\w+$/.test(text)) return this.#throughExport(target, name, keys);
    return isMember(node.left) ? name === "inputSchema" : this.#throughBinding(target, assignment, keys);
  }

  #throughExport(at: At, name: string, keys: readonly string[]): boolean {
    const readers = this.uses.readersOf(at.file, name);
    if (!readers) this.otherUse ??= { at, isPublicExport: true };
    return readers?.every((use) => this.#endsInInputs(use, keys)) ?? false;
  }
}
