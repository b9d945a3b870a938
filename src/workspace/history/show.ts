import { limits } from "../../limits.ts";
import { printable } from "../../text/printable.ts";
import { recordsOf, succeeded } from "../git/process.ts";
import { sendable } from "../reading/door.ts";
import { heading } from "../reading/excerpt.ts";
import { whyHidden } from "../reading/visibility.ts";
import { changesBetween, FILE_MODE, type Side } from "./changes.ts";
import { contentsOf } from "./contents.ts";
import { diffView } from "./diff.ts";
import { type History, limitedTo } from "./history.ts";
import { commitsIn } from "./log.ts";
import { patchesOf } from "./patches.ts";
import { type CommitId, commitAt, short } from "./refs.ts";
import { refuseAlias } from "./renames.ts";
import { cutTo, sizeOf } from "./room.ts";

export type LineRange = [first: number, last?: number];

const FOLDER_MODE = "040000";

/** A commit with its diff, or with a file as `path`, that file as the commit has it. */
export async function showView(history: History, ref: string, path: string, room: number, range: LineRange = [1]) {
  if (ref.includes("..")) return diffView(history, ref, path, room);
  const commit = await commitAt(history, ref || "HEAD");
  const side = path ? await sideAt(history, commit, path) : undefined;
  if (!side || side.mode === FOLDER_MODE) return commitView(history, commit, path, room);

  const { lines: all } = await linesAt(history, side);
  const [first, last = all.length] = range;
  const title = heading(`${path} at ${short(commit)}${first > 1 ? `, from line ${first}` : ""}`);
  if (first > all.length) return `${title}\nThe file ${all.length ? `ends at line ${all.length}` : "is empty"}.`;
  const text = await sendable(history.target, all.slice(first - 1, last).join("\n"));
  const advice = (kept: number) => `To read on, give "${path}:${first + kept}" as path.`;
  return `${title}\n${cutTo(text, room - sizeOf(title) - 1, advice)}`;
}

/** What the commit has at this path. Without a commit, the file on disk. */
export async function sideAt(history: History, commit: CommitId | undefined, path: string): Promise<Side> {
  if (!commit) return { path, mode: FILE_MODE };
  const [entry] = recordsOf(succeeded(await history.git(["ls-tree", "-z", commit, ...limitedTo(history, path)])));
  const [mode, , id] = entry?.split(/\s/) ?? [];
  if (mode) return { path, mode, id };
  throw new Error(`${path} is not in commit ${short(commit)}. The view "log" with this path lists its commits.`);
}

/** A file's lines, which only LF ends, with the keys of its whole text hidden. */
export async function linesAt(history: History, side: Side): Promise<{ lines: string[]; bytes: Uint8Array }> {
  const { path } = side;
  // The path was admitted as what it is today, which may be a folder.
  const why = whyHidden(await history.visibility.verdictOf(path));
  if (why) throw new Error(`${path} ${why}, so its history cannot be read. Go on without it.`);
  await refuseAlias(history, path);
  const [content] = side.mode === FOLDER_MODE ? [] : (await contentsOf(history, [side], limits.fileBytes)).values();
  if (!content || "instead" in content)
    throw new Error(`${path} is ${content?.instead ?? "a folder"}, so its lines cannot be shown. Try the view "log".`);
  const text = await sendable(history.target, content.text);
  return { lines: text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [], bytes: content.bytes };
}

/** A merge is compared with its first parent, which shows what it brought in. */
async function commitView(history: History, id: CommitId, path: string, room: number): Promise<string> {
  const [commit] = await commitsIn(history, [id, "--"], 1);
  const changes = await changesBetween(history, commit?.parent, id);
  if (!commit || (history.prefix && !changes.length)) return `Commit ${short(id)} changes nothing in this folder.`;
  const whole = `Commit ${short(id)}, by ${printable(commit.author)} on ${commit.date}\n\n${commit.message}`;
  const about = cutTo(await sendable(history.target, whole), room / 4, () => "The message is longer.");
  return `${about}\n\n${await patchesOf(history, changes, path, room - sizeOf(about) - 2)}`;
}
