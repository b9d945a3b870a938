import { type Step, shownRevision, type Task } from "../../task/state.ts";
import { parseReply } from "../../tcaf/reply.ts";
import { sendable } from "../../workspace/reading/door.ts";
import type { Target } from "../../workspace/target.ts";
import { withoutMiddle } from "./attachments.ts";

/** The earlier messages, replies and notes that this session has not seen. A step copied for Cline has seen none. */
export async function conversationFor(target: Target, task: Task, step: Step, resume: boolean): Promise<string[]> {
  const contracts = task.revisions.flatMap(({ text, amendment }) => [text, amendment]);
  const turns = task.steps.flatMap((turn, at) => {
    const notes = task.notes.filter(({ steps }) => steps === at + 1).map(({ text }) => `Developer: ${text}`);
    const isDiagnosis = turn.kind === "DIAGNOSE" && !turn.isRequest;
    if (turn.end !== "answered" || isDiagnosis || (resume && turn.session === step.session)) return notes;
    // "B" or "address all five" means nothing without the reply before it. What else the model said is in the contract.
    const next = task.steps.slice(at + 1).find(({ end }) => end === "answered" || !end);
    const isAnswered = (next?.kind === "INSPECT" || next?.isRequest) && Boolean(next.message || next.contractOnly);
    const isClarified = turn.message && parseReply(turn.text ?? "", "task").kind === "clarification";
    const isNeeded = turn.text && (isAnswered || isClarified) && !contracts.includes(turn.text);
    return [
      ...(turn.message ? [`Developer: ${turn.message}`] : []),
      ...(isNeeded ? [`Reply: ${turn.text}`] : []),
      ...notes,
    ];
  });
  return [...turns, ...(await Promise.all(refusalsIn(target, task))).flat()];
}

const refusalsIn = (target: Target, task: Task) =>
  task.refusals.map(async ({ revision, reason }) => {
    const { amendment, by, files = [] } = task.revisions[revision] ?? {};
    const added = files.filter((path) => !shownRevision(task)?.files.includes(path));
    const what = [
      amendment && withoutMiddle(await sendable(target, amendment), 1000),
      added.length > 0 && `It would have added ${added.join(", ")}.`,
      reason && `Their reason: ${reason}`,
    ];
    return by === "model"
      ? ["The developer rejected this amendment, so do not ask for it again.", ...what].filter(Boolean).join("\n")
      : [];
  });
