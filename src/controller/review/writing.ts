import { type ReadOnlyTask, storeFile } from "../../project/disk.ts";
import { changesToMake } from "../../task/batch.ts";
import type { Task } from "../../task/state.ts";
import { clearLeftovers, type Writer } from "../../workspace/files/prepare.ts";
import { inverseOf, removeEmptyFolders, writeBatch } from "../../workspace/files/write.ts";
import type { Editor } from "../ports.ts";
import { accessFile, keepAccess } from "./access.ts";

// Writing the batch that the journal announces. Afterwards the disk says how it went.

/** Sees that both states of every file are safely stored. `announced` is the task as it will be with the batch. */
export async function prepareBatch(open: ReadOnlyTask, announced: Task): Promise<void> {
  const { contents } = open;
  const changes = changesToMake(announced);
  await keepAccess(
    open,
    changes.flatMap(({ leaves, arrives }) => [leaves ?? [], arrives ?? []].flat()),
  );
  for (const { path, from, to } of changes) {
    await contents.bytes(to);
    // What is about to go must be in the store, whatever has happened to the store since it was put there.
    await contents.bytes(from).catch(() => storeFile(open, path).then(() => contents.bytes(from)));
  }
  await contents.sync();
}

export function makeBatch(open: ReadOnlyTask, editor: Editor): Promise<void> {
  const changes = changesOf(open).filter(({ from, to, isMove }) => from !== to || (isMove && to !== null));
  return writeBatch(writerFor(open, editor), changes);
}

/** After a crash halfway through a batch, makes the rest of it. If that is no longer possible, takes back the start. */
export async function resumeBatch(open: ReadOnlyTask, editor: Editor): Promise<void> {
  const changes = changesOf(open);
  for (const { path } of changes) await clearLeftovers(open.task.root, path);
  const left = changes.filter(({ path, to }) => open.disk.files.get(path) !== to);
  const made = changes.filter((change) => change.from !== change.to && !left.includes(change));
  const writer = writerFor(open, editor);
  if (made.length) await writeBatch(writer, left).catch(() => writeBatch(writer, made.map(inverseOf)));
  await removeEmptyFolders(open.task.root, changes);
}

const changesOf = (open: ReadOnlyTask) =>
  changesToMake(open.task).map(({ leaves, arrives, ...change }) => ({
    ...change,
    fromLike: leaves && accessFile(open, leaves),
    toLike: arrives && accessFile(open, arrives),
  }));

const writerFor = ({ task, contents }: ReadOnlyTask, { isUnsaved }: Editor): Writer => ({
  root: task.root,
  bytesOf: contents.bytes,
  isUnsaved,
});
