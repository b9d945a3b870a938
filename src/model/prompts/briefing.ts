import { offers } from "../../agent/policy.ts";
import { fileChangeOf } from "../../contract/revision.ts";
import { type ReadOnlyTask, storeFile } from "../../project/disk.ts";
import { baseOf, draftFor, startOf } from "../../task/drafts.ts";
import { askedOf, fileState, type Step, shownRevision, taskPaths } from "../../task/state.ts";
import type { Hash } from "../../task/values.ts";
import { aroundFailures, isPassing } from "../../text/failing-lines.ts";
import { linesChangedBy, linesNamedIn, withLineNumbers } from "../../text/places.ts";
import type { Sendable } from "../../text/sendable.ts";
import { gitOverview } from "../../workspace/history/overview.ts";
import { abridged } from "../../workspace/programs/command.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { SOURCE } from "../../workspace/reading/file-kinds.ts";
import { namedIn } from "../../workspace/reading/likely-files.ts";
import { projectRules } from "../../workspace/reading/rules.ts";
import { type Visibility, visibilityOf } from "../../workspace/reading/visibility.ts";
import type { Learned } from "../small/asking-afresh.ts";
import { passageFor } from "../small/choosing-passage.ts";
import { attachedText, attachmentsFor, withoutMiddle } from "./attachments.ts";
import { LARGE_BUDGET, SMALL_BUDGET } from "./budget.ts";
import { changesOf, earlierAttempt, patchOf, storedText } from "./changes.ts";
import { commentsFor, settledFor } from "./comments.ts";
import { isNeeded } from "./contract-text.ts";
import { conversationFor } from "./conversation.ts";
import { resultsFor } from "./results.ts";
import type { Only } from "./showing.ts";
import { filesToShow, type Showing, shownText, sizeOf } from "./showing.ts";
import { sourcesFor } from "./sources.ts";
import type { Briefing, Shown, Wording, WriteForm } from "./types.ts";
import { byHand } from "./wording.ts";

/** The most characters of diffs and files in one prompt, however large the model's window is. */
const MOST = 120_000;
/** A model without tools types a file of up to this length again. It changes a longer one by a passage or by blocks. */
const WHOLE = 4000;
const NO_ROOM = "[Left out, for lack of room.]";

/** What a briefing needs to know of its session. A step that is copied for Cline's own extension has no session. */
type Session = Omit<Showing, "words"> & Learned & { wording: Wording; resume: boolean };

/** Gathers what a step has to be told. The most important parts come first, and the rest share what is left. */
export async function briefing(
  open: ReadOnlyTask,
  step: Step,
  session?: Session,
  targetText?: Sendable,
): Promise<Briefing> {
  const { task, disk, target } = open;
  const { wording = byHand, budget = LARGE_BUDGET, room = MOST, resume = false } = session ?? {};
  const revision = shownRevision(task);
  const git =
    step.kind === "INSPECT" && session && offers(session.policy, "read_git") ? gitOverview(target) : undefined;
  let left = Math.min(room, MOST);
  const fills = !wording.canRead || budget === SMALL_BUDGET;
  const within = (text: string | undefined) => {
    if (text === undefined || text.length > left) return undefined;
    left -= text.length;
    return text;
  };

  const shortened = async (text: string | undefined, most: number) =>
    text && withoutMiddle(await sendable(target, text), most);
  /** Where even a shortened text has no room, the model is told so. */
  const fitted = async (text: string | undefined, most = left * 0.8) =>
    text && (within(await shortened(text, most)) ?? NO_ROOM);

  const checks: Briefing["checks"] = [];
  for (const result of resultsFor(task, disk, step)) {
    const keep = Math.min(left / 4, budget.checkOutput);
    const whole = result.hasFailed || budget.showsPassedOutput || step.kind !== "VALIDATE" ? (result.output ?? "") : "";
    checks.push({ ...result, output: within(abridged(await sendable(target, whole), keep)) });
  }
  // The files to show are found by these, and a test that passes is not among them.
  const failures = checks.flatMap(
    ({ hasFailed, output }) =>
      (hasFailed &&
        output
          ?.split("\n")
          .filter((line) => !isPassing(line))
          .join("\n")) ||
      [],
  );

  const shown: Shown[] = [];
  /** `patch` is what the task has done to the file so far. */
  function show(path: string, text: Sendable, share: number, patch = ""): Shown {
    const words = [askedOf(task, path), ...failures].join("\n");
    const lines = wording.canRead ? [...linesChangedBy(patch), ...linesNamedIn(words, path)] : [];
    const file = shownText(path, text, words, Math.min(share, budget.file), { lines, fills });
    left -= sizeOf(file);
    shown.push(file);
    return file;
  }
  const { path, origin } = step;
  // An excerpt that saves little is not worth the risk of a further request.
  const roomFor = ({ length }: Sendable) =>
    wording.canRead && length > budget.excerpt * 1.5 ? Math.min(left * 0.8, budget.excerpt) : left * 0.8;
  const soFar = path && origin?.draft && (await patchOf(open, path, origin.encoding, baseOf(origin), origin.draft));
  const hasText = targetText !== undefined && path && origin && startOf(origin);
  const own = hasText ? show(path, targetText, roomFor(targetText), soFar) : undefined;
  const isLong = own !== undefined && (!own.isWhole || (targetText?.length ?? 0) > Math.min(WHOLE, room / 2));
  const byPassage = isLong && path && targetText && !wording.canRead && budget === SMALL_BUDGET;
  const form: WriteForm = (byPassage && passageFor(targetText, askedOf(task, path), session?.passage)) || {
    form: isLong ? "blocks" : "whole",
  };
  if (path && form.form === "passage") shown[0] = { path, passages: [form.unit], isWhole: false };
  if (form.form === "choice") shown.pop();

  const attached: Briefing["attached"] = [];
  // Newest first. Each gets an equal share of the room that is left.
  for (const [at, attachment] of attachmentsFor(task, step).toReversed().entries()) {
    const share = Math.min((left * 0.8) / (attachmentsFor(task, step).length - at), budget.attachment);
    const text = await attachedText(target, attachment);
    const file = attachment.text === undefined && !attachment.lines && attachment.path;
    const named = { name: attachment.name, isOwn: attachment.about !== undefined };
    if (attachment.picture || text === "") attached.unshift(named);
    else if (text === undefined) attached.unshift({ ...named, note: "It is gone, or may no longer be read." });
    else if (file && !file.endsWith("/")) {
      const { isWhole } = shown.find((each) => each.path === file) ?? show(file, text, share);
      attached.unshift({ ...named, isCut: !isWhole });
    } else {
      const part = within(withoutMiddle(text, share));
      attached.unshift({ ...named, text: part, note: NO_ROOM, isCut: part !== text });
    }
  }

  const { feedback } = fileState(task, step.path ?? "");
  const attempt = path && origin ? await earlierAttempt(open, path, origin) : undefined;
  const [rejected, earlierDraft] = [await fitted(attempt?.rejected), await fitted(attempt?.earlierDraft)];
  // The newest come first, since a long review must not crowd out what the developer said of it.
  const conversation: string[] = [];
  for (const turn of (await conversationFor(target, task, step, resume)).reverse())
    if (conversation[0] !== NO_ROOM)
      conversation.unshift((await fitted(turn, Math.min(left * 0.8, budget.attachment))) ?? "");
  const report = step.kind === "INSPECT" ? undefined : await fitted(task.report, left);

  const earlier = step.kind === "INSPECT" ? await fitted(task.earlier) : undefined;

  const comments = await commentsFor(open, step);
  const settled = await fitted(await settledFor(open, step), Math.min(left / 2, budget.attachment));

  const changed: Briefing["changed"] = [];
  const isReview = step.kind === "VALIDATE" || step.kind === "DIAGNOSE";
  const near = isNeeded(task, step);
  // The diff of a new file would only repeat its text.
  const isNews = (file: { path: string; before: Hash }) =>
    near(file.path) && !(file.path === path && file.before === null && own?.isWhole && wording.canRead);
  let visibility: Visibility | undefined;
  for (const { path, origin, before, after } of changesOf(task).filter(isNews)) {
    const now = isReview && !draftFor(task, path) ? await storeFile(open, path) : after;
    // If this fails, each diff says why it is missing.
    visibility ??= await visibilityOf(target).catch(() => undefined);
    const patch = left > 0 ? within(await patchOf(open, path, origin.encoding, before, now, visibility)) : undefined;
    const isCited = step.kind === "VALIDATE" && draftFor(task, path);
    changed.push({ path, from: origin.from?.path, patch: patch && isCited ? withLineNumbers(patch) : patch });
    // The diff of a document says enough, unless a failure points at it.
    const matters = !wording.canRead || SOURCE.test(path) || namedIn(failures.join("\n"), [path]).length > 0;
    const isShown =
      session && isReview && !step.isRequest && matters && before !== null && now !== null && left > WHOLE;
    const text = isShown && (await storedText(open, path, now, origin.encoding).catch(() => undefined));
    if (text) show(path, text, roomFor(text), patch);
  }

  /** The words by which to find further files for this step, if it gets any. */
  function searchFor(): { words: string; only?: Only } | undefined {
    // A compiler's warnings name files too, and those are not what failed.
    const words = [step.message, ...(wording.canRead ? failures.map(aroundFailures) : failures)].join("\n");
    const plan = step.contractOnly && task.steps.findLast(({ text }) => text)?.text;
    if (step.kind === "INSPECT")
      return {
        words: [plan || step.message, task.request, ...(revision?.files ?? []), ...failures, earlier].join("\n"),
      };
    if (step.isRequest) return undefined;
    if (step.kind === "DIAGNOSE") return { words, only: { found: 0, isDiagnosis: wording.canRead } };
    if (!path || wording.canRead) return undefined;
    // The model cannot open files. Send those that its instruction names, and for a new file the best match too.
    return own
      ? { words: fileChangeOf(revision, path)?.change ?? "", only: { found: 0 } }
      : { words: askedOf(task, path), only: { found: 1 } };
  }
  const entry = fileChangeOf(revision, path ?? "");
  if (session && entry) {
    // The diff of a new file is all of it.
    const created = changesOf(task).filter((file) => file.before === null && near(file.path));
    const words = [askedOf(task, entry.path), ...failures].join("\n");
    const wish = { ...session, words, room: left, isNew: !own && wording.canRead };
    const sources = await sourcesFor(
      target,
      entry,
      wish,
      [entry, ...shown, ...created].map((file) => file.path),
    );
    shown.push(...sources);
    for (const file of sources) left -= sizeOf(file);
  }
  const search = searchFor();
  const besides = [...shown, ...changed, ...(path ? [{ path }] : [])].map((file) => file.path);
  const found =
    session &&
    search &&
    (await filesToShow(
      target,
      {
        ...session,
        ...search,
        room: left,
        mayFormat: wording.canRead && !search.only,
        fills,
      },
      search.only ? besides : shown.map((file) => file.path),
    ));
  shown.push(...(found?.shown ?? []));
  const overview = search?.only && !search.only.isDiagnosis ? undefined : found?.overview;

  const named = [...shown.map(({ path }) => path), ...(revision?.files ?? []), ...(overview?.map ?? [])];
  const files = [...new Set(named)].filter((path) => !path.endsWith("/"));
  const realFiles = session?.hasInvented ? await Promise.all(files.map((path) => sendable(target, path))) : undefined;

  return {
    step,
    task,
    revision,
    wording,
    shown,
    hasFilesFirst: !wording.canRead && budget === SMALL_BUDGET,
    overview,
    realFiles,
    report,
    conversation,
    changed,
    checks,
    rejected,
    earlierDraft,
    comments,
    settled,
    attached,
    earlier,
    git: await git,
    mayTry: session?.mayTry,
    feedback: feedback.map((note) => note.text),
    review:
      step.kind === "DIAGNOSE" && !failures.length && !step.message
        ? await shortened(task.review?.text, WHOLE)
        : undefined,
    target: origin && { exists: startOf(origin) !== null, ...form },
  };
}

/** The project's rules that apply to a WRITE's file or, in other steps, to any file of the task and those that are `shown`. */
export function rulesFor({ task, target }: ReadOnlyTask, { path }: Step, room: number, shown: Shown[] = []) {
  const all = [
    ...taskPaths(task),
    ...shown.map((file) => file.path),
    ...task.attachments.flatMap((each) => each.path ?? []),
  ];
  return projectRules(target, room, path ? [path] : all);
}
