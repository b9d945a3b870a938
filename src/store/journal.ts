import { open, readFile, stat } from "node:fs/promises";
import { dirname } from "node:path";
import * as z from "zod";
import { replaceFile, syncFolder } from "../disk-writes.ts";
import { codeOf, messageOf } from "../errors.ts";
import { eventSchema, type TaskEvent } from "../task/events.ts";
import { evolve } from "../task/evolve.ts";
import { emptyTask, type Task } from "../task/state.ts";
import { explained, ifAbsent } from "../workspace/files/faults.ts";
import { upgraded } from "./old-formats/upgrade.ts";

const format = 5;
const versioned = z.object({ format: z.number() });
const header = z.object({ id: z.string(), root: z.string(), at: z.string() });
/** One line holds all the events of one decision, so that a crash cannot record half of it. */
const entry = z.object({ at: z.string(), events: z.array(eventSchema) });
const oldEntry = entry.extend({ events: z.array(z.unknown()) });

export interface Journal {
  file: string;
  task: Task;
  /** The bytes of the whole lines that gave the task. */
  length: number;
  /** The file's size when it was last read or written, a torn line included. */
  size: number;
  /** The lines of an older format's file, in today's. They replace it at the first change, and not on opening. */
  converted?: object[];
  /** Lines that the task already reflects and the storage has refused so far. They go first in the next write. */
  unwritten?: { lines: object[]; cause: string };
}

/** Replays a journal. A torn last line is ignored; any other damage throws, and the file is left alone. */
export async function readJournal(file: string): Promise<Journal> {
  const bytes = await readFile(file).catch((error) => {
    const isGone = codeOf(error) === "ENOENT";
    throw isGone
      ? new Error("That task is no longer in storage. Start a new one.")
      : explained(error, "A stored task", "read");
  });
  const length = wholeLength(bytes);
  const lines = bytes.toString("utf8", 0, length).split("\n").slice(0, -1);
  const parse = <T>(schema: z.ZodType<T>, index: number): T => {
    try {
      return schema.parse(JSON.parse(lines[index] ?? ""));
    } catch {
      throw new Error(`A stored task is damaged at line ${index + 1} and was left untouched: ${file}`);
    }
  };
  const stored = parse(versioned, 0).format;
  if (stored > format) {
    throw new Error(`A stored task needs a newer version of Task Contract and was left untouched: ${file}`);
  }
  const { id, root, at } = parse(header, 0);
  let task = emptyTask(id, root, at);
  const line =
    stored === format ? entry : oldEntry.transform((old) => ({ ...old, events: upgraded(task, stored, old) }));
  const entries = lines.slice(1).map((_, index) => {
    const read = parse(line, index + 1);
    task = advance(task, read);
    return read;
  });
  const converted = stored < format ? [{ format, id, root, at }, ...entries] : undefined;
  return { file, task, length, size: bytes.length, converted };
}

/** Whether another window has written to the journal, or deleted it, since this copy was made. */
export async function isOutdated({ file, size }: Journal): Promise<boolean> {
  return (await stat(file).catch(ifAbsent))?.size !== size;
}

export async function createJournal(file: string, id: string, root: string, events: TaskEvent[]): Promise<Journal> {
  const at = new Date().toISOString();
  const length = await writeLines(file, "wx", 0, [
    { format, id, root, at },
    { at, events },
  ]);
  return { file, length, size: length, task: advance(emptyTask(id, root, at), { at, events }) };
}

/** A decision that cannot be stored is not taken. A `fact` holds all the same, and is stored once that works again. */
export async function append(
  journal: Journal,
  events: TaskEvent[],
  kind: "decision" | "fact" = "decision",
): Promise<Journal> {
  const { file, converted, unwritten } = journal;
  if (await isOutdated(journal)) throw new Error("Another window has moved this task on, so nothing was done.");
  const line = { at: new Date().toISOString(), events };
  const lines = [...(unwritten?.lines ?? []), ...(events.length ? [line] : [])];
  const task = advance(journal.task, line);
  try {
    const length = await (converted
      ? replaceLines(file, [...converted, ...lines])
      : writeLines(file, "r+", journal.length, lines));
    return { file, length, size: length, task };
  } catch (error) {
    if (kind === "decision") throw error;
    return { ...journal, task, size: (await stat(file)).size, unwritten: { lines, cause: messageOf(error) } };
  }
}

/** A power cut can keep the end of the last line, newline included, and leave zeros before it. */
function wholeLength(bytes: Buffer): number {
  const end = bytes.lastIndexOf("\n") + 1;
  const start = bytes.subarray(0, Math.max(0, end - 1)).lastIndexOf("\n") + 1;
  return end === bytes.length && bytes.includes(0, start) ? start : end;
}

const advance = (task: Task, { at, events }: z.infer<typeof entry>) =>
  events.reduce((state, event) => evolve(state, event, at), task);

const bytesOf = (lines: object[]) => Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));

async function replaceLines(file: string, lines: object[]): Promise<number> {
  const bytes = bytesOf(lines);
  await replaceFile(file, bytes).catch((error) => {
    throw explained(error, "The task's journal", "written");
  });
  await syncFolder(dirname(file));
  return bytes.length;
}

async function writeLines(file: string, flag: string, position: number, lines: object[]): Promise<number> {
  const bytes = bytesOf(lines);
  const handle = await open(file, flag, 0o600).catch((error) => {
    throw explained(error, "The task's journal", "written");
  });
  try {
    // Drops a torn line, which would otherwise become damage in the middle.
    await handle.truncate(position);
    for (let done = 0; done < bytes.length; ) {
      done += (await handle.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
    }
    await handle.datasync();
  } catch (error) {
    // A decision that was reported as failed must not come back at the next start.
    await handle.truncate(position).catch(() => {});
    throw explained(error, "The task's journal", "written");
  } finally {
    await handle.close();
  }
  return position + bytes.length;
}
