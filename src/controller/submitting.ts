import { lstat } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import * as z from "zod";
import { type Contract, contractSchema } from "../contract/contract.ts";
import { type Entry, fileChangeOf, outlineOf, type Revision } from "../contract/revision.ts";
import { messageOf } from "../errors.ts";
import { contractIn, plainContract, readContract } from "../replies/contract.ts";
import { within } from "../workspace/files/paths.ts";
import type { Target } from "../workspace/target.ts";
import { FURTHER_TRIES, jsonSchemaOf, type Listener } from "./listener.ts";
import { revise } from "./revision.ts";

/** INSPECT's end. A contract in TCAF's text is no concern of this: it is read once the session is over. */
export function contractListener(target: Target, earlier: Revision | undefined): Listener {
  let tries = 0;

  /** Throws the remedy. What is still in doubt after the last try is left to the developer. */
  async function take(input: unknown): Promise<void> {
    const { data, error } = readContract(input);
    if (error) {
      listener.misshapen++;
      throw new Error(`${z.prettifyError(error)}\nGive the whole contract again.`);
    }
    const { revision, faults } = await submitted(target, data, earlier);
    listener.answer = { revision };
    if (faults.length && tries++ < FURTHER_TRIES)
      throw new Error(`${faults.join("\n")}\nGive the whole contract again.`);
  }

  const listener: Listener = {
    misshapen: 0,
    replySchema: z.toJSONSchema(plainContract),
    tools: [
      {
        name: "submit_contract",
        description: "End this step with the plan for the developer to approve. Only its files can then be written.",
        inputSchema: jsonSchemaOf(contractSchema),
        endsRun: true,
        describe: () => "Submit the contract",
        run: (input) => take(input).then(() => "The developer will review the contract."),
      },
    ],
    async hear(text) {
      const contract = contractIn(text);
      if (contract === undefined || listener.misshapen > FURTHER_TRIES) return undefined;
      return take(contract).then(() => undefined, messageOf);
    },
  };
  return listener;
}

/** A correction keeps what the earlier revision said and the new one is silent on. */
export async function submitted(target: Target, contract: Contract, earlier?: Revision) {
  const { terms, entries, ...outline } = outlineOf(contract);
  const { files, findings, ...before } = earlier?.contract ?? {};
  const kept = earlier && { fields: earlier.fields, checkMode: earlier.checkMode };
  const meant = await Promise.all(entries.map((entry) => withoutInventedFolder(target, rooted(target, entry))));
  const { revision, doubts } = await revise(
    target,
    { ...outline, ...kept, terms: { ...before, ...terms }, entries: meant },
    "model",
    earlier,
  );
  const faults = doubts.map(({ text, reason, candidates }) => `${text}: ${reason} ${candidates.join(", ")}`.trim());
  for (const file of revision.contract.files) {
    const exists = await isThere(target, file.path);
    if (exists && file.action === "create") file.action = "edit";
    if (!exists && file.action !== "create" && !fileChangeOf(earlier, file.path)) {
      faults.push(`${file.path} does not exist. Name a file of the project, or set its action to create.`);
    }
  }
  return { revision, faults };
}

const isThere = ({ root }: Target, path: string) => lstat(join(root, path)).then(Boolean, () => false);

/**
 * A small model puts a folder of its own, such as path/to/, before a real path, and repeats it when told. If it means a
 * file that exists, and the project has no such folder, the rest of the path is what the developer is shown.
 */
async function withoutInventedFolder(target: Target, entry: Entry): Promise<Entry> {
  const names = entry.path?.split("/").filter((name) => name !== ".") ?? [];
  const isOfExisting = entry.action === "edit" || entry.action === "delete";
  if (
    !isOfExisting ||
    names.length > 12 ||
    names.some((name) => /^(?:\.\.|~|\w:)?$/.test(name)) ||
    (await isThere(target, names[0] ?? ""))
  )
    return entry;
  for (let from = 1; from < names.length; from++) {
    const path = `./${names.slice(from).join("/")}`;
    if (await isThere(target, path)) return { ...entry, path };
  }
  return entry;
}

/** Models write the project's root as "/". A pattern names no file. */
export function rooted({ root }: Target, entry: Entry): Entry {
  const fromRoot = (path: string) =>
    isAbsolute(path) && within(root, path) !== undefined ? path : path.trim().replace(/^\/(?!\/)/, "./");
  const path = entry.path && !/[*?]|\{.*,.*\}/.test(entry.path) ? fromRoot(entry.path) : undefined;
  return { ...entry, path, from: entry.from && fromRoot(entry.from) };
}
