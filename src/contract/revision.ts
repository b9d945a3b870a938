import * as z from "zod";
import { type Contract, commandCheck, contractSchema, type FileChange, manualCheck } from "./contract.ts";

const texts = z.array(z.string());

/** A check from a text can have words around its command. Its results are recorded under those. */
const check = z.union([commandCheck.extend({ label: z.string().optional() }), manualCheck]);

/** A contract as it was put before the developer, with its paths resolved. */
export const revisionSchema = z.object({
  by: z.enum(["model", "developer"]),
  /** Its files include the unticked ones, which keep their instructions. */
  contract: contractSchema.extend({ checks: z.array(check).optional() }),
  /** The paths that approval makes writable. */
  files: texts,
  unresolved: z.array(
    z.object({ text: z.string(), reason: z.string(), candidates: texts, change: z.string().optional() }),
  ),
  /** TCAF's further fields, such as Task ID. They are shown and printed, and grant nothing. */
  fields: z.array(z.object({ name: z.string(), value: z.string() })),
  checkMode: z.string(),
  problems: texts,
  /** What a reply said before its contract. */
  prose: z.string().optional(),
  /** The text that it was read from, for the record and the editing tab. */
  text: z.string().optional(),
});

export type Revision = z.infer<typeof revisionSchema>;

/** A wish for a file, before the disk is asked. With no `path` it names no single file. */
export type Entry = Omit<FileChange, "path"> & { text: string; path?: string };

/** A contract from any source, before its entries are resolved. */
export type Outline = Omit<Revision, "by" | "contract" | "files" | "unresolved"> & {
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
  const vague = unresolved.map(({ text, change = "" }): Entry => ({ text, change, action: "edit" }));
  return { terms, entries: [...entries, ...vague], fields, checkMode, problems };
}

export const tickedFiles = ({ contract, files }: Revision) => contract.files.filter(({ path }) => files.includes(path));

export const listedPaths = ({ contract }: Revision) => contract.files.map(({ path }) => path);

export const fileChangeOf = (revision: Revision | undefined, path: string) =>
  revision?.contract.files.find((file) => file.path === path);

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
