import type { Revision } from "../../task/events.ts";
import { fieldValue, inForce, isFinished, lastApproved, shownRevision, titleOf } from "../../task/state.ts";
import type { Row, Section } from "../protocol.ts";
import { action, command, present, routeOf, type Scene } from "./scene.ts";

/** These have the heading, or sections of their own. */
const shownElsewhere = new Set(["Task ID", "Checks", "Next action"]);

/** The file list repeats a Modify field that has only paths, but not its remarks. */
const isBareList = (name: string, value: string, paths: string[]) =>
  name === "Modify" && !/\p{L}/u.test(paths.reduce((rest, path) => rest.replace(path, ""), value));

export function contractSection({ task }: Scene): Section {
  const revision = shownRevision(task);
  if (!revision) return { title: "Request", open: true, paragraphs: [{ text: task.request }] };
  const approved = inForce(task) !== undefined;
  return {
    title: "Contract",
    badge: fieldValue(revision, "Task ID"),
    open: !approved && !lastApproved(task) && !task.reply,
    paragraphs: present([
      ...revision.fields
        .filter(({ name, value }) => value && value !== titleOf(task) && !shownElsewhere.has(name))
        .filter(({ name, value }) => !isBareList(name, value, revision.listed))
        .map(({ name, value }) => ({ name, text: value })),
      task.report !== undefined && { name: "Report", text: task.report },
    ]),
    rows: revision.problems.map((label) => ({ label, icon: "warning", tone: "warning" })),
    note: "The file list is enforced. Allowed and Forbidden are prose: the model is told them, and you review them.",
    actions: isFinished(task) ? [] : [command("Edit the text", "editContract", "edit")],
  };
}

/** The difference between the approved revision and the one that waits. */
export function amendmentSection({ task }: Scene): Section | undefined {
  const [before, after] = [lastApproved(task), shownRevision(task)];
  if (!before || !after || before === after) return undefined;
  const names = new Set([...after.fields, ...before.fields].map((field) => field.name));
  const fields = [...names]
    .filter((name) => !["Modify", "Create", "Delete", "Next action"].includes(name))
    .map((name) => ({ name, was: fieldValue(before, name), text: fieldValue(after, name) ?? "" }))
    .filter(({ was = "", text }) => was !== text);
  const only = (a: Revision, b: Revision) => a.files.filter((path) => !b.files.includes(path));
  return {
    title: "Amendment",
    open: true,
    paragraphs: fields,
    rows: [
      ...only(after, before).map(
        (label): Row => ({ label, literal: true, icon: "add", tone: "good", status: "added" }),
      ),
      ...only(before, after).map(
        (label): Row => ({ label, literal: true, icon: "remove", tone: "bad", status: "removed" }),
      ),
    ],
    note: "Nothing proceeds until you approve or reject it. Files that you kept stay as they are.",
  };
}

export function replySection(scene: Scene): Section | undefined {
  const { reply } = scene.task;
  const asked = !inForce(scene.task) && shownRevision(scene.task)?.amendment;
  if (isFinished(scene.task)) return undefined;
  if (!reply) return asked ? { title: "Reply", open: false, paragraphs: [{ text: asked }] } : undefined;
  const list = (name: string, items?: string[]) =>
    items?.length ? { name, text: items.map((item) => `- ${item}`).join("\n") } : undefined;
  const lists = present([list("What blocks it", reply.reasons), list("What you need to decide", reply.decisions)]);
  const isRead = lists.length > 0 || (reply.kind === "decomposition" && !!reply.steps?.length);
  return {
    title: "Reply",
    open: true,
    paragraphs: isRead ? present([reply.headline && { text: reply.headline }, ...lists]) : [{ text: reply.text }],
    rows: stepRows(scene, reply.steps ?? [], reply.recommended),
  };
}

export function backlogSection(scene: Scene): Section | undefined {
  const { backlog, reply } = scene.task;
  if (!backlog?.steps.length || reply?.steps) return undefined;
  const { steps } = backlog;
  const open = isFinished(scene.task);
  const rows = stepRows(scene, steps).map((row) => (open ? row : { ...row, actions: [] }));
  return { title: "Remaining steps", badge: `${steps.length}`, open, rows };
}

const stepRows = (scene: Scene, steps: string[], recommended?: number): Row[] =>
  steps.map((label, index) => ({
    label,
    icon: index === recommended ? "star-full" : "circle-large-outline",
    tone: index === recommended ? "active" : "plain",
    status: index === recommended ? "recommended" : undefined,
    actions: [action("Start this step", { type: "pickStep", index, route: routeOf(scene) })],
  }));
