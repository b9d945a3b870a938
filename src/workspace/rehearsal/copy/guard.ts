import { existsSync, readdirSync } from "node:fs";
import { chmod, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findProgram } from "../../programs/processes.ts";
import { ancestorsOf, childOf, isIn } from "../paths.ts";
import { complaintOf } from "../probe.ts";
import { makeScratch } from "../scratch.ts";

/** A program that has the system refuse a command's writes to some folders, and leaves it free otherwise. */
export interface Guard {
  name: "bubblewrap" | "Landlock" | "sandbox-exec";
  program: string;
}

/** The command line that goes before a command. `own` are folders of ours that it may write to, wherever they lie. */
export function guarded({ name, program }: Guard, closed: string[], own: string[]): string[] {
  if (name === "bubblewrap") {
    const binds = (option: string, folders: string[]) => folders.flatMap((folder) => [option, folder, folder]);
    const inside = own.filter((folder) => isIn(closed, folder));
    return [program, "--dev-bind", "/", "/", ...binds("--ro-bind", closed), ...binds("--bind", inside), "--"];
  }
  if (name === "Landlock")
    return [program, "--ro", "/", ...[...allBut(closed), ...own].flatMap((path) => ["--rw", path]), "--"];
  // The paths are parameters, so that no character in one can change the profile. Of two rules, the later one holds.
  const all = [...closed, ...own];
  const rules = all.map((_, at) => `(${at < closed.length ? "deny" : "allow"} file-write* (subpath (param "P${at}")))`);
  const parameters = all.flatMap((path, at) => ["-D", `P${at}=${path}`]);
  return [program, "-p", `(version 1)(allow default)${rules.join("")}`, ...parameters];
}

/**
 * Landlock can only allow, so it is given all that lies beside the way to each closed folder. Nothing new can then be
 * made directly in the folders on that way. Links are left out, since it would follow one into a closed folder.
 */
function allBut(closed: string[]): string[] {
  const way = new Set(closed.flatMap(ancestorsOf));
  return [...way].flatMap((folder) => {
    try {
      return readdirSync(folder, { withFileTypes: true })
        .flatMap((entry) => (entry.isSymbolicLink() ? [] : childOf(folder, entry.name)))
        .filter((path) => !way.has(path) && !isIn(closed, path) && existsSync(path));
    } catch {
      return [];
    }
  });
}

/** The first guard that works on this machine. */
export async function findGuard(landlock?: string): Promise<Guard | undefined> {
  const candidates: [Guard["name"], string | undefined][] =
    process.platform === "linux"
      ? [
          ["bubblewrap", await findProgram("bwrap")],
          ["Landlock", landlock],
        ]
      : [["sandbox-exec", "/usr/bin/sandbox-exec"]];
  for (const [name, program] of candidates) {
    if (!program || !existsSync(program)) continue;
    // A package that was built on Windows has lost the file's mode.
    if (name === "Landlock" && !(await findProgram(program))) await chmod(program, 0o755).catch(() => {});
    if (await works({ name, program })) return { name, program };
  }
  return undefined;
}

/** Before Linux 5.19, Landlock refuses to link or move any file into another folder, which most builds do. */
const TEST =
  'cd "$1" && { echo changed >closed/canary; rm -f closed/canary; : >own/file && ln own/file own/inner/file; }';

async function works(guard: Guard): Promise<boolean> {
  const scratch = await makeScratch(false);
  try {
    const [closed, own] = [join(scratch.folder, "closed"), join(scratch.folder, "own")];
    await Promise.all([mkdir(closed), mkdir(join(own, "inner"), { recursive: true })]);
    await writeFile(join(closed, "canary"), "whole");
    const attempt = () =>
      complaintOf([...guarded(guard, [closed], [own]), "/bin/sh", "-c", TEST, "sh", scratch.folder]);
    let complaint = await attempt();
    // Something in the temporary folder went away just then.
    while (complaint?.includes("cannot open rule path") && complaint.includes("No such file"))
      complaint = await attempt();
    return complaint === undefined && (await readFile(join(closed, "canary"), "utf8").catch(() => "")) === "whole";
  } finally {
    await scratch.remove();
  }
}
