import { tool } from "ai";
import { lend } from "library";
import { z } from "zod";

export const lendBook = tool({
  parameters: z.object({ title: z.enum(["Emma", "Kim"]) }).strict(),
  execute: async ({ title }) => lend(title),
});
