import { join } from "node:path";
import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { firstChars } from "../../text/cutting.ts";
import { printable } from "../../text/printable.ts";
import type { Sendable } from "../../text/sendable.ts";
import { viewText } from "../files/encoding.ts";
import { locate, parentOf } from "../files/paths.ts";
import type { Target } from "../target.ts";
import { sendable } from "./door.ts";
import { bytesAt, kindAt } from "./drafts.ts";
import { excerptOf, heading } from "./excerpt.ts";
import { entriesOf, filesUnder, listingOf } from "./listing.ts";
import { describeUses, type UsesOf } from "./references.ts";
import { search } from "./search.ts";
import { isReadable, isVisible, type Visibility, visibilityOf, whyHidden } from "./visibility.ts";

const FILE_CHARACTERS = 48_000;
const CALL_CHARACTERS = 96_000;
const QUERY_MATCHES = 60;
const CALL_MATCHES = 200;
const NEIGHBOURS = 30;

export interface ReadOptions {
  callCharacters?: number;
  /** Called when the model is refused an ignored path, which the `readablePaths` setting could allow. */
  onIgnored?(path: string): void;
  /** The model is offered `find_references` only if this is given. */
  usesOf?: UsesOf;
}

export type Reader = Visibility & ReadOptions;

/** A file or folder to look in. Without a path, it is the whole project. */
interface Scope {
  path?: string | null;
}

interface FileRange {
  path: string;
  start_line?: number | null;
  end_line?: number | null;
}

/** Every file that is neither ignored nor secret, for pickers. Ignored files in `readablePaths` are left out too. */
export async function listFiles(target: Target, signal?: AbortSignal): Promise<string[]> {
  return filesUnder(await visibilityOf(target), "", isVisible, signal);
}

/** A file's text with its keys hidden. Undefined for one that is absent, hidden or no text. */
export async function visibleText(visibility: Visibility, path: string): Promise<Sendable | undefined> {
  try {
    const { path: real } = await admit(visibility, path);
    const bytes = await bytesAt(visibility.target, real);
    return bytes && (await textOf(visibility.target, real, bytes));
  } catch {
    return undefined;
  }
}

/** The caller must already have checked that the model may read this file. */
const textOf = async (target: Target, path: string, bytes: Uint8Array) =>
  sendable(target, await viewText(target, path, bytes));

export async function listAt(visibility: Visibility, input: Scope, signal: AbortSignal): Promise<string> {
  const { path, kind } = await admit(visibility, input.path);
  if (kind === "absent") return `${path} does not exist. Call list_files with no path to see the project.`;
  return kind === "folder" ? listingOf(visibility, path, signal) : path;
}

export async function searchAll(visibility: Visibility, input: Scope & { queries: string[] }, signal: AbortSignal) {
  const { path, kind } = await admit(visibility, input.path);
  if (kind === "absent") return `${path} does not exist. Search again with no path.`;
  const results: string[] = [];
  const room = Math.min(QUERY_MATCHES, Math.floor(CALL_MATCHES / input.queries.length));
  const deadline = AbortSignal.timeout(limits.searchMs);
  for (const query of new Set(input.queries)) {
    results.push(
      `${heading(printable(query))}\n${await search(visibility, query, { path, isFile: kind === "file" }, room, signal, deadline)}`,
    );
  }
  return results.join("\n\n");
}

export async function readAll(visibility: Reader, input: { files: FileRange[] }, signal: AbortSignal) {
  const results: string[] = [];
  let room = Math.min(visibility.callCharacters ?? CALL_CHARACTERS, CALL_CHARACTERS);
  for (const file of input.files) {
    signal.throwIfAborted();
    const result = await read(visibility, file, Math.min(room, FILE_CHARACTERS)).catch(
      (error) => `${heading(printable(firstChars(file.path, 200)))}\n${messageOf(error)}`,
    );
    room -= result.length;
    results.push(result);
  }
  return results.join("\n\n");
}

async function read(visibility: Visibility, file: FileRange, room: number): Promise<string> {
  if (room < 2000) throw new Error("Not read: this result is full. Ask for it in another call.");
  const first = Math.max(1, file.start_line ?? 1);
  // Models write 0 or -1 for "to the end".
  const last = file.end_line && file.end_line > 0 ? file.end_line : undefined;
  if (last && last < first) throw new Error("end_line is before start_line. Swap them, or leave both out.");
  const { path, kind } = await admit(visibility, file.path);
  if (kind === "folder") throw new Error("This is a folder. Call list_files with it as path.");
  const found = await bytesAt(visibility.target, path);
  if (!found) return `${heading(path)}\nThe file does not exist.${await neighboursOf(visibility, path)}`;
  return excerptOf(path, await textOf(visibility.target, path, found), room, first, last);
}

export async function findUses(
  reader: Reader,
  { path, name, line }: { path: string; name: string; line?: number | null },
): Promise<string> {
  const { root } = reader.target;
  if (!reader.usesOf || !(await visibleText(reader, path))?.includes(name))
    throw new Error(
      `${path} is not a readable file that has ${name}. Call again with the path of one file that has it, and not a folder.`,
    );
  return describeUses(
    reader,
    await reader.usesOf(join(root, (await locate(root, path)).real), name, line ?? undefined),
  );
}

/** A model that guessed a path is shown the nearest real ones, or it goes on guessing. */
async function neighboursOf(visibility: Visibility, path: string): Promise<string> {
  const folder = parentOf(path);
  const entries = await entriesOf(visibility, folder, isReadable);
  if (!entries.length) return folder && neighboursOf(visibility, folder);
  if (entries.length > NEIGHBOURS) return ` To find it, call list_files with path "${printable(folder || ".")}".`;
  const names = entries.map((entry) => printable(entry.isFolder ? `${entry.path}/` : entry.path));
  return ` These do: ${names.sort().join(", ")}`;
}

/** A hidden path gets the same answer whether or not it exists. */
async function admit(visibility: Reader, given: string | null | undefined) {
  const { root } = visibility.target;
  const location = await locate(root, !given || given === "/" ? "." : given);
  const kind = await kindAt(visibility.target, location.real);
  const verdict = await visibility.verdictAt(location, kind === "folder");
  if (verdict === "ignored") {
    const isRealIgnored = (await visibility.verdictOf(location.real, kind === "folder")) === "ignored";
    visibility.onIgnored?.(isRealIgnored ? location.real : location.spelled);
  }
  if (!isReadable(verdict)) throw new Error(`${given} ${whyHidden(verdict)}, so it cannot be read. Go on without it.`);
  if (kind === "other") throw new Error(`${given} is not an ordinary file. Go on without it.`);
  return { path: location.real, kind };
}
