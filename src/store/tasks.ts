import { createHash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import { replaceFile } from "../disk-writes.ts";
import { messageOf } from "../errors.ts";
import type { TaskEvent } from "../task/events.ts";
import { shownRevision, type Task, titleOf } from "../task/state.ts";
import { explained } from "../workspace/files/faults.ts";
import { createJournal, type Journal, readJournal } from "./journal.ts";

/** Where one target's tasks are stored. */
export interface TaskStore {
  root: string;
  directory: string;
}

export const storeFor = (storage: string, root: string): TaskStore => ({
  root,
  directory: join(storage, "targets", createHash("sha256").update(root).digest("hex").slice(0, 24)),
});

const card = z.object({
  /** A card of another version is made again. */
  version: z.literal(3),
  length: z.number(),
  title: z.string(),
  createdAt: z.string(),
  status: z.enum(["unfinished", "answered", "accepted", "committed", "abandoned", "unreadable"]),
  outcome: z.string().optional(),
});
export type PastTask = z.infer<typeof card> & { root: string; id: string };

export const taskId = z.string().regex(/^[\w-]{1,100}$/);

export const taskDirectory = (store: TaskStore, id: string) => join(store.directory, "tasks", taskId.parse(id));

export const lockDirectory = (store: TaskStore) => join(store.directory, "claims");

export async function createTask(store: TaskStore, events: TaskEvent[]): Promise<Journal> {
  // Ids sort by time, so the history needs no index.
  const id = `${new Date().toISOString().replace(/\D/g, "")}-${randomBytes(3).toString("hex")}`;
  await mkdir(join(taskDirectory(store, id), "blobs"), { recursive: true, mode: 0o700 }).catch((error) => {
    throw explained(error, "A new task", "written");
  });
  return createJournal(journalFile(store, id), id, store.root, events);
}

export const isStored = (store: TaskStore, id: string) => existsSync(journalFile(store, id));

export async function readTask(store: TaskStore, id: string): Promise<Journal> {
  if (taskId.safeParse(id).success) return readJournal(journalFile(store, id));
  throw new Error(
    "The note of which task is current is damaged. No task is lost: open one from History, or start a new one.",
  );
}

/** Found in the text, so that a task which no longer replays can still be deleted with its transcripts. */
export async function sessionsOf(store: TaskStore, id: string): Promise<string[]> {
  const text = await readFile(journalFile(store, id), "utf8").catch(() => "");
  return [...new Set(text.match(/(?<="session":")[\w-]+/g))];
}

export async function deleteTask(store: TaskStore, id: string): Promise<void> {
  // Earlier versions kept a summary of the current task in the second of these.
  for (const path of [taskDirectory(store, id), join(store.directory, "bookmark.json")])
    await rm(path, { recursive: true, force: true });
}

/** What the developer agrees to once for a target. */
export type Agreement =
  /** Rehearsals run in a copy where there is no sandbox, or `instead` of it. */
  | "copy"
  | "copy-instead"
  /** Checks in the sandbox have the project's secrets, or those and the network. */
  | "secrets"
  | "network"
  /** They have both while the setting for the network is on, or that setting does not count for this target. */
  | "network-setting"
  | "closed"
  /** Experiments start by themselves, even outside the closed sandbox. */
  | "experiments"
  /** The model may read the installed dependencies. */
  | "dependencies";

export const agreeTo = (store: TaskStore, what: Agreement) => replaceFile(agreementFile(store, what), "");

export const withdraw = (store: TaskStore, what: Agreement) => rm(agreementFile(store, what), { force: true });

export const hasAgreedTo = (store: TaskStore, what: Agreement) => existsSync(agreementFile(store, what));

const agreementFile = (store: TaskStore, what: Agreement) => join(store.directory, `agreed-to-${what}`);

export const setCurrent = (store: TaskStore, id: string) => replaceFile(currentFile(store), id);

/** Unlike a write, this needs no room on the disk. */
export const clearCurrent = (store: TaskStore) => rm(currentFile(store), { force: true });

export async function currentIn(store: TaskStore): Promise<{ id: string; since: number } | undefined> {
  const file = currentFile(store);
  const id = await readFile(file, "utf8").catch(() => "");
  return id ? { id, since: (await stat(file)).mtimeMs } : undefined;
}

/** Every stored task, newest first. */
export async function pastTasks(store: TaskStore): Promise<PastTask[]> {
  const names = await readdir(join(store.directory, "tasks")).catch(() => []);
  const ids = names.filter((name) => taskId.safeParse(name).success).sort((a, b) => (a < b ? 1 : -1));
  return pLimit(16).map(ids, async (id) => ({ ...(await cardOf(store, id)), root: store.root, id }));
}

/** A card saves replaying a journal, and holds for as long as the journal keeps its length. */
async function cardOf(store: TaskStore, id: string): Promise<z.infer<typeof card>> {
  const file = journalFile(store, id);
  const cardFile = join(dirname(file), "card.json");
  try {
    const cached = await readFile(cardFile, "utf8")
      .then((text) => card.parse(JSON.parse(text)))
      .catch(() => undefined);
    if (cached?.length === (await stat(file)).size) return cached;
    const { task, size: length } = await readJournal(file);
    const { createdAt, acceptance } = task;
    const fresh = {
      version: 3 as const,
      length,
      createdAt,
      title: titleOf(task),
      status: statusOf(task),
      outcome: acceptance?.outcome,
    };
    await replaceFile(cardFile, JSON.stringify(fresh)).catch(() => undefined);
    return fresh;
  } catch (error) {
    return { version: 3, length: 0, title: messageOf(error), createdAt: "", status: "unreadable" };
  }
}

export function statusOf(task: Task): PastTask["status"] {
  if (task.commit) return "committed";
  if (task.acceptance) return "accepted";
  if (task.abandoned) return "abandoned";
  return task.reply?.kind === "answer" && !shownRevision(task) ? "answered" : "unfinished";
}

/** Holds the id of the current task, or nothing. */
export const currentFile = (store: TaskStore) => join(store.directory, "current");

const journalFile = (store: TaskStore, id: string) => join(taskDirectory(store, id), "journal.jsonl");
