import { limits } from "../../limits.ts";
import { firstChars } from "../../text/cutting.ts";
import { definitionsIn } from "../../text/definitions.ts";
import type { Hidden } from "../../text/keys/placeholders.ts";
import type { Target } from "../target.ts";
import { throughDoor } from "./door.ts";
import { bytesAt } from "./drafts.ts";
import { BadQuery, prunedRows, ripgrepRows, rowsOfText, Unfinished } from "./ripgrep.ts";
import type { Verdict, Visibility } from "./visibility.ts";

const MATCHES_PER_FILE = 15;
const FEW_MATCHES = 3;
const BODY_LINES = 40;

const OPTIONS = [
  ...[`--max-filesize=${limits.fileBytes}`, "--smart-case", "--null", "--line-number", "--with-filename"],
  ...["--max-columns=240", "--max-columns-preview"],
];

interface Findings {
  files: Map<string, string[]>;
  room: number;
  perFile: number;
  cut: boolean;
  stopped?: string;
}

/** Up to `room` matches of one query under `scope`, grouped by file. At the `deadline` it gives what it has. */
export async function search(
  visibility: Visibility,
  query: string,
  { path: scope, isFile }: { path: string; isFile: boolean },
  room: number,
  signal: AbortSignal,
  deadline: AbortSignal,
): Promise<string> {
  const findings: Findings = { files: new Map(), room, perFile: isFile ? room : MATCHES_PER_FILE, cut: false };
  const pass = (options: string[], wanted: Verdict) =>
    collect(
      visibility,
      [...OPTIONS, `--max-count=${findings.perFile + 1}`, ...options, `--regexp=${query}`],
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

  const mode: string[] = /\n|\\n/.test(query) ? ["--multiline"] : [];
  await pass([...mode, "--engine=auto"], "visible").catch((error) => {
    if (!(error instanceof BadQuery)) throw error;
    // Models often send code such as `total(` as it stands.
    mode.push("--fixed-strings");
    return pass(mode, "visible");
  });
  if ((visibility.target.readable.length || visibility.target.dependencies) && !findings.cut)
    await pass([...mode, "--engine=auto"], "opened");

  if (room - findings.room <= FEW_MATCHES) await addBodies(visibility.target, findings.files);
  const rows = [...findings.files.keys()].sort().flatMap((path) => [path, ...(findings.files.get(path) ?? [])]);
  if (findings.stopped)
    rows.push(`[The search stopped ${findings.stopped}, so there may be more. Use a simpler query or give a path.]`);
  if (rows.length === 0) rows.push("No matches.");
  if (mode.includes("--fixed-strings")) rows.unshift("[Not a valid regex, so it was searched as plain text.]");
  if (findings.cut) rows.push("[More matches are cut. To narrow down, use a more specific query or give a path.]");
  return rows.join("\n");
}

/** A model that has found a function would spend its next request on reading it, so that comes along. */
async function addBodies(target: Target, files: Findings["files"]): Promise<void> {
  for (const [path, matches] of files) {
    const hidden =
      matches.some((match) => definitionsIn(match.replace(/^\d+:/, "").trim()).size) && (await hiddenAt(target, path));
    // A hidden key can span lines, which would put the numbers out.
    if (!hidden || hidden.parts.size) continue;
    const lines = hidden.text.split(/\r?\n/);
    const withBody = (match: string) => {
      const first = Number.parseInt(match, 10);
      const depth = lines[first - 1]?.search(/\S/) ?? 0;
      const next = lines.slice(first, first + BODY_LINES);
      const end = next.findIndex((line) => /^\s*[^\s)]/.test(line) && line.search(/\S/) <= depth);
      const body = definitionsIn(lines[first - 1]?.trim() ?? "").size ? next.slice(0, end < 0 ? undefined : end) : [];
      const shown = body.slice(0, body.findLastIndex((line) => line.trim()) + 1);
      return [match, ...shown.map((line, at) => `${first + at + 1}-${firstChars(line, 240)}`)];
    };
    files.set(path, matches.flatMap(withBody));
  }
}

async function collect(
  visibility: Visibility,
  options: string[],
  scope: string,
  wanted: Verdict,
  findings: Findings,
  signal: AbortSignal,
) {
  const { target } = visibility;
  const rows =
    wanted === "visible"
      ? prunedRows(visibility, options, scope, signal)
      : ripgrepRows(target, ["--no-ignore", ...options], scope, signal);
  let file = { path: "", isDone: true };
  for await (const row of rows) {
    const path = /^\.\/([^\0]+)\0/.exec(row)?.[1];
    if (!path) continue;
    if (path !== file.path) {
      const hidden = (await visibility.verdictOf(path)) === wanted ? await hiddenAt(target, path) : undefined;
      file = { path, isDone: hidden?.parts.size !== 0 };
      // A match inside a key would reveal a part of it, so search again in the text with its keys hidden.
      if (hidden?.parts.size)
        for await (const again of rowsOfText(target, options, hidden.text, signal)) note(findings, path, again);
    }
    if (!file.isDone) note(findings, path, row);
    if (findings.cut) return;
  }
}

function note(findings: Findings, path: string, row: string) {
  const [, line, text = ""] = /\0(\d+):(.*)/s.exec(row) ?? [];
  if (!line) return;
  findings.cut = findings.room === 0;
  if (findings.cut) return;
  const matches = findings.files.get(path) ?? [];
  if (matches.length < findings.perFile) matches.push(`${line}:${text.trimEnd()}`);
  else if (matches.length === findings.perFile)
    matches.push("[More matches in this file are cut. Search with it as path.]");
  findings.files.set(path, matches);
  findings.room--;
}

/** Decoded as ripgrep does it, whatever the editor would make of the file. */
async function hiddenAt(target: Target, path: string): Promise<Hidden | undefined> {
  const bytes = await bytesAt(target, path).catch(() => undefined);
  if (!bytes) return undefined;
  const mark = Buffer.from(bytes.subarray(0, 2)).toString("hex");
  return throughDoor(target, new TextDecoder({ fffe: "utf-16le", feff: "utf-16be" }[mark]).decode(bytes));
}
