import { messageOf } from "../errors.ts";
import type { Hash } from "../task/events.ts";
import { checksOf } from "../task/progress.ts";
import { fileState, inForce, type Step, shownRevision, type Task, writtenPaths } from "../task/state.ts";
import { parseContract } from "../tcaf/contract.ts";
import { printContract } from "../tcaf/print.ts";
import { parseReply } from "../tcaf/reply.ts";
import { compare } from "../workspace/compare.ts";
import type { OpenTask } from "./open-task.ts";
import type { Briefing } from "./prompt.ts";

/** Characters of diffs and file texts for one prompt. Past it, the model is told to read the files. */
const budget = 120_000;

const patches = new WeakMap<OpenTask, Map<string, string>>();

/** Gathers what a step has to be told, from the journal and stored content. */
export async function briefing(open: OpenTask, step: Step, targetText?: string): Promise<Briefing> {
  const { task, disk } = open;
  const revision = shownRevision(task);
  let left = budget;
  const within = (text: string) => {
    if (text.length > left) return undefined;
    left -= text.length;
    return text;
  };
  const target = targetText === undefined ? undefined : within(targetText);

  const files: Briefing["files"] = [];
  for (const path of step.kind === "INSPECT" ? [] : writtenPaths(task)) {
    const { writes, kept } = fileState(task, path);
    const now = step.kind === "VALIDATE" ? await open.store(path) : (kept ?? writes.at(-1)?.after ?? null);
    const { before = null, encoding = "utf8" } = writes[0] ?? {};
    const patch = within(await patchOf(open, path, encoding, before, now));
    const isShown = step.kind === "VALIDATE" && before !== null && now !== null;
    files.push({ path, patch, text: isShown ? within(await open.text(now, encoding).catch(messageOf)) : undefined });
  }

  const { feedback } = fileState(task, step.path ?? "");
  const attempt = feedback.findLast((note) => note.attempt)?.attempt;
  const { path, origin } = task.authorization ?? {};
  return {
    step,
    root: task.root,
    contract: revision && {
      text: printContract(parseContract(revision.text)),
      approved: inForce(task) !== undefined,
      amending: task.approvals.length > 0,
      files: revision.files.map((each) => ({ path: each, status: fileState(task, each).status })),
      criteria: revision.criteria,
    },
    report: task.report,
    conversation: conversationFor(task, step).flatMap((turn) => within(turn) ?? []),
    files,
    checks: checksOf(task, disk),
    feedback: feedback.map((note) => note.text),
    rejected:
      attempt && path && origin && within(await patchOf(open, path, origin.encoding, attempt.before, attempt.after)),
    target: origin && { exists: origin.before !== null, text: target },
  };
}

/** What was said that this step has not heard. On the manual route every step is a new Cline task. */
function conversationFor(task: Task, step: Step): string[] {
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
    .filter(({ session }) => step.route === "manual" || session !== step.session)
    .flatMap((turn) => [...said(turn), ...(needsReply(turn) ? reply(turn) : [])]);
}

async function patchOf(open: OpenTask, path: string, encoding: string, before: Hash, after: Hash): Promise<string> {
  const known = patches.get(open) ?? new Map<string, string>();
  patches.set(open, known);
  const key = `${path}\0${before}\0${after}`;
  const patch =
    known.get(key) ??
    (await Promise.all([open.text(before, encoding), open.text(after, encoding)]).then(
      async (texts) => (await compare(path, ...texts)).patch,
      (error) => `No diff: ${messageOf(error)}`,
    ));
  known.set(key, patch);
  return patch;
}
