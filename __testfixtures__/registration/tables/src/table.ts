export interface Row {
  name: string;
  description: string;
  schema: Record<string, unknown>;
  run: (args: any) => Promise<{ content: { type: "text"; text: string }[] }>;
}

export const say = (text: string) => ({ content: [{ type: "text" as const, text }] });
const objectOf = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });

export const rows: Row[] = [
  {
    name: "greet",
    description: "Greets",
    schema: { who: { type: "string" } },
    run: async (args) => say(`hello ${args.who}`),
  },
  {
    name: "double",
    description: "Doubles",
    schema: objectOf({ n: { type: "integer" } }),
    run: async ({ n }) => say(String(n * 2)),
  },
];
