import { type Step, shownRevision, type Task } from "../../task/state.ts";
import { parseReply } from "../../tcaf/reply.ts";

/** The earlier messages and replies that this session has not seen. A step copied for Cline has seen none. */
export function conversationFor(task: Task, step: Step, resume: boolean): string[] {
  const answered = task.steps.filter(({ end, kind }) => end === "answered" && kind !== "DIAGNOSE");
  const last = answered.findLast(({ text }) => text);
  // After INSPECT, only the model's clarifications are repeated. Everything else that it said is in the contract.
  const needsReply = (turn: Step) =>
    step.kind === "INSPECT"
      ? (step.message || step.contractOnly) && turn === last && turn.text !== shownRevision(task)?.text
      : turn.message && parseReply(turn.text ?? "", "task").kind === "clarification";
  const turns = answered
    .filter(({ session }) => !resume || session !== step.session)
    .flatMap((turn) => [
      ...(turn.message ? [`Developer: ${turn.message}`] : []),
      ...(turn.text && needsReply(turn) ? [`Reply: ${turn.text}`] : []),
    ]);
  return [...turns, ...refusalsIn(task)];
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
