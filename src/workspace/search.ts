import { spawn } from "node:child_process";
import { stat } from "node:fs/promises";
import { messageOf } from "../errors.ts";
import { limits } from "../limits.ts";
import { FOLDS_CASE } from "./ignore-rules.ts";
import { pace } from "./pace.ts";
import type { Verdict, Visibility } from "./visibility.ts";

const MATCHES_PER_FILE = 15;

/** A line of output is one match, so no path may hold a line break. */
const ALWAYS = [
  ...["--no-config", "--hidden", "--no-ignore-dot", "--no-ignore-global", "--no-messages", "--no-ignore-messages"],
  ...["--iglob=!.git", "--glob=!*\n*", `--max-filesize=${limits.fileBytes}`, "--smart-case", "--crlf"],
  ...["--null", "--line-number", "--with-filename", "--no-heading", "--color=never", "--path-separator=/"],
  ...["--max-columns=240", "--max-columns-preview", `--max-count=${MATCHES_PER_FILE + 1}`],
];

interface Findings {
  files: Map<string, string[]>;
  room: number;
  cut: boolean;
}

/**
 * Up to `room` matches of one query under `scope`, grouped by file. Ripgrep skips ignored folders only to be fast: each file that it
 * reports is still judged by `visibility`.
 */
export async function search(
  visibility: Visibility,
  query: string,
  scope: string,
  room: number,
  signal: AbortSignal,
): Promise<string> {
  const findings: Findings = { files: new Map(), room, cut: false };
  const pass = (options: string[], wanted: Verdict) =>
    collect(visibility, [...options, `--regexp=${query}`, "--", `./${scope}`], wanted, findings, signal);

  const pruning = await pruningFor(visibility);
  const mode: string[] = /\n|\\n/.test(query) ? ["--multiline"] : [];
  // Models often send code such as `total(` as it stands.
  if (await pass([...pruning, ...mode, "--engine=auto"], "visible")) {
    mode.push("--fixed-strings");
    const complaint = await pass([...pruning, ...mode], "visible");
    if (complaint) throw new Error(`The search failed. Try a simpler query.\n${complaint}`);
  }
  if (visibility.target.readable.length && !findings.cut)
    await pass(["--no-ignore", ...mode, "--engine=auto"], "opened");

  const rows = [...findings.files.keys()].sort().flatMap((path) => [path, ...(findings.files.get(path) ?? [])]);
  if (rows.length === 0) rows.push("No matches.");
  if (mode.includes("--fixed-strings")) rows.unshift("[Not a valid regex, so it was searched as plain text.]");
  if (findings.cut) rows.push("[More matches are cut. To narrow down, use a more specific query or give a path.]");
  return rows.join("\n");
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

/** Adds to `findings`, and returns ripgrep's complaint if it refused the query. */
async function collect(
  visibility: Visibility,
  args: string[],
  wanted: Verdict,
  findings: Findings,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { ripgrep, root } = visibility.target;
  const child = spawn(ripgrep, [...ALWAYS, ...args], {
    cwd: root,
    signal,
    windowsHide: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let complaint = "";
  let failure: unknown;
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(0, 500);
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
      for (const row of rows) {
        const [, path, line, text = ""] = /^\.\/([^\0]+)\0(\d+):(.*)/s.exec(row) ?? [];
        if (!path || (await visibility.verdictOf(path)) !== wanted) continue;
        findings.cut = findings.room === 0;
        if (findings.cut) return undefined;
        const matches = findings.files.get(path) ?? [];
        if (matches.length < MATCHES_PER_FILE) matches.push(`${line}:${text.trimEnd()}`);
        else if (matches.length === MATCHES_PER_FILE) matches.push("[More matches in this file are cut. Read it.]");
        findings.files.set(path, matches);
        findings.room--;
      }
      await pace();
    }
    const code = await closed;
    signal.throwIfAborted();
    if (failure) throw new Error(`Search is not available (${messageOf(failure)}). Use list_files and read_files.`);
    return code === 2 && complaint ? complaint : undefined;
  } finally {
    child.kill();
  }
}
