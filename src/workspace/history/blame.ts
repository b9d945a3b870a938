import { sendable } from "../reading/door.ts";
import { gitLinesIn } from "./byte-forms.ts";
import type { History } from "./history.ts";
import { commitsIn, rowOf } from "./log.ts";
import { commitAt, short } from "./refs.ts";
import { cutTo } from "./room.ts";
import { type LineRange, linesAt, sideAt } from "./show.ts";

interface Run {
  id: string;
  first: number;
  count: number;
  /** The lines were written in a file outside the target, which was later moved in. */
  isFromOutside: boolean;
}

/** More lines than this would not fit in any answer, and each one slows git down. */
const MOST_LINES = 3000;

/** Git says only which commit each line is from. The lines themselves come through the door, as one text. */
export async function blameView(history: History, ref: string, path: string, room: number, range: LineRange = [1]) {
  if (!path) throw new Error('Blame needs a file. Call again like this: {"view":"blame","path":"src/a.ts:10-40"}');
  if (ref.includes("..")) throw new Error("Blame takes one commit as ref, not a range. Or leave ref out.");
  if (!ref && !history.head) return "There are no commits yet.";
  const commit = ref ? await commitAt(history, ref) : undefined;
  const { lines, bytes } = await linesAt(history, await sideAt(history, commit, path));
  const [first, asked = lines.length] = range;
  if (first > lines.length) return `${path} ${lines.length ? `ends at line ${lines.length}` : "is empty"}.`;
  const wanted = Math.min(asked, lines.length);
  const last = Math.min(wanted, first + MOST_LINES - 1);

  const inGit = gitLinesIn(bytes);
  const runs = await runsOf(history, path, [`-L${inGit(first)[0]},${inGit(last)[1]}`, ...(commit ? [commit] : [])]);
  const titles = await titlesOf(history, runs);
  const rows: { line: number; text: string }[] = [];
  for (let line = first, above = ""; line <= last; line++) {
    const [from, to] = inGit(line);
    const id = runs.find((run) => run.first <= to && from < run.first + run.count)?.id ?? "";
    if (id !== above) rows.push({ line, text: titles.get(id) ?? (/[^0]/.test(id) ? short(id) : "Not committed") });
    rows.push({ line, text: `  ${line} ${lines[line - 1]}` });
    above = id;
  }
  const advice = (kept: number) =>
    `To read on, give "${path}:${Math.max(first + 1, rows[kept]?.line ?? last + 1)}" as path.`;
  const texts = [...rows.map(({ text }) => text), ...(last < wanted ? [`[Cut. ${advice(rows.length)}]`] : [])];
  return cutTo(await sendable(history.target, texts.join("\n")), room, advice);
}

/** The runs of the newest commit come first. */
async function runsOf({ git, prefix }: History, path: string, selection: string[]): Promise<Run[]> {
  // Git quotes the first line of a faulty ignoreRevsFile, which the configuration could point at any file.
  const options = ["--incremental", "--no-textconv", "--no-ignore-revs-file"];
  const { ok, stdout } = await git([
    "-c",
    "core.quotePath=false",
    "blame",
    ...options,
    ...selection,
    "--",
    prefix + path,
  ]);
  if (!ok) throw new Error(`Git has no blame for ${path}. It may be untracked. Try the view "log" with this path.`);
  const entries = stdout.toString().matchAll(/^([0-9a-f]{40,}) \d+ (\d+) (\d+)\n(?:[^\n]*\n)*?filename "?([^\n]*)/gm);
  return [...entries].map(([, id = "", first, count, origin = ""]) => ({
    id,
    first: Number(first),
    count: Number(count),
    isFromOutside: !origin.startsWith(prefix),
  }));
}

async function titlesOf(history: History, runs: Run[]): Promise<Map<string, string>> {
  const ids = [...new Set(runs.flatMap(({ id, isFromOutside }) => (isFromOutside || !/[^0]/.test(id) ? [] : id)))];
  const titles = new Map<string, string>();
  // Windows allows a command line of 32 KB.
  for (let from = 0; from < ids.length; from += 300) {
    const commits = await commitsIn(history, ["--no-walk", ...ids.slice(from, from + 300), "--"], 300);
    for (const commit of commits) titles.set(commit.id, await rowOf(history, commit));
  }
  return titles;
}
