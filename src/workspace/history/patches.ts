import { limits } from "../../limits.ts";
import { compare } from "../../text/compare.ts";
import { plural, withEndings } from "../../text/lines.ts";
import type { Sendable } from "../../text/sendable.ts";
import { sendable, throughDoor } from "../reading/door.ts";
import type { Target } from "../target.ts";
import { type Conversion, conversionsOf, encodingOf, endingsOf } from "./byte-forms.ts";
import { type Change, describeChange, pathsOf, readableOf } from "./changes.ts";
import { type Content, contentsOf } from "./contents.ts";
import { type History, isUnder } from "./history.ts";
import { aliasesOfHidden } from "./renames.ts";
import { cutTo, shareOf, sizeOf } from "./room.ts";

interface Patch {
  /** For the list of files: "+3 -1", or why there is no text. */
  summary: string;
  text?: Sendable;
}

const COMPARED_BYTES = 4 * limits.largeFileBytes;
const FILES_AT_ONCE = 16;
/** A smaller piece of a file's diff would say too little. */
const LEAST_SHARE = 1500;
/** A shorter password may also be an ordinary word. */
const LEAST_KEY = 12;

/** The list of files under `path`, and then their diffs. Git never makes the diff, as it would show a part of a key. */
export async function patchesOf(history: History, all: Change[], path: string, room: number): Promise<string> {
  const wanted = all.filter((change) => pathsOf(change).some((each) => isUnder(path, each)));
  if (!wanted.length) return path ? `No changes in ${path}.` : "No changes.";
  const aliases = await aliasesOfHidden(history, wanted.flatMap(pathsOf));
  const readable = await readableOf(history, wanted);
  const changes = readable.filter((change) => !pathsOf(change).some((each) => aliases.has(each)));

  const patches = await patchesWithin(history, changes, room);
  const rows = changes.map((change, at) => [describeChange(change), patches[at]?.summary ?? []].flat().join(": "));
  const list = await listOf(history.target, rows, wanted.length - changes.length, room / 3);

  let left = room - sizeOf(list) - 120;
  const texts = patches.flatMap(({ text }) => text ?? []);
  let needed = 0;
  const shown = texts.filter((text, at) => {
    needed += Math.min(sizeOf(text), LEAST_SHARE) + 2;
    return at === 0 || needed <= left;
  });
  left -= shown.length * 2;
  const share = shareOf(shown.map(sizeOf), left);
  const advice = changes.length > 1 ? "For more, give this file as path." : 'Read the file with the view "show".';
  const omitted = changes.length - patches.length + texts.length - shown.length;
  return [
    list,
    ...shown.map((text) => cutTo(text, share, () => advice)),
    ...(omitted ? [`[Cut. The diff leaves out ${plural(omitted, "more file")}. Give a file or folder as path.]`] : []),
  ].join("\n\n");
}

/** Hidden files are counted, and not named. */
export async function listOf(target: Target, rows: string[], hidden: number, room: number): Promise<string> {
  const besides = hidden ? `, besides ${hidden} hidden as secret or ignored` : "";
  const title = `${plural(rows.length, "changed file")}${besides}${rows.length ? ":" : "."}`;
  const advice = (kept: number) => `${rows.length + 1 - kept} more. Give a folder as path.`;
  return cutTo(await sendable(target, [title, ...rows].join("\n")), room, advice);
}

/** Makes the changes' patches in order, and stops when the room or the time is used up. */
async function patchesWithin(history: History, changes: Change[], room: number): Promise<Patch[]> {
  const patches: Patch[] = [];
  const deadline = Date.now() + limits.searchMs;
  for (let used = 0; patches.length < changes.length && used < room && Date.now() < deadline; ) {
    const batch = changes.slice(patches.length, patches.length + FILES_AT_ONCE);
    const sides = batch.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
    const onDisk = batch.flatMap(({ path, before, after }) => (before && after && !after.id ? path : []));
    const [contents, conversions] = await Promise.all([
      contentsOf(history, sides, COMPARED_BYTES),
      conversionsOf(history, onDisk),
    ]);
    for (const change of batch) {
      const [before, after] = [change.before, change.after].map((side) => side && contents.get(side));
      const patch: Patch = await patchOf(history.target, change, before, after, conversions.get(change.path));
      used += Math.min(sizeOf(patch.text ?? patch.summary), LEAST_SHARE);
      patches.push(patch);
    }
  }
  return patches;
}

const ABSENT: Content = { text: "", bytes: new Uint8Array() };

async function patchOf(target: Target, change: Change, before = ABSENT, after = ABSENT, converts?: Conversion) {
  if ("instead" in after) return { summary: after.instead };
  if ("instead" in before) return { summary: `was ${before.instead}` };
  const { path, before: old, after: now } = change;
  const later = converts?.endings && !before.text.includes("\r") ? after.text.replaceAll("\r\n", "\n") : after.text;
  const [was, is] = [endingsOf(before.text), endingsOf(later)];
  // When every line has a new ending, a diff of all lines would bury the other changes.
  const evened = (text: string) => (was !== is && !`${was}${is}`.includes("mixed") ? withEndings(text, "\n") : text);
  const { patch, added, removed } = compare(
    path,
    ...(await withKeysHidden(target, evened(before.text), evened(later))),
  );
  const changed = (what: string, from = "", to = "") => (from && to && from !== to ? `, ${what} ${from} -> ${to}` : "");
  const notes =
    (old && now && !converts?.encoding ? changed("encoding", encodingOf(before.bytes), encodingOf(after.bytes)) : "") +
    changed("line endings", was, is) +
    changed("mode", old?.mode, now?.mode);
  if (!patch) {
    const isUnexplained =
      !notes && later === after.text && !converts?.encoding && Buffer.compare(before.bytes, after.bytes);
    return { summary: (old && now ? `the same text${isUnexplained ? " in other bytes" : ""}` : "empty") + notes };
  }
  const header = `--- ${old ? `a/${old.path}` : "/dev/null"}\n+++ ${now ? `b/${path}` : "/dev/null"}\n`;
  const text = await sendable(target, header + patch.slice(patch.indexOf("\n@@") + 1, -1));
  return { summary: `+${added} -${removed}${notes}`, text };
}

/** A key can be recognisable on one side only, as when the change renames the variable that holds it. */
async function withKeysHidden(target: Target, before: string, after: string): Promise<[string, string]> {
  const sides = await Promise.all([throughDoor(target, before), throughDoor(target, after)]);
  const keys = sides.flatMap(({ parts }) => [...parts]).filter(([, key]) => key.length >= LEAST_KEY);
  const hide = (text: string) => keys.reduce((rest, [placeholder, key]) => rest.replaceAll(key, placeholder), text);
  return [hide(sides[0].text), hide(sides[1].text)];
}
