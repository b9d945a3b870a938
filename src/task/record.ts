import { fieldValue } from "../contract/revision.ts";
import { contractText } from "../tcaf/print.ts";
import type { Evidence, Hash } from "./events.ts";
import { checksOf, outcomeOf, stateOf, totalUsage } from "./progress.ts";
import { type Disk, fileState, lastApproved, type Task, taskPaths, titleOf } from "./state.ts";

/** What was agreed, written and shown about a task. An accepted task is described as it was when accepted. */
export function recordOf(task: Task, now: Disk) {
  const disk = task.acceptance ? new Map(Object.entries(task.acceptance.hashes)) : now;
  const approvedAt = (index: number) => task.approvals.find(({ revision }) => revision === index)?.at;
  return {
    version: 1,
    taskId: fieldValue(lastApproved(task), "Task ID"),
    title: titleOf(task),
    request: task.request,
    operation: task.operation,
    envelope: task.source,
    createdAt: task.createdAt,
    state: stateOf(task, disk),
    outcome: outcomeOf(task, disk),
    revisions: task.revisions.flatMap((revision, i) => {
      const { by, files, amendment } = revision;
      const counts = approvedAt(i) || i === task.shown;
      return counts ? { text: contractText(revision), by, files, amendment, approvedAt: approvedAt(i) } : [];
    }),
    files: taskPaths(task).map((path) => ({ path, status: fileState(task, path).status, hash: disk.get(path) })),
    writes: task.changes,
    checks: checksOf(task, disk).map((check) => ({ ...check, edited: task.commands.has(check.text) })),
    evidence: task.evidence,
    review: task.review,
    acceptance: task.acceptance && {
      at: task.acceptance.at,
      reason: task.acceptance.reason,
      changedOutside: task.acceptance.outside,
    },
    commit: task.commit,
    changedSinceAcceptance: task.changedSinceAcceptance,
    steps: task.steps.map(({ kind, path, route, session, model, end, usage }) => ({
      kind,
      path,
      route,
      session,
      model,
      end,
      ...usage,
    })),
    total: totalUsage(task),
  };
}

export function recordMarkdown(task: Task, disk: Disk): string {
  const record = recordOf(task, disk);
  const models = [...new Set(record.steps.flatMap((step) => step.model ?? []))];
  const { acceptance, review, changedSinceAcceptance: changed = [] } = record;
  return [
    `## Task Contract: ${code(record.taskId ?? record.title)}`,
    list([
      `Goal: ${code(record.title)}`,
      `State: **${record.state}**${record.outcome ? `, outcome **${record.outcome}**` : ""}`,
      acceptance &&
        `Accepted ${acceptance.at}${acceptance.reason ? `, with the reason ${code(acceptance.reason)}` : ""}`,
      record.commit && `Commit: ${record.commit}`,
      changed.length > 0 && `Changed between acceptance and commit, so not covered: ${changed.map(code).join(", ")}`,
      `Envelope: ${record.envelope}`,
      models.length > 0 && `Model: ${models.map(code).join(", ")}; ${describeUsage(record.total)}`,
    ]),
    ...record.revisions.flatMap((revision, i) => [
      `### ${i ? `Amendment ${i}` : "Contract"}, ${revision.approvedAt ? `approved ${revision.approvedAt}` : "not approved"}`,
      fence(revision.text),
      `Files: ${revision.files.map(code).join(", ") || "none"}`,
    ]),
    "### Writes (SHA-256)",
    list([
      ...record.writes.map((w) => `${code(w.path)}: ${shown(w.before)} → ${shown(w.after)} (${w.by}, ${w.at})`),
      ...record.files.filter((file) => file.status !== "kept").map((file) => `${code(file.path)}: ${file.status}`),
    ]),
    "### Checks",
    ...record.checks.flatMap(({ text, command, status, edited, evidence }) => [
      `${code(command ?? text)}${edited ? ` (edited from ${code(text)})` : ""}: **${status}**` +
        (evidence ? `, ${describeEvidence(evidence)}` : "") +
        (evidence?.note ? `: ${code(evidence.note)}` : ""),
      evidence?.output?.trim() && fence(evidence.output.slice(-1500)),
    ]),
    review && `### The model's review (an opinion, not evidence)\n\n${fence(review.text)}`,
    acceptance?.changedOutside.length &&
      `### Changed outside the contract\n\n${list(acceptance.changedOutside.map(code))}`,
  ]
    .filter(Boolean)
    .join("\n\n")
    .concat("\n");
}

export function commitMessage(task: Task): string {
  const id = fieldValue(lastApproved(task), "Task ID")?.split("\n", 1)[0] || task.id;
  return `${titleOf(task).replace(/\.$/, "")}\n\nTask ID: ${id}`;
}

export function describeEvidence({ how, exitCode, durationMs = 0 }: Evidence): string {
  if (how === "manual") return "checked by the developer";
  if (how === "reported") return "reported from elsewhere";
  const by = how === "agent" ? ", run at the model's request" : "";
  return `exit code ${exitCode ?? "none"} after ${(durationMs / 1000).toFixed(1)} s${by}`;
}

export const describeUsage = ({ inputTokens, outputTokens, cost }: ReturnType<typeof totalUsage>) =>
  `${inputTokens} tokens in, ${outputTokens} out${cost ? `, $${cost.toFixed(4)}` : ""}`;

/** A code block that its own content cannot close. */
export function fence(text: string): string {
  const mark = ticks(text, 3);
  return `${mark}\n${text}${text.endsWith("\n") ? "" : "\n"}${mark}`;
}

function code(text: string): string {
  const mark = ticks(text, 1);
  const pad = text.includes("`") ? " " : "";
  return `${mark}${pad}${text.replace(/[\r\n]+/g, " ")}${pad}${mark}`;
}

const ticks = (text: string, least: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

const shown = (hash: Hash) => (hash === null ? "absent" : code(hash));

const list = (items: (string | false | undefined)[]) =>
  items.flatMap((item) => (item ? `- ${item}` : [])).join("\n") || "None.";
