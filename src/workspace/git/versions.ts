import { changesBetween } from "../../text/changes.ts";
import { linesOf } from "../../text/lines.ts";
import { sideBySide } from "../../text/neighbours.ts";
import { overlaid } from "../../text/overlay.ts";
import { isBlobOf } from "./blobs.ts";
import { type Entry, isSame } from "./entries.ts";
import { type Git, lineOf, succeeded } from "./process.ts";

// Versions of a file in the form that git stores, after its filters and line endings.
// Their text is read as Latin-1, which keeps every byte whatever the encoding is.

export const LINK = "120000";

export async function textOf(git: Git, entry: Entry): Promise<string> {
  return entry ? succeeded(await git(["cat-file", "blob", entry.id])).stdout.toString("latin1") : "";
}

/** The id of the blob that `git add` would store for these bytes. `known` is git's current version of the file. */
export async function cleanId(git: Git, path: string, bytes: Buffer, known: Entry): Promise<string> {
  if (known && isBlobOf(known, bytes)) return known.id;
  const id = await store(git, bytes, path);
  // Git does not convert a file that it has with CRLF already. `hash-object` converts it regardless.
  const isConverted =
    id !== known?.id &&
    bytes.includes("\r\n") &&
    isBlobOf({ id }, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
  return isConverted && (await textOf(git, known)).includes("\r\n") ? store(git, bytes) : id;
}

export async function store(git: Git, bytes: Buffer, path?: string): Promise<string> {
  const filters = path === undefined ? "--no-filters" : `--path=${path}`;
  return (
    lineOf(succeeded(await git(["-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", filters], bytes))) ?? ""
  );
}

/** The change from `before` to `after`, made in `other`. Undefined if it depends on what `other` lacks, or clashes with it. */
export async function carried(git: Git, before: Entry, after: Entry, other: Entry): Promise<Entry | undefined> {
  if (isSame(other, before)) return after;
  if (isSame(other, after) || isSame(before, after)) return other;
  if (!before || !after || !other) return undefined;
  const mode = other.mode === before.mode ? after.mode : other.mode;
  if (other.id === before.id) return { mode, id: after.id };
  if ([before, after, other].some((entry) => entry.mode === LINK)) return undefined;
  const [from, to, base] = await Promise.all([textOf(git, before), textOf(git, after), textOf(git, other)]);
  if ([from, to, base].some(isBinary)) return undefined;
  const gained = gainedLines(from, to);
  const isRepeated = [...gainedLines(from, base).keys()].some((line) => gained.has(line));
  const text = overlaid(from, to, base) ?? (isRepeated ? undefined : sideBySide(from, to, base));
  if (text === undefined) return undefined;
  // If the change moves a line that `other` lacks, the merge is clean and yet brings that line in.
  if ([...gainedLines(base, text)].some(([line, count]) => count > (gained.get(line) ?? 0))) return undefined;
  return { mode, id: await store(git, Buffer.from(text, "latin1")) };
}

/** Whether `now` has rewritten or taken back a part of the change from `before` to `after`. A line added to it is neither. */
export async function isReworked(git: Git, before: Entry, after: Entry, now: Entry): Promise<boolean> {
  if (!after || !now) return after !== null;
  if (after.id === now.id) return false;
  const texts = await Promise.all([textOf(git, before), textOf(git, after), textOf(git, now)]);
  if (texts.some(isBinary)) return true;
  const [earlier, changed, later] = [linesOf(texts[0]), linesOf(texts[1]), linesOf(texts[2])];
  const edits = changesBetween(changed, later, "ignored");
  return changesBetween(changed, earlier, "ignored").some((back) =>
    edits.some(
      (edit) =>
        Math.max(back.oldFrom, edit.oldFrom) < Math.min(back.oldTo, edit.oldTo) ||
        (back.oldFrom === edit.oldFrom &&
          earlier.span(back.newFrom, back.newTo) === later.span(edit.newFrom, edit.newTo)),
    ),
  );
}

/** The lines that occur more often in `after` than in `before`, each with the number of extra times. */
export function gainedLines(before: string, after: string, formOf = (line: string) => line): Map<string, number> {
  const counts = new Map<string, number>();
  const count = (text: string, by: number) => {
    for (const line of text.split(/\r?\n/).map(formOf)) counts.set(line, (counts.get(line) ?? 0) + by);
  };
  count(after, 1);
  count(before, -1);
  return new Map([...counts].filter(([line, more]) => more > 0 && line !== ""));
}

/** A line without what a formatter may change in it. */
export const wordsIn = (line: string) => line.replace(/[^\w\x80-\xff]/g, "").toLowerCase();

export const isBinary = (text: string) => text.includes("\0");
