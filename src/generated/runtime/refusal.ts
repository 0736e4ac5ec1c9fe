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
    const lines = found.slice(0, 6).map((issue) => {
      const steps = issue.path.map((key) => clipText(key, 50));
      if (steps.length > 8) steps.splice(4, steps.length - 7, "…");
      const field = steps.join(".") || "arguments";
      const problem = describeProblem(issue, schema, valueAt(args, issue.path));
      return \`\${issue.isAlternative ? "or " : ""}\${field}: \${problem}\`;
    });
    return found.length > lines.length ? [...lines, "and more"] : lines;
  }`,

  describeProblem: `function describeProblem(issue«: ToolIssue», schema«: unknown», value«: unknown»)«: string» {
    const { code, path, message, keys } = issue;
    const isMissing = value === undefined && (code !== "custom" || message === "Required");
    if (isMissing) return "missing, but required";
    if (!keys) return clipText(message.replace(/^Invalid input: |, received '[^]*/g, ""), 300);

    const unknown = new Set(keys);
    const known = Object.keys(value ?? {}).filter((key) => !unknown.has(key));
    const allowed = shapesAt(schema, path).find((all) => known.every((key) => all.includes(key)));
    const named = keys.slice(0, 5).map((key) => \`"\${clipText(key, 50)}"\`);
    if (keys.length > named.length) named.push("…");
    const hint = allowed ? \` (allowed: \${clipText(allowed.join(", "), 600) || "none"})\` : "";
    return \`unknown \${keys.length > 1 ? "keys" : "key"} \${named.join(", ")}\${hint}\`;
  }`,

  flattenIssues: `/** Replaces the failure of a union with those of the branches that came closest. */
  function flattenIssues(issues«: ToolIssue[]», base«: PropertyKey[]» = [])«: ToolIssue[]» {
    return issues.flatMap((issue) => {
      const path = [...base, ...issue.path];
      const branches = issue.errors?.map((branch) => flattenIssues(branch, path)) ?? issue.unionErrors?.map((branch) => flattenIssues(branch.issues));
      if (!branches?.length) return [{ ...issue, path }];

      const isWrongType = (it«: ToolIssue») => it.code === "invalid_type" && it.path.length === path.length;
      const distances = branches.map((branch) => (branch.some(isWrongType) ? Infinity : branch.length));
      const closest = branches.filter((_, index) => distances[index] === Math.min(...distances));
      for (const [first] of closest.slice(1)) if (first) first.isAlternative = true;
      return closest.flat();
    });
  }`,

  shapesAt: `/** The keys of each object schema that can apply at \`path\`, on Zod 3 and 4. */
  function shapesAt(schema«: unknown», path«: PropertyKey[]»)«: string[][]» {
    if (!schema) return [];
    const { shape, element, _def: def } = Object(schema);
    const [key, ...rest] = path;
    if (shape) return key === undefined ? [Object.keys(shape)] : shapesAt(valueAt(shape, [key]) ?? def.catchall, rest);
    if (element ?? def.valueType) return shapesAt(element ?? def.valueType, rest);
    const wrapped = def.innerType ?? def.schema ?? def.getter?.();
    const inner«: unknown[]» = def.options ?? [wrapped, def.in, def.out];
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
