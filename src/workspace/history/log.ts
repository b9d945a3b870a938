import { firstChars } from "../../text/cutting.ts";
import { printable } from "../../text/printable.ts";
import { recordsOf, succeeded } from "../git/process.ts";
import { sendable } from "../reading/door.ts";
import { type History, limitedTo } from "./history.ts";
import { commitAt, rangeAt, short } from "./refs.ts";
import { cutTo } from "./room.ts";

export interface Commit {
  id: string;
  parent?: string;
  date: string;
  author: string;
  /** Keys in this text are not hidden yet. */
  message: string;
}

const SHOWN = 50;
/** The configuration could have a program check signatures, or have git follow a file out of the target. */
const PLAIN = ["-z", "--no-show-signature", "--no-follow", "--no-notes", "--encoding=UTF-8", "--date=short"];

export async function logView(history: History, ref: string, path: string, room: number): Promise<string> {
  if (!ref && !history.head) return "There are no commits yet.";
  const range = await rangeAt(history, ref);
  // Models write main...HEAD for a branch's commits, as they do for its diff.
  const span = range ? `${range.from}..${range.to}` : await commitAt(history, ref || "HEAD");
  const commits = await commitsIn(history, [span, ...limitedTo(history, path)], SHOWN + 1);
  if (!commits.length) return `No commits${ref && ` in ${ref}`}${path && ` change ${path}`}.`;
  const rows = await Promise.all(commits.slice(0, SHOWN).map((commit) => rowOf(history, commit)));
  const advice = (kept: number) => {
    const next = short(commits[Math.min(kept, commits.length - 1)]?.id ?? "");
    return `For older commits, give ${range ? `${short(range.from)}..` : ""}${next} as ref, or give a path.`;
  };
  if (commits.length > SHOWN) rows.push(`[Cut. ${advice(SHOWN)}]`);
  return cutTo(await sendable(history.target, rows.join("\n")), room, advice);
}

/** The latest first. */
export async function commitsIn({ git }: History, selection: string[], most: number): Promise<Commit[]> {
  const log = await git(["log", ...PLAIN, "--format=%H %P%n%ad%n%an%n%B", `--max-count=${most}`, ...selection]);
  return recordsOf(succeeded(log)).map((record) => {
    const [ids = "", date = "", author = "", ...message] = record.split("\n");
    const [id = "", parent] = ids.split(" ");
    return { id, parent: parent || undefined, date, author, message: message.join("\n").trim() };
  });
}

export const subjectOf = (message: string) => printable(firstChars(message.split(/\r?\n/, 1)[0] ?? "", 200));

/** Such as "1a2b3c4d 2025-01-31 Ada: Round totals". */
export async function rowOf({ target }: History, { id, date, author, message }: Commit): Promise<string> {
  return `${short(id)} ${date} ${printable(author)}: ${subjectOf(await sendable(target, message))}`;
}
