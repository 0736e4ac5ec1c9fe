/** The code that words a refusal, by name. What stands between « and » is for TypeScript only. */
export const REFUSAL_CODE: Record<string, string> = {
  ToolInput: `«type ToolInput<T> =
    | { success: true; data: T; refusal?: undefined; message?: undefined }
    | { success: false; data?: undefined; refusal: { isError: true; content: { type: "text"; text: string }[] }; message: string };»`,

  ToolIssue: `«type ToolIssue = {
    code: string;
    path: PropertyKey[];
    message: string;
    keys?: string[];
    errors?: ToolIssue[][];
    unionErrors?: { issues: ToolIssue[] }[];
    isAlternative?: boolean;
  };»`,

  refuseCall: `function refuseCall(name«: unknown», problems«: string[]»)«: ToolInput<never>» {
    const message = [\`Invalid arguments for \${clipText(name, 100)}:\`, ...problems].join("\\n- ");
    return { success: false, refusal: { isError: true, content: [{ type: "text", text: message }] }, message };
  }`,

  describeIssues: `function describeIssues(issues«: ToolIssue[]», schema«: unknown», args«: unknown»)«: string[]» {
    const found = flattenIssues(issues.slice(0, 20));
    const lines = found.slice(0, 6).map(({ code, path, message, keys, isAlternative }) => {
      const steps = path.map((key) => clipText(key, 50));
      if (steps.length > 8) steps.splice(4, steps.length - 7, "…");
      const field = \`\${isAlternative ? "or " : ""}\${steps.join(".") || "arguments"}\`;
      const value = valueAt(args, path);
      if (value === undefined && (code !== "custom" || message === "Required")) return \`\${field}: missing, but required\`;
      if (!keys) return \`\${field}: \${clipText(message.replace(/^Invalid input: |, received '[^]*/g, ""), 300)}\`;
      const unknown = keys.slice(0, 5).map((key) => \`"\${clipText(key, 50)}"\`).join(", ");
      const allowed = shapesAt(schema, path).find((known) => Object.keys(Object(value)).length - keys.length === known.filter((key) => valueAt(value, [key]) !== undefined).length);
      const hint = allowed ? \` (allowed: \${clipText(allowed.join(", "), 400) || "none"})\` : "";
      return \`\${field}: unknown \${keys.length > 1 ? "keys" : "key"} \${unknown}\${keys.length > 5 ? ", …" : ""}\${hint}\`;
    });
    return found.length > lines.length ? [...lines, "and more"] : lines;
  }`,

  flattenIssues: `/** Replaces the failure of a union with those of the branches that came closest. */
  function flattenIssues(issues«: ToolIssue[]», base«: PropertyKey[]» = [])«: ToolIssue[]» {
    return issues.flatMap((issue) => {
      const path = [...base, ...issue.path];
      const branches = issue.errors?.map((branch) => flattenIssues(branch, path)) ?? issue.unionErrors?.map((branch) => flattenIssues(branch.issues));
      if (!branches?.length) return [{ ...issue, path }];
      const distance = (branch«: ToolIssue[]») => branch.some((each) => each.code === "invalid_type" && each.path.length === path.length) ? Infinity : branch.length;
      const closest = Math.min(...branches.map(distance));
      return branches
        .filter((branch) => distance(branch) === closest)
        .flatMap((branch, rank) => branch.map((each, index) => (rank > 0 && index === 0 ? { ...each, isAlternative: true } : each)));
    });
  }`,

  shapesAt: `/** The keys of each object schema that can apply at \`path\`, on Zod 3 and 4. */
  function shapesAt(schema«: unknown», path«: PropertyKey[]»)«: string[][]» {
    if (!schema) return [];
    const { shape, element, _def: def } = Object(schema);
    const [key, ...rest] = path;
    if (shape) return key === undefined ? [Object.keys(shape)] : shapesAt(valueAt(shape, [key]) ?? def.catchall, rest);
    if (element) return shapesAt(element, rest);
    const inner«: unknown[]» = def.options ?? [def.innerType, def.schema, def.in, def.out, def.getter?.()];
    return inner.flatMap((each) => shapesAt(each, path));
  }`,

  valueAt: `function valueAt(root«: unknown», path«: PropertyKey[]»)«: unknown» {
    return path.reduce«<unknown>»((value, key) => Object.getOwnPropertyDescriptor(value ?? {}, key)?.value, root);
  }`,

  clipText: `function clipText(value«: unknown», limit«: number»)«: string» {
    const text = String(value);
    return text.slice(0, limit).replace(/\\s/g, " ") + (text.length > limit ? "…" : "");
  }`,
};
