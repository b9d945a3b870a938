import { draftById, lastDraft, withParents } from "../task/drafts.ts";
import type { Draft, WriteStep } from "../task/state.ts";
import { dropsIn } from "../task/threads.ts";
import { hunksOf, lineAfter, newPlacesOf } from "../text/hunks.ts";
import { printable } from "../text/printable.ts";
import type { ReadOnlyTask } from "./disk.ts";

/** What a session has done to the developer's edits of the draft that it was `given`. */
export async function handEditsIn(
  { task, contents }: ReadOnlyTask,
  { path, origin }: WriteStep,
  given: string,
  after: string,
) {
  const edits = origin.draft ? withParents(task, lastDraft(task, path)).filter(({ by }) => by === "hand") : [];
  if (!edits.length) return { warnings: [] };
  const linesAt = async (hash: string | null = null) => counted(await contents.text(hash, origin.encoding));
  /** For each line, how many more of it the developer wanted. */
  const wanted = new Map<string, number>();
  for (const { parent, proposal } of edits) {
    const [was, is] = [await linesAt(draftById(task, parent)?.proposal.after), await linesAt(proposal.after)];
    for (const line of new Set([...was.keys(), ...is.keys()]))
      wanted.set(line, (wanted.get(line) ?? 0) + growth(was, is, line));
  }
  const [was, is] = [counted(given), counted(after)];
  const edited = [...wanted].filter(([, more]) => more !== 0);
  const undone = edited.filter(([line, more]) => growth(was, is, line) * more < 0);
  const [first] = undone.toSorted(([, one], [, other]) => other - one);
  if (!first) return { warnings: [] };
  const what = first[1] > 0 ? "drops or changes a line that you typed" : "brings back a line that you removed";
  return {
    warnings: [`It ${what}: ${printable(first[0])}`],
    dropsEdits: edited.every((each) => undone.includes(each) || (each[1] < 0 && first[1] > 0)) || undefined,
  };
}

type Counts = Map<string, string[]>;

const counted = (text: string): Counts => Map.groupBy(text.match(/\S(?:.*\S)?/g) ?? [], (line) => line);

const growth = (was: Counts, is: Counts, line: string) => (is.get(line)?.length ?? 0) - (was.get(line)?.length ?? 0);

/** The places in a draft that the developer settled by typing or by dropping a hunk, in it or in one that it was made from. */
export async function settledPlaces({ task, contents }: ReadOnlyTask, draft: Draft): Promise<Set<number>> {
  const versions = withParents(task, draft);
  const settles = ({ by }: Draft) => by === "hand" || by === "drop";
  const since = versions.slice(0, versions.findLastIndex(settles) + 2).reverse();
  const known = new Map<string | null, number[]>();
  let places: number[] = [];
  let before: string | undefined;
  for (const version of since) {
    const { by, origin, proposal } = version;
    const text = await contents.text(proposal.after, origin.encoding);
    const hunks = hunksOf(before ?? text, text);
    const kept = places.flatMap((place) => {
      const { line, isGone } = lineAfter(hunks, Math.ceil(place));
      return isGone ? [] : line - (place % 1);
    });
    const asBefore = by === "restore" || by === "taking back" ? known.get(proposal.after) : undefined;
    places = asBefore ?? (settles(version) ? [...kept, ...hunks.flatMap(newPlacesOf)] : kept);
    known.set(proposal.after, places);
    before = text;
  }
  return new Set(places);
}

/** Warnings about the hunks that the developer dropped, and that the text `after` holds again. */
export async function returnedHunks({ task, contents }: ReadOnlyTask, { path, origin }: WriteStep, after: string) {
  const linesAt = async (hash: string | null = null) => counted(await contents.text(hash, origin.encoding));
  const now = counted(after);
  const warnings: string[] = [];
  for (const { parent, proposal } of dropsIn(task, lastDraft(task, path))) {
    const [was, is] = [await linesAt(draftById(task, parent)?.proposal.after), await linesAt(proposal.after)];
    // A bracket says nothing of where it came from.
    const own = [...new Set([...was.keys(), ...is.keys()])].filter(
      (line) => /[\p{L}\p{N}]/u.test(line) && growth(was, is, line),
    );
    const back = own.filter((line) => growth(was, is, line) * growth(is, now, line) < 0);
    const line = back.find((each) => growth(is, now, each) > 0) ?? back[0];
    if (line && back.length * 2 >= own.length)
      warnings.push(`It brings back a hunk that you dropped: ${printable(line)}`);
  }
  return warnings;
}
