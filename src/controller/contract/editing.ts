import { fileChangeOf, isOldPath, type Revision } from "../../contract/revision.ts";
import { resolveRevision } from "../../project/resolving.ts";
import { revise } from "../../task/decide.ts";
import type { TaskEvent } from "../../task/events.ts";
import type { IntentOf } from "../../task/intents.ts";
import { withItsMoves } from "../../task/moves.ts";
import { refuse } from "../../task/refusal.ts";
import { shownRevision, type Task } from "../../task/state.ts";
import { readOutline } from "../../tcaf/outline.ts";
import { contractText } from "../../tcaf/print.ts";
import { joined, resolveChosen } from "../../workspace/files/resolve.ts";
import type { Target } from "../../workspace/target.ts";
import { merged } from "./merging.ts";

export async function editContract(
  task: Task,
  target: Target,
  { text, base }: IntentOf<"editContract">,
): Promise<TaskEvent[]> {
  const shown = shownRevision(task);
  if (shown && text === contractText(shown)) return [];
  const read = async (written: string) =>
    (await resolveRevision(target, readOutline(written), "developer", shown)).revision;
  const typed = await read(text);
  // A reply that is no contract is edited into one, which replaces the revision.
  const isOvertaken = shown && base !== undefined && base !== contractText(shown) && base !== task.reply?.text;
  return revise(task, {
    type: "contractRevised",
    revision: isOvertaken ? merged(await read(base), typed, shown) : typed,
  });
}

export function tick(task: Task, { path, ticked }: IntentOf<"tick">): TaskEvent[] {
  const shown = listing(task, path);
  const paths = withItsMoves(task, path);
  return relist(task, {
    ...shown,
    files: ticked ? [...shown.files, ...paths] : shown.files.filter((each) => !paths.includes(each)),
    chosen: [...(shown.chosen ?? []), ...paths],
  });
}

export function move(task: Task, { path, by }: IntentOf<"move">): TaskEvent[] {
  const shown = listing(task, path);
  const rows = shown.contract.files.filter((file) => !isOldPath(shown, file.path));
  const at = rows.findIndex((file) => file.path === path);
  if (at >= 0) rows.splice(Math.max(0, at + by), 0, ...rows.splice(at, 1));
  const files = rows.flatMap((file) => [
    file,
    ...shown.contract.files.filter((old) => old.path === file.from && isOldPath(shown, old.path)),
  ]);
  return relist(task, { ...shown, contract: { ...shown.contract, files } });
}

/** With `replacing`, the paths stand for that unresolved entry and take its instruction; no paths just drops it. */
export async function addFiles(
  task: Task,
  target: Target,
  { paths, replacing, change = "" }: IntentOf<"addFiles">,
): Promise<TaskEvent[]> {
  const shown = listing(task);
  const added = new Set(await Promise.all(paths.map((path) => resolveChosen(target, path))));
  const entry = shown.unresolved.find(({ text }) => text === replacing);
  const files = new Map(shown.contract.files.map((file) => [file.path, file]));
  for (const path of added) {
    // A move or a command is not turned into an edit by being named again.
    if (files.get(path)?.from || files.get(path)?.command) continue;
    const action = entry?.action ?? files.get(path)?.action ?? "edit";
    files.set(path, joined(files.get(path), { path, action, change: entry?.change ?? change }));
  }
  return relist(task, {
    ...shown,
    contract: { ...shown.contract, files: [...files.values()] },
    files: [...shown.files, ...added],
    chosen: [...(shown.chosen ?? []), ...added],
    unresolved: shown.unresolved.filter((entry) => entry.text !== replacing),
  });
}

function listing(task: Task, path?: string): Revision {
  const shown = shownRevision(task) ?? refuse("There is no contract yet.");
  return path === undefined || fileChangeOf(shown, path) ? shown : refuse(`${path} is not in the contract.`);
}

/** The revision is no longer what its text says, so the text and the problems found in it are left behind. */
function relist(task: Task, { text, ...changed }: Revision): TaskEvent[] {
  const { contract, files } = changed;
  const ticked = contract.files.flatMap(({ path }) => (files.includes(path) ? path : []));
  return revise(task, {
    type: "contractRevised",
    revision: { ...changed, by: "developer", files: ticked, problems: [] },
  });
}
