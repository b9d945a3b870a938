import { type Check, type CheckStatus, checksOf, isCurrent, isImplemented } from "../../task/progress.ts";
import { describeEvidence } from "../../task/record.ts";
import { inForce, isBusy, isFinished, shownRevision, underReview } from "../../task/state.ts";
import type { Action, Row, Section, Tone } from "../protocol.ts";
import { action, asking, present, routeOf, type Scene } from "./scene.ts";

const looks: Record<CheckStatus, [icon: string, tone: Tone]> = {
  pending: ["circle-large-outline", "plain"],
  running: ["loading", "active"],
  passed: ["pass-filled", "good"],
  failed: ["error", "bad"],
  stale: ["history", "warning"],
};

export function checksSection(scene: Scene): Section | undefined {
  const { task, disk } = scene;
  const revision = shownRevision(task);
  if (!revision) return undefined;
  const checks = checksOf(task, disk);
  return {
    title: "Checks",
    badge: revision.checkMode === "DEVELOPER_RUN" ? undefined : revision.checkMode,
    open: true,
    rows: checks.map((check, index) => checkRow(scene, check, index)),
    note: checks.length ? undefined : "The contract has no checks, so its outcome cannot be PASS.",
  };
}

function checkRow(scene: Scene, { text, command, status, evidence }: Check, index: number): Row {
  const { task } = scene;
  const [icon, tone] = looks[status];
  const editable = !isFinished(task) && !isBusy(task);
  const runnable = editable && inForce(task) && !task.authorization && underReview(task) === undefined;
  const reportable = runnable && isImplemented(task);
  const why = status === "stale" && "A file or the command changed after this result";
  const edit = { field: "command", label: "The exact command to run", value: command };
  const correct = (path: string) => action(`Correct ${path}`, { type: "authorize", route: routeOf(scene), path });
  return {
    label: command ?? text,
    literal: command !== undefined,
    icon,
    tone,
    status: status !== "pending" ? status : command === undefined ? "manual" : "not run",
    note: present([why, evidence && describeEvidence(evidence), evidence?.note]).join(": ") || undefined,
    output: status === "failed" ? evidence?.output?.trim() : undefined,
    tools: present([
      runnable && command !== undefined && action("Run", { type: "runChecks", index }, "play"),
      editable &&
        asking(
          command ? "Change the command" : "Set a command",
          { type: "editCheck", index, command: "" },
          edit,
          "edit",
        ),
      reportable && report(index, true),
      reportable && report(index, false),
    ]),
    actions: runnable && status === "failed" ? inForce(task)?.files.map(correct) : undefined,
  };
}

export const report = (index: number, passed: boolean): Action =>
  asking(
    passed ? "Report as passed" : "Report as failed",
    { type: "reportCheck", index, passed, note: "" },
    { field: "note", label: "What did you check, or where did the result come from?" },
    passed ? "check" : "close",
  );

const opinions = { met: ["check", "good"], "not met": ["close", "bad"], unclear: ["question", "warning"] } as const;

export function reviewSection({ task, disk }: Scene): Section | undefined {
  const { review } = task;
  if (!review) return undefined;
  const fresh = isCurrent(task, disk, review.hashes);
  const isRead = review.criteria.some(({ note, opinion }) => note || opinion !== "unclear");
  return {
    title: "The model's review",
    badge: fresh ? review.verdict : "stale",
    open: fresh,
    paragraphs: isRead ? [] : [{ text: review.text }],
    rows: review.criteria.map(({ text, opinion, note }) => {
      const [icon, tone] = opinions[opinion];
      return { label: text, icon, tone, status: opinion, note };
    }),
    note: "An opinion. The outcome comes from the checks alone.",
  };
}
