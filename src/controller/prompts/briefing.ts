import { fileChangeOf } from "../../contract/revision.ts";
import { messageOf } from "../../errors.ts";
import type { Contents } from "../../store/contents.ts";
import type { Hash } from "../../task/events.ts";
import { checksOf } from "../../task/progress.ts";
import {
  askedOf,
  baseOf,
  fileState,
  proposalFor,
  type Step,
  shownRevision,
  type Task,
  writtenPaths,
} from "../../task/state.ts";
import { parseReply } from "../../tcaf/reply.ts";
import { compare } from "../../text/compare.ts";
import { type ReadOnlyTask, storeFile } from "../open/disk.ts";
import { type Briefing, isNear, type Shown } from "./prompt.ts";
import { lookAround, type Showing, shownText, sizeOf } from "./showing.ts";

/** Characters of diffs and file texts for one prompt, however large the model's window. */
const MOST = 120_000;
/** Without tools, a longer file is shown in part, and one past `WHOLE` is changed by blocks and not typed again. */
const MOST_WITHOUT_TOOLS = 20_000;
const WHOLE = 4000;

/** How a session is held. A step that is carried by hand has none. */
export type Manner = Omit<Showing, "words"> & { resume: boolean };

/** Gathers what a step has to be told. What matters most takes its room first. */
export async function briefing(open: ReadOnlyTask, step: Step, manner?: Manner, targetText = ""): Promise<Briefing> {
  const { task, disk, target, contents } = open;
  const { withoutTools = false, room = MOST, resume = false } = manner ?? {};
  const revision = shownRevision(task);
  let left = Math.min(room, MOST);
  const within = (text: string | undefined) => {
    if (text === undefined || text.length > left) return undefined;
    left -= text.length;
    return text;
  };

  // The end of a check's output says what failed.
  const checks = checksOf(task, disk)
    .filter(({ evidence }) => step.kind === "VALIDATE" || evidence?.passed === false)
    .map(({ evidence, ...check }) => {
      const keep = Math.min(left / 4, withoutTools ? 2000 : left);
      const output = evidence?.passed && withoutTools ? "" : within(evidence?.output?.slice(-Math.max(1, keep)));
      return { ...check, evidence: evidence && { ...evidence, output } };
    });
  const failures = checks.flatMap(({ evidence }) => (evidence?.passed === false && evidence.output) || []);

  const shown: Shown[] = [];
  function show(path: string, text: string): Shown {
    const most = Math.min(left * 0.8, withoutTools ? MOST_WITHOUT_TOOLS : left);
    const file = shownText(path, text, [askedOf(task, path), ...failures].join("\n"), most);
    left -= sizeOf(file);
    shown.push(file);
    return file;
  }
  const { path, origin } = (step.kind === "WRITE" && task.authorization) || {};
  const own = manner && path && origin && baseOf(origin) ? show(path, targetText) : undefined;

  const { feedback } = fileState(task, step.path ?? "");
  const attempt = feedback.findLast((note) => note.attempt)?.attempt;
  const rejected =
    attempt && path && origin
      ? within(await patchOf(contents, path, origin.encoding, attempt.before, attempt.after))
      : undefined;
  const conversation = [...conversationFor(task, step, resume), ...refusalsIn(task)].flatMap(
    (turn) => within(turn) ?? [],
  );
  const report = step.kind === "INSPECT" ? undefined : within(task.report?.slice(0, Math.max(0, left)));

  const changed: Briefing["changed"] = [];
  const isReview = step.kind === "VALIDATE" || step.kind === "DIAGNOSE";
  const touched = [...new Set([...writtenPaths(task), ...task.proposals.map((draft) => draft.path)])];
  const moved = touched.map((each) => (fileState(task, each).writes[0] ?? proposalFor(task, each)?.origin)?.from?.path);
  for (const each of touched.filter(isNear(task, step))) {
    const { writes, kept } = fileState(task, each);
    const draft = proposalFor(task, each);
    const first = writes[0] ?? draft?.origin;
    const { command } = fileChangeOf(revision, each) ?? {};
    // A generated file is long, and says nothing that its command does not.
    if (!first || first.opaque || command || moved.includes(each)) continue;
    const now = draft
      ? draft.proposal.after
      : isReview
        ? await storeFile(open, each)
        : (kept ?? writes.at(-1)?.after ?? null);
    const patch = left > 0 ? within(await patchOf(contents, each, first.encoding, baseOf(first), now)) : undefined;
    changed.push({ path: each, from: first.from?.path, patch });
    if (manner && isReview && baseOf(first) !== null && now !== null && left > WHOLE)
      show(each, await contents.text(now, first.encoding).catch(messageOf));
  }

  let overview: Briefing["overview"];
  if (manner && step.kind === "INSPECT") {
    const words = [step.message, task.request, ...(revision?.files ?? []), ...failures].join("\n");
    const found = await lookAround(target, { ...manner, words, room: left });
    shown.push(...found.shown);
    overview = found.overview;
  } else if (manner && step.kind === "DIAGNOSE") {
    const named = await lookAround(
      target,
      { ...manner, words: failures.join("\n"), room: left },
      { besides: touched, found: 0 },
    );
    shown.push(...named.shown);
  } else if (manner && path && withoutTools) {
    // It cannot read for itself, so it gets the files that its change names, and for a new file the likeliest one.
    const words = own ? (fileChangeOf(revision, path)?.change ?? "") : askedOf(task, path);
    const besides = [path, ...touched];
    const related = await lookAround(target, { ...manner, words, room: left }, { besides, found: own ? 0 : 1 });
    shown.push(...related.shown);
  }

  const isLong = own !== undefined && (!own.isWhole || targetText.length > Math.min(WHOLE, room / 2));
  return {
    ...{ step, task, revision, withoutTools, shown, overview, report, conversation, changed, checks, rejected },
    feedback: feedback.map((note) => note.text),
    review: step.kind === "DIAGNOSE" && !failures.length ? task.review?.text.slice(0, WHOLE) : undefined,
    target: origin && { exists: baseOf(origin) !== null, form: isLong ? "blocks" : "whole" },
  };
}

/** What was said that this step has not heard. On the manual route every step is a new Cline task. */
function conversationFor(task: Task, step: Step, resume: boolean): string[] {
  const answered = task.steps.filter(({ end }) => end === "answered");
  const said = ({ message }: Step) => (message ? [`Developer: ${message}`] : []);
  const reply = ({ text }: Step) => (text ? [`Reply: ${text}`] : []);
  if (step.kind !== "INSPECT") {
    // Whatever else was settled is in the contract, but a clarification leaves that as it is.
    return answered
      .filter(({ message, text = "" }) => message && parseReply(text, "task").kind === "clarification")
      .flatMap((turn) => [...said(turn), ...reply(turn)]);
  }
  const last = answered.findLast(({ text }) => text);
  const needsReply = (turn: Step) => step.message && turn === last && turn.text !== shownRevision(task)?.text;
  return answered
    .filter(({ session }) => !resume || session !== step.session)
    .flatMap((turn) => [...said(turn), ...(needsReply(turn) ? reply(turn) : [])]);
}

const refusalsIn = (task: Task) =>
  task.refusals.flatMap(({ revision, reason }) => {
    const { amendment, by, files = [] } = task.revisions[revision] ?? {};
    const added = files.filter((path) => !shownRevision(task)?.files.includes(path));
    const what = [
      amendment?.slice(0, 1000),
      added.length > 0 && `It would have added ${added.join(", ")}.`,
      reason && `Their reason: ${reason}`,
    ];
    return by === "model"
      ? ["The developer rejected this amendment, so do not ask for it again.", ...what].filter(Boolean).join("\n")
      : [];
  });

async function patchOf(contents: Contents, path: string, encoding: string, before: Hash, after: Hash): Promise<string> {
  try {
    return compare(path, await contents.text(before, encoding), await contents.text(after, encoding)).patch;
  } catch (error) {
    return `No diff: ${messageOf(error)}`;
  }
}
