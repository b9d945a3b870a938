import { draft } from "../task/decide.ts";
import type { Revision } from "../task/events.ts";
import { refuse } from "../task/refusal.ts";
import { shownRevision } from "../task/state.ts";
import { parseContract } from "../tcaf/contract.ts";
import { withFiles } from "../tcaf/print.ts";
import { resolveChosen } from "../workspace/resolve.ts";
import type { IntentOf } from "./intents.ts";
import type { OpenTask } from "./open-task.ts";
import { readRevision, terms } from "./revision.ts";

export async function editContract(open: OpenTask, text: string): Promise<void> {
  const shown = shownRevision(open.task);
  if (text === shown?.text) return;
  const revision = await readRevision(open.target, text, "developer", shown);
  await open.record(draft(open.task, { type: "drafted", revision }));
}

export function tick(open: OpenTask, { path, ticked }: IntentOf<"tick">): Promise<void> {
  const { listed, files } = listing(open, path);
  return relist(open, { files: listed.filter((each) => (each === path ? ticked : files.includes(each))) });
}

export function move(open: OpenTask, { path, by }: IntentOf<"move">): Promise<void> {
  const shown = listing(open, path);
  const from = shown.listed.indexOf(path);
  const listed = shown.listed.toSpliced(from, 1).toSpliced(Math.max(0, from + by), 0, path);
  return relist(open, { listed, files: listed.filter((each) => shown.files.includes(each)) });
}

/** With `replacing`, the paths stand for that unresolved entry; no paths just drops it. */
export async function addFiles(open: OpenTask, { paths, replacing }: IntentOf<"addFiles">): Promise<void> {
  const shown = listing(open);
  const added = await Promise.all(paths.map((path) => resolveChosen(open.target, path)));
  const listed = [...new Set([...shown.listed, ...added])];
  return relist(open, {
    listed,
    files: listed.filter((path) => shown.files.includes(path) || added.includes(path)),
    unresolved: shown.unresolved.filter((entry) => entry.text !== replacing),
  });
}

function listing(open: OpenTask, path?: string): Revision {
  const shown = shownRevision(open.task) ?? refuse("There is no contract yet.");
  return path === undefined || shown.listed.includes(path) ? shown : refuse(`${path} is not in the contract.`);
}

function relist(open: OpenTask, change: Partial<Pick<Revision, "listed" | "files" | "unresolved">>): Promise<void> {
  const { listed, files, unresolved, text: before } = { ...listing(open), ...change };
  const left = unresolved.map((entry) => entry.text);
  const text = withFiles(before, files, left);
  const revision: Revision = { text, by: "developer", listed, files, unresolved, ...terms(parseContract(text)) };
  return open.record(draft(open.task, { type: "drafted", revision }));
}
