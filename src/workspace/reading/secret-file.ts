import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { limits } from "../../limits.ts";
import { type Setting, settingsIn } from "../../text/keys/settings.ts";

export async function settingsAt(path: string): Promise<Setting[]> {
  return (await textsAt(path, limits.fileBytes)).flatMap((text) => settingsIn(basename(path), text));
}

/** Each way to read a file as text. There is none if it is absent, unreadable, binary or too large. */
export async function textsAt(path: string, mostBytes: number): Promise<string[]> {
  const stats = await stat(path).catch(() => undefined);
  // Some password managers serve `.env` through a pipe, and reading that would wait for ever.
  if (!stats?.isFile() || stats.size > mostBytes) return [];
  const bytes = await readFile(path).catch(() => Buffer.alloc(0));
  return readingsOf(bytes).filter((text) => !text.includes("\0"));
}

/** The editor's encoding is not asked: what counts is how a program would read the file and print the value. */
function readingsOf(bytes: Buffer): string[] {
  const [first, second] = bytes;
  const as = (encoding: string) => new TextDecoder(encoding).decode(bytes);
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return [as("utf-16le")];
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return [as("utf-16be")];
  return isUtf8(bytes) ? [as("utf-8")] : [as("utf-8"), bytes.toString("latin1")];
}
