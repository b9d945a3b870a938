import type { Sendable } from "../../agent/agent.ts";
import { fileChangeOf } from "../../contract/revision.ts";
import { isOnlyQuestion } from "../../replies/question.ts";
import { baseOf } from "../../task/drafts.ts";
import { checksOf } from "../../task/progress.ts";
import { askedOf, fileState, type Step, shownRevision, type Task, taskPaths } from "../../task/state.ts";
import { tailOf } from "../../workspace/programs/command.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { projectRules } from "../../workspace/reading/rules.ts";
import { type ReadOnlyTask, storeFile } from "../open/disk.ts";
import { changesOf, patchOf, storedText } from "./changes.ts";
import { conversationFor } from "./conversation.ts";
import { type Briefing, isNear, type Shown } from "./prompt.ts";
import { attachedText, lookAround, type Showing, shownText, sizeOf } from "./showing.ts";

/** Characters of diffs and file texts for one prompt, however large the model's window. */
const MOST = 120_000;
/** Without tools, a longer file is shown in part, and one past `WHOLE` is changed by blocks and not typed again. */
const MOST_WITHOUT_TOOLS = 20_000;
const WHOLE = 4000;

/** How a session is held. A step that is carried by hand has none. */
export type Manner = Omit<Showing, "words"> & { resume: boolean };

/** Gathers what a step has to be told. What matters most takes its room first. */
export async function briefing(
  open: ReadOnlyTask,
  step: Step,
  manner?: Manner,
  targetText?: Sendable,
): Promise<Briefing> {
  const { task, disk, target } = open;
  const { withoutTools = false, room = MOST, resume = false } = manner ?? {};
  const revision = shownRevision(task);
  let left = Math.min(room, MOST);
  const within = (text: string | undefined) => {
    if (text === undefined || text.length > left) return undefined;
    left -= text.length;
    return text;
  };

  const startOf = async (text: string | undefined, most: number) =>
    text && (await sendable(target, text)).slice(0, Math.max(0, most));

  const checks: Briefing["checks"] = [];
  for (const { evidence, ...check } of checksOf(task, disk)) {
    if (step.kind !== "VALIDATE" && evidence?.passed !== false) continue;
    const keep = Math.min(left / 4, withoutTools ? 2000 : left);
    const whole = evidence?.passed && withoutTools ? "" : (evidence?.output ?? "");
    checks.push({
      ...check,
      evidence: evidence && { ...evidence, output: within(tailOf(await sendable(target, whole), keep)) },
    });
  }
  const failures = checks.flatMap(({ evidence }) => (evidence?.passed === false && evidence.output) || []);

  const shown: Shown[] = [];
  function show(path: string, text: Sendable, share = left * 0.8): Shown {
    const most = Math.min(share, withoutTools ? MOST_WITHOUT_TOOLS : left);
    const file = shownText(path, text, [askedOf(task, path), ...failures].join("\n"), most);
    left -= sizeOf(file);
    shown.push(file);
    return file;
  }
  const { path, origin } = (step.kind === "WRITE" && task.authorization) || {};
  const own = targetText !== undefined && path && origin && baseOf(origin) ? show(path, targetText) : undefined;

  const attached: Briefing["attached"] = [];
  // The newest come first, and share the room with those that are left.
  for (const [at, attachment] of attachmentsFor(task, step).toReversed().entries()) {
    const share = Math.min((left * 0.8) / (attachmentsFor(task, step).length - at), withoutTools ? WHOLE * 3 : left);
    const text = await attachedText(target, attachment);
    const file = attachment.text === undefined && !attachment.lines && attachment.path;
    if (file && !file.endsWith("/") && text && !shown.some((each) => each.path === file)) show(file, text, share);
    attached.unshift({
      name: attachment.name,
      text: !text || (file && !file.endsWith("/")) ? undefined : within(text.slice(-Math.max(1, share))),
    });
  }

  const { feedback } = fileState(task, step.path ?? "");
  const attempt = feedback.findLast((note) => note.attempt)?.attempt;
  const rejected =
    attempt && path && origin
      ? within(await patchOf(open, path, origin.encoding, attempt.before, attempt.after))
      : undefined;
  const conversation = conversationFor(task, step, resume).flatMap((turn) => within(turn) ?? []);
  const report = step.kind === "INSPECT" ? undefined : within(await startOf(task.report, left));

  const earlier = step.kind === "INSPECT" ? within(task.earlier) : undefined;

  const changed: Briefing["changed"] = [];
  const isReview = step.kind === "VALIDATE" || step.kind === "DIAGNOSE";
  const near = isNear(task, step);
  for (const { path, origin, before, after } of changesOf(task).filter(({ path }) => near(path))) {
    const now = isReview ? await storeFile(open, path) : after;
    const patch = left > 0 ? within(await patchOf(open, path, origin.encoding, before, now)) : undefined;
    changed.push({ path, from: origin.from?.path, patch });
    const isShown = manner && isReview && before !== null && now !== null && left > WHOLE;
    const text = isShown && (await storedText(open, path, now, origin.encoding).catch(() => undefined));
    if (text) show(path, text);
  }

  /** What else may matter, which the step would otherwise spend its first requests on. */
  function sought(): { words: string; only?: { found: number } } | undefined {
    const words = [step.message, ...failures].join("\n");
    const plan = step.contractOnly && task.steps.findLast(({ text }) => text)?.text;
    if (step.kind === "INSPECT")
      return {
        words: [plan || step.message, task.request, ...(revision?.files ?? []), ...failures, earlier].join("\n"),
      };
    if (step.kind === "DIAGNOSE") return { words, only: { found: 0 } };
    if (!path || !withoutTools) return undefined;
    // It cannot read for itself, so it gets the files that its change names, and for a new file the likeliest one.
    return own
      ? { words: fileChangeOf(revision, path)?.change ?? "", only: { found: 0 } }
      : { words: askedOf(task, path), only: { found: 1 } };
  }
  const search = sought();
  const besides = [...shown, ...changed, ...(path ? [{ path }] : [])].map((file) => file.path);
  const found =
    manner &&
    search &&
    (await lookAround(
      target,
      { ...manner, ...search, room: left },
      search.only ? besides : shown.map((file) => file.path),
    ));
  shown.push(...(found?.shown ?? []));
  const overview = search?.only ? undefined : found?.overview;

  const isLong = own !== undefined && (!own.isWhole || (targetText?.length ?? 0) > Math.min(WHOLE, room / 2));
  return {
    ...{
      step,
      task,
      revision,
      withoutTools,
      shown,
      overview,
      report,
      conversation,
      changed,
      checks,
      rejected,
      attached,
      earlier,
    },
    isAnswering: withoutTools && !step.contractOnly && isOnlyQuestion(step.message ?? task.request),
    feedback: feedback.map((note) => note.text),
    review:
      step.kind === "DIAGNOSE" && !failures.length && !step.message
        ? await startOf(task.review?.text, WHOLE)
        : undefined,
    target: origin && { exists: baseOf(origin) !== null, form: isLong ? "blocks" : "whole" },
  };
}

/** A file that came with the request is for INSPECT, whose contract says what matters of it. */
const attachmentsFor = ({ attachments }: Task, { kind, path }: Step) =>
  attachments.filter(({ about, text, picture }) =>
    about ? about === path : kind === "INSPECT" || text !== undefined || picture,
  );

/** The project's rules on the way to a write's file, or else to every file that the task is about. */
export function rulesFor({ task, target }: ReadOnlyTask, { path }: Step, room: number) {
  const all = [...taskPaths(task), ...task.attachments.flatMap((each) => each.path ?? [])];
  return projectRules(target, room, path ? [path] : all);
}

/** `pictures` is false where the model is known to take none. */
export async function picturesFor(
  { task, contents }: ReadOnlyTask,
  step: Step,
  way: { pictures?: boolean; resume: boolean },
) {
  if (way.pictures === false) {
    if (!task.attachments.some(({ picture, turn }) => picture && turn === task.steps.length - 1)) return [];
    throw new Error("This model takes no pictures. Choose one that does, or try again to go on without them.");
  }
  // A resumed session has seen those of its earlier turns.
  const all = attachmentsFor(task, step)
    .filter(({ turn }) => !way.resume || task.steps.slice(turn, -1).every(({ end }) => end !== "answered"))
    .flatMap(({ picture }) => picture ?? []);
  const encoded = async (hash: string) => Buffer.from((await contents.bytes(hash)) ?? []).toString("base64");
  return Promise.all(all.map(async ({ mediaType, data }) => ({ mediaType, data: await encoded(data) })));
}
