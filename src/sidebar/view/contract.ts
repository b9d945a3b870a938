import type { FileChange } from "../../contract/contract.ts";
import { fieldValue, fileChangeOf, type Revision, tickedFiles } from "../../contract/revision.ts";
import { inForce, isFinished, lastApproved, shownRevision, titleOf, writtenPaths } from "../../task/state.ts";
import { FORMAT_FIELD } from "../../tcaf/fields/labels.ts";
import { printedFields } from "../../tcaf/print.ts";
import type { Row, Section } from "../protocol.ts";
import { action, command } from "./buttons.ts";
import { shownDiagnosis } from "./checks.ts";
import { routeOf, type TaskFacts } from "./facts.ts";
import { present, replacementDiff } from "./labels.ts";

/** These have the heading, or sections of their own. */
const shownElsewhere = new Set(["Task ID", "Modify", FORMAT_FIELD, "Checks"]);

export const openAsPage = command("Open as a page", "showContract", "book");

export function contractSection({ task }: TaskFacts): Section | undefined {
  const revision = shownRevision(task);
  if (!revision) return undefined;
  const { allowed, forbidden } = revision.contract;
  return {
    title: "Contract",
    badge: fieldValue(revision, "Task ID"),
    open: !lastApproved(task) && !task.reply,
    paragraphs: present([
      revision.prose && { text: revision.prose },
      ...printedFields(revision)
        .filter(({ name, value }) => value && value !== titleOf(task) && !shownElsewhere.has(name))
        .map(({ name, value }) => ({ name, text: value })),
      task.report !== undefined && { name: "Report", text: task.report, markdown: true },
    ]),
    rows: revision.problems.map((label) => ({ label, icon: "warning", tone: "warning" })),
    note: `Only the list of files is enforced. Check in the diff that the model kept to ${allowed || forbidden ? "Allowed and Forbidden" : "the plan"}.`,
    actions: present([openAsPage, !isFinished(task) && command("Edit the text", "editContract", "edit")]),
  };
}

/** The difference between the approved revision and the one that waits. */
export function amendmentSection({ task }: TaskFacts): Section | undefined {
  const [before, after] = [lastApproved(task), shownRevision(task)];
  if (!before || !after || before === after) return undefined;
  const [old, fresh] = [{ fields: printedFields(before) }, { fields: printedFields(after) }];
  const names = new Set([...fresh.fields, ...old.fields].map((field) => field.name));
  const fields = [...names]
    .filter((name) => name !== "Modify")
    .map((name) => ({ name, was: fieldValue(old, name), text: fieldValue(fresh, name) ?? "" }));
  const instructions = tickedFiles(after).flatMap((file) => {
    const was = fileChangeOf(before, file.path);
    return was ? { name: file.path, was: instruction(was), text: instruction(file) } : [];
  });
  const only = (a: Revision, b: Revision) => a.files.filter((path) => !b.files.includes(path));
  const changes = [...fields, ...instructions].filter(({ was = "", text }) => was !== text);
  const rows = [
    ...only(after, before).map((label): Row => ({ label, literal: true, icon: "add", tone: "good", status: "added" })),
    ...only(before, after).map(
      (label): Row => ({ label, literal: true, icon: "remove", tone: "bad", status: "removed" }),
    ),
    ...before.unresolved
      .filter(({ text }) => !after.unresolved.some((entry) => entry.text === text))
      .map(({ text }): Row => ({ label: text, icon: "remove", tone: "bad", status: "unresolved entry removed" })),
  ];
  return {
    title: "Amendment",
    open: true,
    leads: true,
    paragraphs:
      changes.length || rows.length ? changes : [{ text: after.amendment ?? "It changes nothing in the contract." }],
    rows,
    note: writtenPaths(task).length ? "An applied file is drafted again only if its instruction changes." : undefined,
  };
}

export const instruction = ({ action, change, from, command, replace }: FileChange) =>
  present([
    action === "delete" && "Delete the file.",
    from && `Move it from \`${from}\`.`,
    command && `Generate it with \`${command}\`.`,
    replace ? replacementDiff(replace) : change,
  ]).join(replace ? "\n" : " ");

export function replySection(facts: TaskFacts): Section | undefined {
  const { reply } = facts.task;
  const asked = !inForce(facts.task) && shownRevision(facts.task)?.amendment;
  if (isFinished(facts.task)) return undefined;
  if (!reply) {
    if (!asked || asked === shownDiagnosis(facts.task)?.text) return undefined;
    return { title: "Reply", open: asked.length < 300, leads: true, paragraphs: [{ text: asked, markdown: true }] };
  }
  // A question is shown whole, since its options can stand anywhere in it.
  const isRead = reply.kind === "decomposition" && !!reply.steps?.length;
  return {
    title: reply.kind === "answer" ? "Answer" : "Reply",
    open: true,
    leads: true,
    paragraphs: [{ text: (isRead && reply.headline) || reply.text, markdown: true }],
    rows: stepRows(facts, reply.steps ?? [], reply.recommended),
  };
}

export function backlogSection(facts: TaskFacts): Section | undefined {
  const { backlog, reply } = facts.task;
  if (!backlog?.steps.length || reply?.steps) return undefined;
  const { steps } = backlog;
  const open = isFinished(facts.task);
  const rows = stepRows(facts, steps).map((row) => (open ? row : { ...row, actions: [] }));
  return { title: "Remaining steps", badge: `${steps.length}`, open, rows };
}

const stepRows = (facts: TaskFacts, steps: string[], recommended?: number): Row[] =>
  steps.map((label, index) => ({
    label,
    icon: index === recommended ? "star-full" : "circle-large-outline",
    tone: index === recommended ? "active" : "plain",
    status: index === recommended ? "recommended" : undefined,
    actions: [action("Start this step", { type: "pickStep", index, route: routeOf(facts) })],
  }));
