import { limits } from "../../limits.ts";
import { BadQuery, pruningFor, ripgrepRows, Unfinished } from "./ripgrep.ts";
import type { Verdict, Visibility } from "./visibility.ts";

const MATCHES_PER_FILE = 15;

const OPTIONS = [
  ...[`--max-filesize=${limits.fileBytes}`, "--smart-case", "--null", "--line-number", "--with-filename"],
  ...["--max-columns=240", "--max-columns-preview", `--max-count=${MATCHES_PER_FILE + 1}`],
];

interface Findings {
  files: Map<string, string[]>;
  room: number;
  cut: boolean;
  stopped?: string;
}

/** Up to `room` matches of one query under `scope`, grouped by file. At the `deadline` it gives what it has. */
export async function search(
  visibility: Visibility,
  query: string,
  scope: string,
  room: number,
  signal: AbortSignal,
  deadline: AbortSignal,
): Promise<string> {
  const findings: Findings = { files: new Map(), room, cut: false };
  const pass = (options: string[], wanted: Verdict) =>
    collect(
      visibility,
      [...OPTIONS, ...options, `--regexp=${query}`],
      scope,
      wanted,
      findings,
      AbortSignal.any([signal, deadline]),
    ).catch((error) => {
      signal.throwIfAborted();
      if (deadline.aborted) findings.stopped = `at its time limit of ${limits.searchMs / 1000} s`;
      else if (error instanceof Unfinished)
        findings.stopped = "in some files, which are unreadable or too hard for this pattern";
      else throw error;
    });

  const pruning = await pruningFor(visibility);
  const mode: string[] = /\n|\\n/.test(query) ? ["--multiline"] : [];
  await pass([...pruning, ...mode, "--engine=auto"], "visible").catch((error) => {
    if (!(error instanceof BadQuery)) throw error;
    // Models often send code such as `total(` as it stands.
    mode.push("--fixed-strings");
    return pass([...pruning, ...mode], "visible");
  });
  if (visibility.target.readable.length && !findings.cut)
    await pass(["--no-ignore", ...mode, "--engine=auto"], "opened");

  const rows = [...findings.files.keys()].sort().flatMap((path) => [path, ...(findings.files.get(path) ?? [])]);
  if (findings.stopped)
    rows.push(`[The search stopped ${findings.stopped}, so there may be more. Use a simpler query or give a path.]`);
  if (rows.length === 0) rows.push("No matches.");
  if (mode.includes("--fixed-strings")) rows.unshift("[Not a valid regex, so it was searched as plain text.]");
  if (findings.cut) rows.push("[More matches are cut. To narrow down, use a more specific query or give a path.]");
  return rows.join("\n");
}

async function collect(
  visibility: Visibility,
  options: string[],
  scope: string,
  wanted: Verdict,
  findings: Findings,
  signal: AbortSignal,
) {
  for await (const row of ripgrepRows(visibility.target, options, scope, signal)) {
    const [, path, line, text = ""] = /^\.\/([^\0]+)\0(\d+):(.*)/s.exec(row) ?? [];
    if (!path || (await visibility.verdictOf(path)) !== wanted) continue;
    findings.cut = findings.room === 0;
    if (findings.cut) return;
    const matches = findings.files.get(path) ?? [];
    if (matches.length < MATCHES_PER_FILE) matches.push(`${line}:${text.trimEnd()}`);
    else if (matches.length === MATCHES_PER_FILE) matches.push("[More matches in this file are cut. Read it.]");
    findings.files.set(path, matches);
    findings.room--;
  }
}
