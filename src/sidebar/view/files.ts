import type { FileChange } from "../../contract/contract.ts";
import { fileChangeOf, isOldPath, listedPaths, type Revision } from "../../contract/revision.ts";
import { draftFor, hasDiff, isCollecting, ownDrafts, waitingDrafts, watchedWrites } from "../../task/drafts.ts";
import { isBusy } from "../../task/jobs.ts";
import { type FileStatus, fileStatus } from "../../task/progress.ts";
import { openTrial } from "../../task/rehearsal.ts";
import {
  type Draft,
  fileState,
  inForce,
  isDone,
  isFinished,
  shownRevision,
  type Task,
  taskPaths,
  underReview,
  writtenPaths,
} from "../../task/state.ts";
import { dropToRestore, openThreads, readState, shownContent } from "../../task/threads.ts";
import type { Row, Section, Tone } from "../protocol.ts";
import { action, askAbout, command, dropDraft } from "./buttons.ts";
import { openAsPage } from "./contract.ts";
import type { TaskFacts } from "./facts.ts";
import { present, replacementDiff } from "./labels.ts";

const looks: Record<FileStatus, [icon: string, tone: Tone, words: string]> = {
  todo: ["circle-large-outline", "plain", "to draft"],
  running: ["loading", "active", "drafting"],
  proposed: ["diff", "active", "draft"],
  written: ["eye", "active", "to review"],
  changed: ["warning", "warning", "changed"],
  kept: ["pass-filled", "good", "applied"],
  skipped: ["circle-slash", "plain", "skipped"],
};

export function filesSection(facts: TaskFacts): Section | undefined {
  const { task } = facts;
  const revision = shownRevision(task);
  if (!revision) return undefined;
  const editable = !isFinished(task);
  const isPlan = editable && !inForce(task);
  // A move is one row, under its new path.
  const isOwnRow = (path: string) => underReview(task) === path || !isOldPath(revision, path);
  const paths = taskPaths(task).filter(isOwnRow);
  const listed = isPlan ? [...new Set([...listedPaths(revision).filter(isOwnRow), ...paths])] : paths;
  const drafts = isPlan ? [] : waitingDrafts(task).filter(hasDiff);
  const unread = drafts.filter((draft) => !draft.owner && readState(task, draft) !== "read");
  return {
    title: "Files",
    badge: isPlan ? `${revision.files.filter(isOwnRow).length}` : progressOf(task, paths),
    open: true,
    rows: [
      ...listed.map((path) =>
        isPlan && fileChangeOf(revision, path) ? planRow(facts, revision, path) : fileRow(facts, path),
      ),
      ...revision.unresolved.map((entry) => unresolvedRow(entry, editable)),
    ],
    note: listed.length || revision.unresolved.length ? undefined : "This contract changes no file.",
    actions: present([
      drafts.length > 0 && isCollecting(task) && action("Show the diff", { type: "showDrafts" }, "diff-multiple"),
      task.read.size > 0 && unread.length > 0 && action("Show what is unread", { type: "showUnread" }, "eye"),
      writtenPaths(task).length > 0 && command("Whole diff", "showTaskDiff", "diff-multiple"),
      isPlan && openAsPage,
      editable && action("Add a file", { type: "pickFiles" }, "add"),
    ]),
  };
}

function progressOf(task: Task, paths: string[]): string {
  const drafted = paths.filter((path) => draftFor(task, path) && !isUnmade(task, path)).length;
  const read = ownDrafts(task).filter((draft) => readState(task, draft) === "read").length;
  if (drafted === paths.length && drafted) return `${read} of ${paths.length} read`;
  if (isCollecting(task) || !writtenPaths(task).length) return `${drafted} of ${paths.length} drafted`;
  return `${paths.filter((path) => ["written", "kept"].includes(fileState(task, path).status)).length} of ${paths.length} applied`;
}

function planRow({ task, disk }: TaskFacts, revision: Revision, path: string): Row {
  const listed = listedPaths(revision).filter((each) => !isOldPath(revision, each));
  const planned = fileChangeOf(revision, path);
  const checked = revision.files.includes(path);
  const isNew = checked && disk.files.get(path) === null ? "new file" : undefined;
  const isToDelete = planned?.action === "delete" && disk.files.get(path) !== null;
  return {
    label: path,
    literal: true,
    icon: "file",
    tone: "plain",
    status:
      fileState(task, path).writes.length && !isToDelete
        ? looks[fileStatus(task, disk, path)][2]
        : (toDo[planned?.action ?? "edit"] ?? isNew),
    ...instructionOf(planned),
    open: isNew ? undefined : { type: "showFile", path },
    tick: { label: `Allow changing ${path}`, checked, send: { type: "tick", path, ticked: !checked } },
    tools: present([
      path !== listed[0] && action("Move up", { type: "move", path, by: -1 }, "arrow-up"),
      path !== listed.at(-1) && action("Move down", { type: "move", path, by: 1 }, "arrow-down"),
    ]),
  };
}

function fileRow(facts: TaskFacts, path: string): Row {
  const { task, disk } = facts;
  const file = fileState(task, path);
  const status = fileStatus(task, disk, path);
  const [icon, tone, words] = looks[disk.gone.includes(path) || isUnmade(task, path) ? "changed" : status];
  const atRest = !isBusy(task) && !watchedWrites(task).length && underReview(task) === undefined;
  const draft = draftFor(task, path);
  const writable = atRest && !isFinished(task) && inForce(task)?.files.includes(path);
  const planned = fileChangeOf(shownRevision(task), path);
  const lost = file.undone && file.undone.from !== null;
  return {
    label: path,
    literal: true,
    icon,
    tone,
    status: remarkOn(facts, path) ?? words,
    ...(isDone(task, path) ? { note: planned?.from && `From \`${planned.from}\`` } : instructionOf(planned)),
    isBrief: true,
    open: disk.files.get(path) === null && status === "todo" ? undefined : { type: "showFile", path },
    tools: present([
      lost && action("Show what was undone", { type: "showUndone", path }, "history"),
      writable && status === "todo" && action("Skip", { type: "skip", path }, "debug-step-over"),
      writable && status !== "todo" && { ...askAbout(facts, path), icon: "comment" },
      writable && draft && { ...dropDraft(path), icon: "trash" },
      atRest && !draft && file.writes.length > 0 && action("Undo", { type: "undo", path }, "discard"),
    ]),
    ...(draft && hasDiff(draft) && reviewOf(task, draft, status === "proposed")),
  };
}

/** What a draft's row has in a pull request. While it `waits`, a checkbox stands in for its icon and its status. */
function reviewOf(task: Task, draft: Draft, waits: boolean): Partial<Row> {
  const { path, proposal } = draft;
  const state = readState(task, draft);
  const checked = state === "read";
  const figures = {
    lines: { added: proposal.added, removed: proposal.removed },
    comments: openThreads(task).filter((thread) => thread.path === path).length,
  };
  if (!waits) return figures;
  const send = { type: "markRead", path, hash: checked ? undefined : shownContent(draft) } as const;
  return {
    ...figures,
    status: shownContent(draft) === null ? "to delete" : undefined,
    tick: { label: `Mark ${path} as read`, checked, send },
    actions: present([
      state === "changed" && action("Changed since you read it", { type: "showUnread", path }, "circle-filled"),
      dropToRestore(task, path) && action("Put back the dropped hunk", { type: "restoreHunk", path }, "redo"),
    ]),
  };
}

/** What says more about a file than its status does. */
function remarkOn({ task, disk }: TaskFacts, path: string): string | undefined {
  const file = fileState(task, path);
  const status = fileStatus(task, disk, path);
  const content = disk.files.get(path);
  if (status === "kept" && content !== file.kept)
    return disk.gone.includes(path) ? "the change is gone" : "applied, edited since";
  if (status === "todo" && file.undone) return "undone";
  if (file.writes.length && content === null) return "deleted";
  if (status === "proposed" && isUnmade(task, path)) return "not generated";
  if (status === "proposed" && draftFor(task, path)?.proposal.command) return toDo.generate;
  return status === "todo" ? toDo[fileChangeOf(shownRevision(task), path)?.action ?? "edit"] : undefined;
}

/** A generated file whose command was rehearsed and did not make it. */
function isUnmade(task: Task, path: string): boolean {
  const { command, preview } = draftFor(task, path)?.proposal ?? {};
  return command !== undefined && !preview && Boolean(openTrial(task)?.commands.includes(command));
}

const toDo: Partial<Record<FileChange["action"], string>> = {
  delete: "to delete",
  move: "to move",
  generate: "to generate",
};

function instructionOf(planned?: FileChange): Pick<Row, "note" | "diff"> {
  const { from, command, change, replace } = planned ?? {};
  const parts = present([from && `From \`${from}\``, command && `By \`${command}\``, !replace && change]);
  return { note: parts.join(". ") || undefined, diff: replace && replacementDiff(replace) };
}

function unresolvedRow({ text, reason, candidates }: Revision["unresolved"][number], editable: boolean): Row {
  const use = (path: string) => action(`Use ${path}`, { type: "addFiles", paths: [path], replacing: text });
  const actions = [
    ...candidates.slice(0, 4).map(use),
    action("Pick files", { type: "pickFiles", replacing: text }),
    action("Drop", { type: "addFiles", paths: [], replacing: text }),
  ];
  return {
    label: text,
    icon: "question",
    tone: "warning",
    status: "unresolved",
    note: reason,
    actions: editable ? actions : [],
  };
}
