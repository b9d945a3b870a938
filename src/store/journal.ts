import { open, readFile, stat } from "node:fs/promises";
import * as z from "zod";
import { eventSchema, type TaskEvent } from "../task/events.ts";
import { evolve } from "../task/evolve.ts";
import { emptyTask, type Task } from "../task/state.ts";
import { explained, ifAbsent } from "../workspace/faults.ts";

const format = 1;
const versioned = z.object({ format: z.number() });
const header = z.object({ id: z.string(), root: z.string(), at: z.string() });
/** One line holds all the events of one decision, so that a crash cannot record half of it. */
const entry = z.object({ at: z.string(), events: z.array(eventSchema) });

export interface Journal {
  file: string;
  task: Task;
  /** The bytes of the whole lines that gave the task. */
  length: number;
  /** The file's size when it was last read or written, a torn line included. */
  size: number;
}

/** Replays a journal. A torn last line is ignored; any other damage throws, and the file is left alone. */
export async function readJournal(file: string): Promise<Journal> {
  const bytes = await readFile(file);
  const length = wholeLength(bytes);
  const lines = bytes.toString("utf8", 0, length).split("\n").slice(0, -1);
  const parse = <T>(schema: z.ZodType<T>, index: number): T => {
    try {
      return schema.parse(JSON.parse(lines[index] ?? ""));
    } catch {
      throw new Error(`A stored task is damaged at line ${index + 1} and was left untouched: ${file}`);
    }
  };
  if (parse(versioned, 0).format > format) {
    throw new Error(`A stored task needs a newer version of Task Contract and was left untouched: ${file}`);
  }
  const { id, root, at } = parse(header, 0);
  let task = emptyTask(id, root, at);
  for (let index = 1; index < lines.length; index++) task = advance(task, parse(entry, index));
  return { file, task, length, size: bytes.length };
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

export async function append(journal: Journal, events: TaskEvent[]): Promise<Journal> {
  const { file, task } = journal;
  if (await isOutdated(journal)) throw new Error("Another window has moved this task on, so nothing was done.");
  const line = { at: new Date().toISOString(), events };
  const length = await writeLines(file, "r+", journal.length, [line]);
  return { file, length, size: length, task: advance(task, line) };
}

/** A power cut can keep the end of the last line, newline included, and leave zeros before it. */
function wholeLength(bytes: Buffer): number {
  const end = bytes.lastIndexOf("\n") + 1;
  const start = bytes.subarray(0, Math.max(0, end - 1)).lastIndexOf("\n") + 1;
  return end === bytes.length && bytes.includes(0, start) ? start : end;
}

const advance = (task: Task, { at, events }: z.infer<typeof entry>) =>
  events.reduce((state, event) => evolve(state, event, at), task);

async function writeLines(file: string, flag: string, position: number, lines: object[]): Promise<number> {
  const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  const handle = await open(file, flag, 0o600);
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
