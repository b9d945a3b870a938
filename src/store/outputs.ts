import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { replaceFile } from "../disk-writes.ts";
import type { TaskStore } from "./tasks.ts";

// The tracked files that the developer has marked as a command's output. They hold for every task of the folder.

const marks = z.array(z.object({ command: z.string(), path: z.string() }));

export async function outputsOf(store: TaskStore, command: string): Promise<string[]> {
  return (await marksIn(store)).flatMap((mark) => (mark.command === command ? mark.path : []));
}

export async function markOutputs(store: TaskStore, command: string, paths: string[], isOutput: boolean) {
  const others = (await marksIn(store)).filter((mark) => mark.command !== command || !paths.includes(mark.path));
  const added = isOutput ? paths.map((path) => ({ command, path })) : [];
  await replaceFile(fileOf(store), JSON.stringify([...others, ...added]));
}

/** A damaged file marks nothing, which can only make a result stale. */
const marksIn = (store: TaskStore) =>
  readFile(fileOf(store), "utf8")
    .then((text) => marks.parse(JSON.parse(text)))
    .catch(() => []);

const fileOf = (store: TaskStore) => join(store.directory, "outputs.json");
