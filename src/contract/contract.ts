import * as z from "zod";

export const fileChange = z.object({
  path: z.string().describe("One file, from the project's root"),
  action: z.enum(["edit", "create", "delete", "move", "generate"]),
  change: z.string().describe("Exactly what to do in this file"),
  from: z.string().optional().describe("For move"),
  command: z.string().optional().describe("For generate"),
});

export const commandCheck = z.object({ command: z.string() });
export const manualCheck = z.object({ manual: z.string() });

/** What the model submits, the developer approves and the journal keeps. The descriptions are for the model. */
export const contractSchema = z.object({
  goal: z.string().describe("One sentence"),
  findings: z.string().optional().describe("What you learned that the writer of each file needs"),
  files: z.array(fileChange),
  checks: z.array(z.union([commandCheck, manualCheck])).optional(),
  criteria: z.array(z.string()).optional().describe("Results that can be observed"),
  allowed: z.string().optional(),
  forbidden: z.string().optional(),
});

export type Contract = z.infer<typeof contractSchema>;
export type FileChange = z.infer<typeof fileChange>;
