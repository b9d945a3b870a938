import { LRUCache } from "lru-cache";
import { fileChangeOf } from "../../contract/revision.ts";
import { messageOf } from "../../errors.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { baseOf, draftFor, setAside, waitingDrafts } from "../../task/drafts.ts";
import { outcomeOf } from "../../task/progress.ts";
import { fileState, shownRevision, type Task, writtenPaths } from "../../task/state.ts";
import type { Hash, Origin } from "../../task/values.ts";
import { compare } from "../../text/compare.ts";
import { fence } from "../../text/quoting.ts";
import { sendable, throughDoor } from "../../workspace/reading/door.ts";
import type { Visibility } from "../../workspace/reading/visibility.ts";
import { readableAmong } from "../../workspace/reading/visibility.ts";
import { withoutMiddle } from "./attachments.ts";

// Tells a model what the task has changed or drafted so far.

const FOLLOW_UP_CHARACTERS = 8000;

/** Leaves out generated files, which are long and say no more than their command. A move is listed by its new path. */
export function changesOf(task: Task) {
  const all = [...new Set([...writtenPaths(task), ...waitingDrafts(task).map(({ path }) => path)])].flatMap((path) => {
    const { writes, kept } = fileState(task, path);
    const draft = draftFor(task, path);
    const origin = writes[0] ?? draft?.origin;
    const after = draft ? draft.proposal.after : (kept ?? writes.at(-1)?.after ?? null);
    return origin ? { path, origin, before: baseOf(origin), after } : [];
  });
  const moved = new Set(all.map(({ origin }) => origin.from?.path));
  return all.filter(
    ({ path, origin, after }) =>
      !origin.opaque && !(moved.has(path) && after === null) && !fileChangeOf(shownRevision(task), path)?.command,
  );
}

/** Stored content of a project file. Throws if the model may not read that file. */
export const storedText = async ({ target, contents }: ReadOnlyTask, path: string, hash: Hash, encoding: string) =>
  sendable(target, await contents.text(hash, encoding), { path });

/** Diffs are cached: every step is sent the earlier changes, and comparing a large file takes seconds. */
const patches = new LRUCache<string, string>({ max: 200 });

export async function patchOf(
  open: ReadOnlyTask,
  path: string,
  encoding: string,
  before: Hash,
  after: Hash,
  visibility?: Visibility,
) {
  const textOf = (hash: Hash) => storedText(open, path, hash, encoding);
  try {
    // Check again even for a cached diff: the file may now be hidden, or more secrets may be known. None is ever forgotten.
    const { known } = await throughDoor(open.target, "", { path, visibility });
    const key = [open.target.root, path, encoding, before, after, known.length].join("\0");
    const patch = patches.get(key) ?? compare(path, await textOf(before), await textOf(after)).patch;
    patches.set(key, patch);
    return patch;
  } catch (error) {
    return `No diff: ${messageOf(error)}`;
  }
}

/** The diff of the file's rejected proposal, or else of a draft that was set aside and that this step does not start from. */
export async function earlierAttempt(
  open: ReadOnlyTask,
  path: string,
  { encoding, draft }: Origin,
): Promise<{ rejected?: string; earlierDraft?: string }> {
  const attempt = fileState(open.task, path).feedback.findLast((note) => note.attempt)?.attempt;
  if (attempt) return { rejected: await patchOf(open, path, encoding, attempt.before, attempt.after) };
  const { origin, proposal, status } = setAside(open.task, path) ?? {};
  if (draft || !origin || !proposal || status === "rejected" || proposal.command || origin.opaque) return {};
  return { earlierDraft: await patchOf(open, path, origin.encoding, baseOf(origin), proposal.after) };
}

/** A summary of this task, for the model of a follow-up task. */
export async function workDone(open: ReadOnlyTask): Promise<string> {
  const { task, disk, target } = open;
  const parts = [
    `${shownRevision(task)?.contract.goal ?? "It had no contract."} (${outcomeOf(task, disk) ?? "unfinished"})`,
    `Its request: ${withoutMiddle(await sendable(target, task.request), 2000)}`,
  ];
  // The developer may have let this task see a hidden file. That permission does not pass to the follow-up.
  const changes = await readableAmong(target, changesOf(task));
  let left = FOLLOW_UP_CHARACTERS;
  for (const { path, origin, before, after } of changes) {
    const patch = left > 0 ? await patchOf(open, path, origin.encoding, before, after) : "";
    left -= patch.length;
    parts.push(
      `It changed ${path}${origin.from ? `, moved from ${origin.from.path}` : ""}.${patch && left >= 0 ? `\n${fence(patch)}` : ""}`,
    );
  }
  return parts.join("\n");
}
