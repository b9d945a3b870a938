import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdtemp, realpath, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../errors.ts";
import { limits } from "../../limits.ts";
import { firstChars } from "../../text/cutting.ts";
import type { Target } from "../target.ts";
import { FOLDS_CASE } from "./ignore-rules.ts";
import type { Visibility } from "./visibility.ts";

/** A row of output is one result, so no path may hold a line break. */
const ALWAYS = [
  ...["--no-config", "--hidden", "--no-ignore-dot", "--no-ignore-global", "--no-messages", "--no-ignore-messages"],
  ...["--iglob=!.git", "--glob=!*\n*", "--crlf", "--no-heading", "--color=never", "--path-separator=/"],
];

/** Ripgrep refused its query. */
export class BadQuery extends Error {}

/** Ripgrep gave up on some file, as when it is unreadable or a pattern backtracks too far in it. */
export class Unfinished extends Error {}

/** Ripgrep skips most ignored files here, but only for speed. The caller must still check that each file is visible. */
export async function* prunedRows(visibility: Visibility, options: string[], scope: string, signal: AbortSignal) {
  const { target } = visibility;
  // A fault in the ignore files is reported when a row is judged.
  const tracked = visibility.trackedAnyway().catch(() => []);
  const seen = new Set<string>();
  for await (const row of ripgrepRows(target, [...(await pruningFor(visibility)), ...options], scope, signal)) {
    seen.add(pathIn(row));
    yield row;
  }
  const missed = (await tracked).filter(
    (path) => (!scope || path.startsWith(`${scope}/`)) && !seen.has(path) && !target.drafts?.has(path),
  );
  // Windows allows a command line of 32 KB.
  for (let from = 0; from < missed.length; from += 100) {
    const batch = new Set(missed.slice(from, from + 100));
    const files = (await Promise.all([...batch].map((path) => argumentFor(visibility, path)))).flat();
    if (files.length) yield* rowsIn(target.root, target.ripgrep, [...options, "--", ...files], signal);
  }
}

/** Ripgrep opens whatever it is given by name, through links and at any size. */
async function argumentFor({ target, verdictOf }: Visibility, path: string): Promise<string[]> {
  const file = join(target.root, path);
  const [real, stats] = await Promise.all([realpath(file), stat(file)]).catch(() => []);
  const isPlain = real === file && stats?.isFile() && stats.size <= limits.fileBytes;
  return isPlain && (await verdictOf(path)) === "visible" ? [`./${path}`] : [];
}

/** Ripgrep's output for a text. */
export const rowsOfText = ({ root, ripgrep }: Target, options: string[], text: string, signal: AbortSignal) =>
  rowsIn(root, ripgrep, [...options, "--", "-"], signal, text);

export const pathIn = (row: string) => row.slice(2).split("\0", 1)[0] ?? "";

/** Ripgrep's output for a folder or a file, row by row, with drafts in place. It ends when the caller stops reading. */
export async function* ripgrepRows(target: Target, options: string[], scope: string, signal: AbortSignal) {
  const { root, ripgrep, drafts = new Map<string, string | null>() } = target;
  const args = [...options, "--", `./${scope}`];
  if (drafts.size) {
    const folder = await mkdtemp(join(tmpdir(), "task-contract-"));
    try {
      for (const [path, draft] of drafts) if (draft) await cp(draft, join(folder, path));
      if (existsSync(join(folder, scope))) yield* rowsIn(folder, ripgrep, ["--no-ignore", ...args], signal);
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }
  if (!existsSync(join(root, scope))) return;
  for await (const row of rowsIn(root, ripgrep, args, signal)) if (!drafts.has(pathIn(row))) yield row;
}

async function* rowsIn(root: string, ripgrep: string, args: string[], signal: AbortSignal, input = "") {
  signal.throwIfAborted();
  const child = spawn(ripgrep, [...ALWAYS, ...args], {
    cwd: root,
    signal,
    windowsHide: true,
  });
  // Ripgrep closes its input when it has enough matches.
  child.stdin.on("error", () => {}).end(input);
  let complaint = "";
  let failure: unknown;
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = firstChars(complaint + text, 500);
  });
  child.on("error", (error) => {
    failure = error;
  });
  const closed = new Promise<number | null>((resolve) => child.once("close", resolve));

  try {
    let rest = "";
    for await (const chunk of child.stdout.setEncoding("utf8")) {
      const rows = `${rest}${chunk}`.split("\n");
      rest = rows.pop() ?? "";
      yield* rows;
    }
    const code = await closed;
    signal.throwIfAborted();
    if (failure) throw new Error(`Search is not available (${messageOf(failure)}). Use list_files and read_files.`);
    if (code === 2 && complaint) throw new BadQuery(`The search failed. Try a simpler query.\n${complaint}`);
    if (code !== 0 && code !== 1) throw new Unfinished();
  } finally {
    child.kill();
  }
}

async function pruningFor({ prefix, globalExcludes }: Visibility): Promise<string[]> {
  const options = FOLDS_CASE ? ["--ignore-file-case-insensitive"] : [];
  // Without a repository to stop at, ripgrep would obey every .gitignore up to the root of the disk.
  if (prefix === undefined) options.push("--no-require-git", "--no-ignore-parent");
  if (!prefix && (await stat(globalExcludes).catch(() => undefined))?.isFile()) {
    options.push(`--ignore-file=${globalExcludes}`);
  }
  return options;
}
