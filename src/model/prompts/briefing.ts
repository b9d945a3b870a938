import { offers } from "../../agent/policy.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { startOf } from "../../task/drafts.ts";
import { askedOf, fileState, type Step, shownRevision, taskPaths } from "../../task/state.ts";
import { isPassing } from "../../text/failing-lines.ts";
import type { Sendable } from "../../text/sendable.ts";
import { gitOverview } from "../../workspace/history/overview.ts";
import { abridged } from "../../workspace/programs/command.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { projectRules } from "../../workspace/reading/rules.ts";
import type { Learned } from "../small/asking-afresh.ts";
import { passageFor } from "../small/choosing-passage.ts";
import { withoutMiddle } from "./attachments.ts";
import type { Budget } from "./budget.ts";
import { LARGE_BUDGET, SMALL_BUDGET } from "./budget.ts";
import { earlierAttempt } from "./changes.ts";
import { commentsFor, settledFor } from "./comments.ts";
import { conversationFor } from "./conversation.ts";
import { showFurtherFiles } from "./further-files.ts";
import { attachedFor, changedFor, showOwnFile } from "./gathering.ts";
import { resultsFor } from "./results.ts";
import { NO_ROOM, Room } from "./room.ts";
import type { Showing } from "./showing.ts";
import type { Briefing, Shown, Wording, WriteForm } from "./types.ts";
import { byHand } from "./wording.ts";

/** The most characters of diffs and files in one prompt, however large the model's window is. */
const MOST = 120_000;
/** A model without tools types a file of up to this length again. It changes a longer one by a passage or by blocks. */
const WHOLE = 4000;

/** What a briefing needs to know of its session. A step that is copied for Cline's own extension has no session. */
type Session = Omit<Showing, "words"> & Learned & { wording: Wording; resume: boolean };

/** Gathers what a step has to be told. The most important parts come first, and the rest share what is left. */
export async function briefing(
  open: ReadOnlyTask,
  step: Step,
  session?: Session,
  targetText?: Sendable,
): Promise<Briefing> {
  const { task, target } = open;
  const { path, origin } = step;
  const { wording = byHand, budget = LARGE_BUDGET, room: characters = MOST, resume = false } = session ?? {};
  const revision = shownRevision(task);
  const git =
    step.kind === "INSPECT" && session && offers(session.policy, "read_git") ? gitOverview(target) : undefined;
  const room = new Room(target, Math.min(characters, MOST));
  const { shown } = room;
  const { canRead } = wording;
  const isSmall = !canRead && budget === SMALL_BUDGET;

  const checks = await checksFor(open, step, room, budget);
  const failures = checks.flatMap(({ hasFailed, output }) => (hasFailed && withoutPasses(output)) || []);
  const gathering = { open, step, room, budget, canRead, failures };

  const own = await showOwnFile(gathering, targetText);
  const isLong = own !== undefined && (!own.isWhole || (targetText?.length ?? 0) > Math.min(WHOLE, characters / 2));
  const byPassage =
    isLong && isSmall && path && targetText && passageFor(targetText, askedOf(task, path), session?.passage);
  const form: WriteForm = byPassage || { form: isLong ? "blocks" : "whole" };
  if (path && form.form === "passage") shown[0] = { path, passages: [form.unit], isWhole: false };
  if (form.form === "choice") shown.pop();

  const attached = await attachedFor(gathering);
  const attempt = path && origin ? await earlierAttempt(open, path, origin) : undefined;
  const [rejected, earlierDraft] = [await room.fit(attempt?.rejected), await room.fit(attempt?.earlierDraft)];
  // The newest come first, since a long review must not crowd out what the developer said of it.
  const conversation: string[] = [];
  for (const turn of (await conversationFor(target, task, step, resume)).reverse())
    if (conversation[0] !== NO_ROOM)
      conversation.unshift((await room.fit(turn, Math.min(room.share, budget.attachment))) ?? "");
  const report = step.kind === "INSPECT" ? undefined : await room.fit(task.report, room.left);
  const earlier = step.kind === "INSPECT" ? await room.fit(task.earlier) : undefined;
  const settled = await room.fit(await settledFor(open, step), Math.min(room.left / 2, budget.attachment));
  const changed = await changedFor(gathering, session !== undefined && !step.isRequest, own);
  const overview = session && (await showFurtherFiles(gathering, session, { changed, earlier, isNew: !own }));

  const named = [...shown.map(({ path }) => path), ...(revision?.files ?? []), ...(overview?.map ?? [])];
  const files = [...new Set(named)].filter((path) => !path.endsWith("/"));
  const review = step.kind === "DIAGNOSE" && !failures.length && !step.message ? task.review?.text : undefined;
  return {
    ...{ step, task, revision, wording, shown, overview, attached, earlier, report, conversation },
    ...{ changed, checks, rejected, earlierDraft, settled },
    hasFilesFirst: isSmall,
    realFiles: session?.hasInvented ? await Promise.all(files.map((path) => sendable(target, path))) : undefined,
    comments: await commentsFor(open, step),
    git: await git,
    mayTry: session?.mayTry,
    feedback: fileState(task, path ?? "").feedback.map((note) => note.text),
    review: review && withoutMiddle(await sendable(target, review), WHOLE),
    target: origin && { exists: startOf(origin) !== null, ...form },
  };
}

async function checksFor({ task, disk, target }: ReadOnlyTask, step: Step, room: Room, budget: Budget) {
  const checks: Briefing["checks"] = [];
  for (const result of resultsFor(task, disk, step)) {
    const keep = Math.min(room.left / 4, budget.checkOutput);
    const whole = result.hasFailed || budget.showsPassedOutput || step.kind !== "VALIDATE" ? (result.output ?? "") : "";
    checks.push({ ...result, output: room.take(abridged(await sendable(target, whole), keep)) });
  }
  return checks;
}

/** The files to show are found by a failure's output, and a test that passes is not among them. */
const withoutPasses = (output = "") =>
  output
    .split("\n")
    .filter((line) => !isPassing(line))
    .join("\n");

/** The project's rules that apply to a WRITE's file or, in other steps, to any file of the task and those that are `shown`. */
export function rulesFor({ task, target }: ReadOnlyTask, { path }: Step, room: number, shown: Shown[] = []) {
  const all = [
    ...taskPaths(task),
    ...shown.map((file) => file.path),
    ...task.attachments.flatMap((each) => each.path ?? []),
  ];
  return projectRules(target, room, path ? [path] : all);
}
