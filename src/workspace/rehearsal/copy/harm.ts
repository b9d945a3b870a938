import { basename, dirname } from "node:path";
import type { CommandResult } from "../../programs/command.ts";
import { ABSENT, linesWith, pathsIn, type Sign } from "../faults.ts";
import { ancestorsOf, childOf, isIn } from "../paths.ts";
import type { Reach } from "../reach.ts";
import { type Entry, type Folder, walk } from "../walk.ts";
import type { Guard } from "./guard.ts";

// What a command in a copy has done to the real project, or has tried to.

/** The editor's own git changes the rest of git's folder all the time. */
const GIT_WORK = /[\\/](?:config|HEAD|(?:hooks|heads)[\\/].*)$/;

/** The real files that are not as `reach` found them. Landlock refuses every change but that of a file's mode or times. */
export async function changedSince({ roots }: Reach, guard: Guard | undefined, skipped: string[]): Promise<string[]> {
  if (guard && guard.name !== "Landlock") return [];
  const markOf = ({ kind, facts }: Entry) => (guard || kind === "folder" ? facts?.mode : facts?.stamp);
  const changed: string[] = [];
  for (const { path, zone, folders } of roots) {
    // A change must be named after Stop too.
    const now = await walk(path, zone, { isDeep: true, skipped, signal: new AbortController().signal });
    const before = new Map(folders.map((folder) => [folder.path, folder]));
    for (const folder of now) {
      // A new folder is named as a whole, by the one above it.
      const earlier = before.get(folder.path);
      const names = earlier ? differences(earlier, folder, markOf, guard === undefined) : [];
      const paths = names.map((name) => childOf(folder.path, name));
      changed.push(...paths.filter((each) => folder.zone !== "git" || GIT_WORK.test(each)));
    }
  }
  return changed;
}

function differences(
  earlier: Folder,
  now: Folder,
  markOf: (entry: Entry) => number | undefined,
  withNewAndGone: boolean,
) {
  const marks = new Map(earlier.entries.map((entry) => [entry.name, markOf(entry)]));
  const changed = now.entries.filter((entry) => {
    const mark = marks.get(entry.name);
    return marks.delete(entry.name) ? mark !== markOf(entry) : withNewAndGone;
  });
  return [...changed.map(({ name }) => name), ...(withNewAndGone ? marks.keys() : [])];
}

interface Walls {
  guard?: Guard;
  /** The real folders that the guard keeps from being written, and the copy's own. */
  closed: string[];
  own: string;
  leftOut: string[];
}

/** What a result says of the ways in which a copy differs from the project. */
export function copySigns({ output }: CommandResult, { guard, closed, own, leftOut }: Walls): Sign[] {
  const sign = (cause: string, text: string): Sign => ({ cause, text, cure: "apply", isOfPlace: true });
  const refusals = guard
    ? linesWith(/\b(?:EROFS|EACCES|EPERM)\b|Read-only file|Permission denied|not permitted/i, output)
    : [];
  const above = guard?.name === "Landlock" ? closed.flatMap(ancestorsOf) : [];
  const refused = pathsIn(refusals).find(
    (path) => !isIn([own], path) && (isIn(closed, path) || above.includes(dirname(path))),
  );
  const absent = linesWith(ABSENT, output);
  const lacking = leftOut.find((path) => absent.some((line) => line.includes(basename(path))));
  const signs = [
    refused && sign("write", `It tried to change \`${refused}\`, outside the copy, and ${guard?.name} refused that.`),
    refusals.some((line) => line.includes("sandbox_apply")) &&
      sign("nested", "It starts a sandbox of its own, which macOS does not allow inside the copy's guard."),
    output.includes("Could not find an activated virtualenv") &&
      sign(
        "shared",
        "It would install into a Python that other projects share. A rehearsal installs only into a virtual environment.",
      ),
    lacking && sign(`lacks ${lacking}`, `It needs \`${lacking}\`, which could not be copied.`),
  ];
  return signs.flatMap((each) => each || []);
}
