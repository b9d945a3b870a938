import * as z from "zod";

export const replacements = z.array(
  z.object({ find: z.string(), with: z.string(), wholeWord: z.boolean().optional() }),
);

export const fileChange = z.object({
  path: z.string().describe("One file, from the project's root"),
  action: z.enum(["edit", "create", "delete", "move", "generate"]),
  change: z.string().describe("Exactly what to do in this file"),
  from: z.string().optional().describe("For move"),
  command: z.string().optional().describe("For generate"),
  needs: z
    .array(z.string())
    .optional()
    .describe("Paths of the earlier files whose drafts this file's writer must see. Left out: all of them"),
  read: z
    .array(z.string())
    .optional()
    .describe("Paths of other existing files that its writer must see, such as a module that it will use"),
  replace: replacements
    .optional()
    .describe("For an edit that is only this: change is then just its title. Literal, every occurrence, in order"),
});

export const commandCheck = z.object({ command: z.string() });
export const manualCheck = z.object({ manual: z.string() });

/** What the model submits, the developer approves and the journal keeps. The descriptions are for the model. */
export const contractSchema = z.object({
  goal: z.string().describe("One sentence"),
  findings: z.string().optional().describe("What you learned that the developer, or the writer of a file, needs"),
  files: z.array(fileChange),
  format: z
    .string()
    .optional()
    .describe(
      "The project's formatter, if it has one, as a command that rewrites these files. It runs before the checks",
    ),
  checks: z.array(z.union([commandCheck, manualCheck])).optional(),
  criteria: z.array(z.string()).optional().describe("Results that can be observed"),
  allowed: z.string().optional(),
  forbidden: z.string().optional(),
});

export type Contract = z.infer<typeof contractSchema>;
export type FileChange = z.infer<typeof fileChange>;

/** Replacements in words, for a person or a model. */
export const describeReplacements = (replace: FileChange["replace"] = []) =>
  replace
    .map(
      (each) =>
        `Replace ${each.wholeWord ? "the word" : "every"} ${JSON.stringify(each.find)} with ${JSON.stringify(each.with)}.`,
    )
    .join(" ");

/** An entry that is asked for more than its replacements needs a model, so they become a part of its instruction. */
export function inWords<Entry extends Pick<FileChange, "change" | "replace">>({ replace, ...entry }: Entry) {
  return { ...entry, change: [describeReplacements(replace), entry.change].filter(Boolean).join("\n") };
}
