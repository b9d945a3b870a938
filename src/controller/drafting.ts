import { fileChangeOf, listedPaths, type Revision } from "../contract/revision.ts";
import { draft } from "../task/decide.ts";
import { refuse } from "../task/refusal.ts";
import { shownRevision } from "../task/state.ts";
import { readOutline } from "../tcaf/outline.ts";
import { contractText } from "../tcaf/print.ts";
import { joined, resolveChosen } from "../workspace/files/resolve.ts";
import type { IntentOf } from "./intents.ts";
import type { OpenTask } from "./open-task.ts";
import { revise } from "./revision.ts";

export async function editContract(open: OpenTask, text: string): Promise<void> {
  const shown = shownRevision(open.task);
  if (shown && text === contractText(shown)) return;
  const { revision } = await revise(open.target, readOutline(text), "developer", shown);
  await open.record(draft(open.task, { type: "drafted", revision }));
}

export function tick(open: OpenTask, { path, ticked }: IntentOf<"tick">): Promise<void> {
  const shown = listing(open, path);
  return relist(open, {
    ...shown,
    files: ticked ? [...shown.files, path] : shown.files.filter((each) => each !== path),
    chosen: [...(shown.chosen ?? []), path],
  });
}

export function move(open: OpenTask, { path, by }: IntentOf<"move">): Promise<void> {
  const shown = listing(open, path);
  const from = listedPaths(shown).indexOf(path);
  const files = [...shown.contract.files];
  files.splice(Math.max(0, from + by), 0, ...files.splice(from, 1));
  return relist(open, { ...shown, contract: { ...shown.contract, files } });
}

/** With `replacing`, the paths stand for that unresolved entry and take its instruction; no paths just drops it. */
export async function addFiles(open: OpenTask, { paths, replacing }: IntentOf<"addFiles">): Promise<void> {
  const shown = listing(open);
  const added = new Set(await Promise.all(paths.map((path) => resolveChosen(open.target, path))));
  const entry = shown.unresolved.find(({ text }) => text === replacing);
  const files = new Map(shown.contract.files.map((file) => [file.path, file]));
  for (const path of added) {
    const action = entry?.action ?? files.get(path)?.action ?? "edit";
    files.set(path, joined(files.get(path), { path, action, change: entry?.change ?? "" }));
  }
  return relist(open, {
    ...shown,
    contract: { ...shown.contract, files: [...files.values()] },
    files: [...shown.files, ...added],
    chosen: [...(shown.chosen ?? []), ...added],
    unresolved: shown.unresolved.filter((entry) => entry.text !== replacing),
  });
}

function listing(open: OpenTask, path?: string): Revision {
  const shown = shownRevision(open.task) ?? refuse("There is no contract yet.");
  return path === undefined || fileChangeOf(shown, path) ? shown : refuse(`${path} is not in the contract.`);
}

/** The revision is no longer what its text says, so the text and the problems found in it are left behind. */
function relist(
  open: OpenTask,
  { contract, files, chosen, unresolved, fields, checkMode, prose }: Revision,
): Promise<void> {
  const ticked = contract.files.flatMap(({ path }) => (files.includes(path) ? path : []));
  const revision: Revision = {
    by: "developer",
    contract,
    files: ticked,
    chosen,
    unresolved,
    fields,
    checkMode,
    problems: [],
    prose,
  };
  return open.record(draft(open.task, { type: "drafted", revision }));
}
