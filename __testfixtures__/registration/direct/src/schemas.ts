export const renameSchema = {
  type: "object",
  properties: { from: { type: "string" }, to: { type: "string", maxLength: 8 } },
  required: ["from", "to"],
};
export const VERSION = "1.0.0";
