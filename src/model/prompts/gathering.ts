import { type ReadOnlyTask, storeFile } from "../../project/disk.ts";
import { placedThreads } from "../../project/threads.ts";
import { baseOf, draftFor, startOf } from "../../task/drafts.ts";
import { askedOf, type Step } from "../../task/state.ts";
import { sentThreads } from "../../task/threads.ts";
import type { Hash } from "../../task/values.ts";
import { linesChangedBy, linesNamedIn, withLineNumbers } from "../../text/places.ts";
import type { Sendable } from "../../text/sendable.ts";
import { SOURCE } from "../../workspace/reading/file-kinds.ts";
import { namedIn } from "../../workspace/reading/likely-files.ts";
import { type Visibility, visibilityOf } from "../../workspace/reading/visibility.ts";
import { attachedText, attachmentsFor, withoutMiddle } from "./attachments.ts";
import { type Budget, SMALL_BUDGET } from "./budget.ts";
import { changesOf, patchOf, storedText } from "./changes.ts";
import { isNeeded } from "./contract-text.ts";
import { NO_ROOM, type Room } from "./room.ts";
import { shownText } from "./showing.ts";
import type { Briefing, Shown } from "./types.ts";

// The task's own files in a briefing: the one to write, the attached ones, and those that it has changed.

export interface Gathering {
  open: ReadOnlyTask;
  step: Step;
  room: Room;
  budget: Budget;
  /** The model can open further files by itself. */
  canRead: boolean;
  /** The output of the checks that failed. */
  failures: string[];
}

/** With less room than this left, a review is shown no more files. */
const LEAST_ROOM = 4000;

/** Whether an excerpt is to use all of its room. */
export const fillsRoom = ({ canRead, budget }: Gathering) => !canRead || budget === SMALL_BUDGET;

/** What is asked of a file, and what has failed. An excerpt is about these words. */
export const wordsOn = ({ open, failures }: Gathering, path: string) =>
  [askedOf(open.task, path), ...failures].join("\n");

function show(gathering: Gathering, path: string, text: Sendable, share: number, pointedAt: number[] = []): Shown {
  const { room, budget, canRead } = gathering;
  const words = wordsOn(gathering, path);
  const lines = canRead ? [...pointedAt, ...linesNamedIn(words, path)] : [];
  return room.show(shownText(path, text, words, Math.min(share, budget.file), { lines, fills: fillsRoom(gathering) }));
}

/** An excerpt that saves little is not worth the risk of a further request. */
const shareFor = ({ room, budget, canRead }: Gathering, { length }: Sendable) =>
  canRead && length > budget.excerpt * 1.5 ? Math.min(room.share, budget.excerpt) : room.share;

/** Shows a WRITE's file, unless it is new. An excerpt has what its draft has changed, and the lines with comments. */
export async function showOwnFile(gathering: Gathering, text: Sendable | undefined): Promise<Shown | undefined> {
  const { open, step } = gathering;
  const { path, origin } = step;
  if (text === undefined || !path || !origin || !startOf(origin)) return undefined;
  const patch = origin.draft ? await patchOf(open, path, origin.encoding, baseOf(origin), origin.draft) : "";
  const commented = (await placedThreads(open, sentThreads(open.task, path))).map(({ line }) => line);
  return show(gathering, path, text, shareFor(gathering, text), [...commented, ...linesChangedBy(patch)]);
}

/** The newest gets its room first, and each an equal share of what is left. */
export async function attachedFor(gathering: Gathering): Promise<Briefing["attached"]> {
  const { open, step, room, budget } = gathering;
  const all = attachmentsFor(open.task, step);
  const attached: Briefing["attached"] = [];
  for (const [at, attachment] of all.toReversed().entries()) {
    const share = Math.min(room.share / (all.length - at), budget.attachment);
    const text = await attachedText(open.target, attachment);
    const file = attachment.text === undefined && !attachment.lines && attachment.path;
    const named = { name: attachment.name, isOwn: attachment.about !== undefined };
    if (attachment.picture || text === "") attached.unshift(named);
    else if (text === undefined) attached.unshift({ ...named, note: "It is gone, or may no longer be read." });
    else if (file && !file.endsWith("/")) {
      const { isWhole } = room.shown.find((each) => each.path === file) ?? show(gathering, file, text, share);
      attached.unshift({ ...named, isCut: !isWhole });
    } else {
      const part = room.take(withoutMiddle(text, share));
      attached.unshift({ ...named, text: part, note: NO_ROOM, isCut: part !== text });
    }
  }
  return attached;
}

/** The diffs that a step needs. `showsFiles` adds the changed files themselves, for a step that judges them. */
export async function changedFor(gathering: Gathering, showsFiles: boolean, own?: Shown): Promise<Briefing["changed"]> {
  const { open, step, room, canRead, failures } = gathering;
  const { task, target } = open;
  const isReview = step.kind === "VALIDATE" || step.kind === "DIAGNOSE";
  const needed = isNeeded(task, step);
  // The diff of a new file would only repeat its text.
  const isNews = ({ path, before }: { path: string; before: Hash }) =>
    needed(path) && !(path === own?.path && before === null && own.isWhole && canRead);
  const changed: Briefing["changed"] = [];
  let visibility: Visibility | undefined;
  for (const { path, origin, before, after } of changesOf(task).filter(isNews)) {
    const now = isReview && !draftFor(task, path) ? await storeFile(open, path) : after;
    // If this fails, each diff says why it is missing.
    visibility ??= await visibilityOf(target).catch(() => undefined);
    const patch =
      room.left > 0 ? room.take(await patchOf(open, path, origin.encoding, before, now, visibility)) : undefined;
    const isCited = step.kind === "VALIDATE" && draftFor(task, path);
    changed.push({ path, from: origin.from?.path, patch: patch && isCited ? withLineNumbers(patch) : patch });
    // The diff of a document says enough, unless a failure points at it.
    const matters = !canRead || SOURCE.test(path) || namedIn(failures.join("\n"), [path]).length > 0;
    const isShown = showsFiles && isReview && matters && before !== null && now !== null && room.left > LEAST_ROOM;
    const text = isShown && (await storedText(open, path, now, origin.encoding).catch(() => undefined));
    if (text) show(gathering, path, text, shareFor(gathering, text), linesChangedBy(patch ?? ""));
  }
  return changed;
}
