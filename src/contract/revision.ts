import * as z from "zod";
import { type Contract, commandCheck, contractSchema, type FileChange, fileChange, manualCheck } from "./contract.ts";

const texts = z.array(z.string());

/** A check from a text can have words around its command. Its results are recorded under those. */
const check = z.union([commandCheck.extend({ label: z.string().optional() }), manualCheck]);

/** `replaces` is for a move to a path whose present file the contract deletes. */
const plannedFile = fileChange.extend({ replaces: z.boolean().optional() });
export type PlannedFile = z.infer<typeof plannedFile>;

/** A contract as it was put before the developer, with its paths resolved. */
export const revisionSchema = z.object({
  by: z.enum(["model", "developer"]),
  /** Its files include the unticked ones, which keep their instructions. */
  contract: contractSchema.extend({ files: z.array(plannedFile), checks: z.array(check).optional() }),
  /** The paths that approval makes writable. */
  files: texts,
  unresolved: z.array(
    fileChange
      .pick({ action: true, change: true })
      .partial()
      .extend({ text: z.string(), reason: z.string(), candidates: texts }),
  ),
  /** Paths that were taken to mean another, so that the developer can be told before they approve. */
  corrected: z.array(z.object({ given: z.string(), path: z.string() })).optional(),
  /** The files that the developer added or ticked. */
  chosen: texts.optional(),
  /** TCAF's further fields, such as Task ID. They are shown and printed, and grant nothing. */
  fields: z.array(z.object({ name: z.string(), value: z.string() })),
  /** Given where the start of its heading holds one of the project's secrets. */
  title: z.string().optional(),
  checkMode: z.string(),
  problems: texts,
  /** What a reply said before its contract. */
  prose: z.string().optional(),
  /** The text that it was read from, for the record and the editing tab. */
  text: z.string().optional(),
});

export type Revision = z.infer<typeof revisionSchema>;

/** A path that an approved revision names. Only the task's decisions make one, and the writer takes no other. */
export type ApprovedPath = string & { readonly approved: unique symbol };

/** A wish for a file, before the disk is asked. With no `path` it names no single file. `given` is a path that `path` corrects. */
export type Entry = Omit<FileChange, "path"> & { text: string; path?: string; given?: string };

/** A contract from any source, before its entries are resolved. */
export type Outline = Omit<Revision, "by" | "contract" | "files" | "unresolved" | "title"> & {
  terms: Omit<Revision["contract"], "files">;
  entries: Entry[];
};

export function outlineOf({ files, ...terms }: Contract): Outline {
  const entries = files.map((file) => ({ ...file, text: file.path }));
  return { terms, entries, fields: [], checkMode: "DEVELOPER_RUN", problems: [] };
}

/** What an amendment starts from. Unticked files are left out. */
export function outlineFrom(revision: Revision): Outline {
  const { fields, checkMode, problems, contract, unresolved } = revision;
  const { terms, entries } = outlineOf({ ...contract, files: tickedFiles(revision) });
  const vague = unresolved.map(({ text, change = "", action = "edit" }): Entry => ({ text, change, action }));
  return { terms, entries: [...entries, ...vague], fields, checkMode, problems };
}

/**
 * A new revision, with what the developer chose in the one before. An unticked file keeps its instruction, and a
 * model's correction neither ticks it nor drops a file that they chose. An amendment asks for just such changes.
 */
export function withChoicesOf(earlier: Revision | undefined, next: Revision, isAmendment: boolean): Revision {
  if (!earlier) return next;
  const isCorrection = next.by === "model" && !isAmendment;
  const isUnticked = (path: string) => fileChangeOf(earlier, path) !== undefined && !earlier.files.includes(path);
  const chosen = (isCorrection && earlier.chosen) || [];
  const retained = earlier.contract.files.filter(
    ({ path }) => !fileChangeOf(next, path) && (isUnticked(path) || chosen.includes(path)),
  );
  const all = [...next.contract.files, ...retained];
  const isTicked = (path: string) =>
    (next.files.includes(path) || chosen.includes(path)) && !(isCorrection && isUnticked(path));
  const files = all.map(({ path }) => path).filter(isTicked);
  return {
    ...next,
    contract: { ...next.contract, files: all },
    files,
    chosen: (next.chosen ?? earlier.chosen)?.filter((path) => files.includes(path)),
    // The text would say otherwise.
    text: files.join("\n") === next.files.join("\n") ? next.text : undefined,
  };
}

/** The text that a task's title is made from. */
export const headingOf = (revision: Revision) => fieldValue(revision, "Title") || revision.contract.goal;

export const tickedFiles = ({ contract, files }: Revision) => contract.files.filter(({ path }) => files.includes(path));

export const listedPaths = ({ contract }: Revision) => contract.files.map(({ path }) => path);

export const fileChangeOf = (revision: Revision | undefined, path: string) =>
  revision?.contract.files.find((file) => file.path === path);

/** The old path of a move, if nothing takes its place. It is listed as a deletion. */
export const isOldPath = (revision: Revision, path: string) =>
  fileChangeOf(revision, path)?.action === "delete" && revision.contract.files.some(({ from }) => from === path);

export const fieldValue = (revision: Pick<Revision, "fields"> | undefined, name: string) =>
  revision?.fields.find((field) => field.name === name)?.value;

/** A check as its results name it. Without a command it is manual. */
export interface NamedCheck {
  text: string;
  command?: string;
}

export const namedChecks = (terms: Outline["terms"] | undefined): NamedCheck[] =>
  (terms?.checks ?? []).map((check) =>
    "manual" in check ? { text: check.manual } : { text: check.label ?? check.command, command: check.command },
  );

export const storedChecks = (checks: NamedCheck[]): z.infer<typeof check>[] =>
  [...new Map(checks.map((check) => [check.text, check])).values()].map(({ text, command }) =>
    command === undefined ? { manual: text } : { command, ...(text !== command && { label: text }) },
  );

/** What a review judges. A contract without criteria is judged by its goal. */
export function criteriaOf(revision: Revision | undefined): string[] {
  const { criteria, goal } = revision?.contract ?? {};
  return criteria?.length ? criteria : [goal || "The goal is met, inside the contract."];
}
