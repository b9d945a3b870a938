import { existsSync, statSync } from "node:fs";
import type { OpenTask } from "../controller/open-task.ts";
import { limits } from "../limits.ts";
import { changedParts } from "../text/compare.ts";
import { fileUri } from "./buffers.ts";
import { type Sides, sidesOf } from "./sides.ts";
import { storedUri } from "./stored-tab.ts";

// The editor takes seconds over the diff of a large file, and pauses every extension while it copies both sides.

const note = "⋯ This is an excerpt. For the whole file,\n⋯ click its name in the sidebar.\n";

/** A proposal, its review and the whole diff usually compare the same two contents. */
const made = new WeakMap<OpenTask, Map<string, [left: string, right: string]>>();

export function isLarge({ task }: OpenTask, path: string): boolean {
  const file = fileUri(task.root, path).fsPath;
  return existsSync(file) && statSync(file).size > limits.largeFileBytes;
}

/** The changed parts as plain text, which no language server finds fault with. What is no text is shown whole. */
export async function excerptOf(open: OpenTask, sides: Sides): Promise<Sides["uris"]> {
  const { path, what, uris, before, after } = sides;
  const known = made.get(open) ?? new Map<string, [string, string]>();
  made.set(open, known);
  const parts = known.get(`${before} ${after}`) ?? (await storeParts(open, sides).catch(() => undefined));
  if (!parts) return uris;
  known.set(`${before} ${after}`, parts);
  // Under one name, the review would get the tab of the proposal that has the same text, and keep its title.
  const name = `${path} (excerpt, ${what})`;
  return [storedUri(open.task, name, parts[0]), storedUri(open.task, name, parts[1])];
}

export const isStale = (open: OpenTask, { path, after }: Sides) => sidesOf(open, path).after !== after;

async function storeParts(open: OpenTask, { path, uris, before, after, encoding }: Sides): Promise<[string, string]> {
  if (uris[1].scheme === "file") await open.store(path);
  const [left, right] = await changedParts(await open.text(before, encoding), await open.text(after, encoding));
  return Promise.all([open.put(note + left), open.put(note + right)]);
}
