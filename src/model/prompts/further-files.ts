import { fileChangeOf } from "../../contract/revision.ts";
import { askedOf, shownRevision } from "../../task/state.ts";
import { aroundFailures } from "../../text/failing-lines.ts";
import { changesOf } from "./changes.ts";
import { fillsRoom, type Gathering, wordsOn } from "./gathering.ts";
import { filesToShow, type Only, type Showing } from "./showing.ts";
import { sourcesFor } from "./sources.ts";
import type { Briefing } from "./types.ts";

type Known = Pick<Briefing, "changed" | "earlier"> & { isNew: boolean };

/** Shows the project's other files that a step needs, in the room that is left. Returns the overview, if it gets one. */
export async function showFurtherFiles(
  gathering: Gathering,
  session: Omit<Showing, "words">,
  known: Known,
): Promise<Briefing["overview"]> {
  const { open, step, room, canRead } = gathering;
  const { task, target } = open;
  const shownPaths = () => room.shown.map(({ path }) => path);
  const changed = known.changed.map(({ path }) => path);
  const entry = fileChangeOf(shownRevision(task), step.path ?? "");
  if (entry) {
    // The diff of a new file is all of it.
    const created = changesOf(task).flatMap(({ path, before }) =>
      before === null && changed.includes(path) ? path : [],
    );
    const wish = { ...session, words: wordsOn(gathering, entry.path), room: room.left, isNew: known.isNew && canRead };
    for (const file of await sourcesFor(target, entry, wish, [entry.path, ...shownPaths(), ...created]))
      room.show(file);
  }

  const search = searchFor(gathering, known);
  if (!search) return undefined;
  const { only } = search;
  const showing = { ...session, ...search, room: room.left, mayFormat: canRead && !only, fills: fillsRoom(gathering) };
  const found = await filesToShow(target, showing, [...shownPaths(), ...(only ? [...changed, step.path ?? ""] : [])]);
  for (const file of found.shown) room.show(file);
  return only && !only.isDiagnosis ? undefined : found.overview;
}

/** The words by which to search for files, for a step that gets any. */
function searchFor(
  { open, step, canRead, failures }: Gathering,
  known: Known,
): { words: string; only?: Only } | undefined {
  const { task } = open;
  const { kind, path, message } = step;
  const revision = shownRevision(task);
  if (kind === "INSPECT") {
    const plan = step.contractOnly && task.steps.findLast(({ text }) => text)?.text;
    return {
      words: [plan || message, task.request, ...(revision?.files ?? []), ...failures, known.earlier].join("\n"),
    };
  }
  if (kind === "DIAGNOSE" && !step.isRequest) {
    // A compiler's warnings name files too, and those are not what failed.
    const words = [message, ...(canRead ? failures.map(aroundFailures) : failures)].join("\n");
    return { words, only: { found: 0, isDiagnosis: canRead } };
  }
  if (!path || canRead) return undefined;
  // The model cannot open files. Send those that its instruction names, and for a new file the best match too.
  return known.isNew
    ? { words: askedOf(task, path), only: { found: 1 } }
    : { words: fileChangeOf(revision, path)?.change ?? "", only: { found: 0 } };
}
