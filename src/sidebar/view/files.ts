import { describeReplacements, type FileChange } from "../../contract/contract.ts";
import { fileChangeOf, isOldPath, listedPaths, type Revision } from "../../contract/revision.ts";
import { draftFor, isCollecting, watchedWrites } from "../../task/drafts.ts";
import { isBusy } from "../../task/jobs.ts";
import { type FileStatus, fileStatus } from "../../task/progress.ts";
import { openTrial } from "../../task/rehearsal.ts";
import {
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
import type { Feedback } from "../../task/values.ts";
import type { Row, Section, Tone } from "../protocol.ts";
import { action, command, writeAgain } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { present } from "./labels.ts";
import { dropDraft } from "./next-apply.ts";

const looks: Record<FileStatus, [icon: string, tone: Tone, words: string]> = {
  todo: ["circle-large-outline", "plain", "to write"],
  running: ["loading", "active", "pending"],
  proposed: ["diff", "active", "proposed"],
  written: ["eye", "active", "written"],
  changed: ["warning", "warning", "changed"],
  kept: ["pass-filled", "good", "kept"],
  skipped: ["circle-slash", "plain", "skipped"],
};

export function filesSection(facts: TaskFacts): Section | undefined {
  const { task } = facts;
  const revision = shownRevision(task);
  if (!revision) return undefined;
  const editable = !isFinished(task);
  const drafting = editable && !inForce(task);
  // A move is one row, under its new path.
  const isOwnRow = (path: string) => underReview(task) === path || !isOldPath(revision, path);
  const paths = taskPaths(task).filter(isOwnRow);
  const listed = drafting ? [...new Set([...listedPaths(revision).filter(isOwnRow), ...paths])] : paths;
  const hasWrites = writtenPaths(task).length > 0;
  return {
    title: "Files",
    badge: drafting ? `${revision.files.filter(isOwnRow).length}` : progressOf(task, paths),
    open: true,
    rows: [
      ...listed.map((path) =>
        drafting && fileChangeOf(revision, path) ? draftRow(facts, revision, path) : fileRow(facts, path),
      ),
      ...revision.unresolved.map((entry) => unresolvedRow(entry, editable)),
    ],
    note: listed.length || revision.unresolved.length ? undefined : "This contract changes no file.",
    actions: present([
      hasWrites && command("Whole diff", "showTaskDiff", "diff-multiple"),
      editable && action("Add a file", { type: "pickFiles" }, "add"),
      hasWrites && !isBusy(task) && action("Undo all…", { type: "askUndoTask" }, "discard"),
    ]),
  };
}

function progressOf(task: Task, paths: string[]): string {
  const drafted = paths.filter((path) => draftFor(task, path) && !isUnmade(task, path)).length;
  if (drafted && isCollecting(task)) return `${drafted} of ${paths.length} drafted`;
  return `${paths.filter((path) => isDone(task, path)).length} of ${paths.length} done`;
}

function draftRow({ task, disk }: TaskFacts, revision: Revision, path: string): Row {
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
    note: instructionOf(planned),
    open: isNew ? undefined : { type: "showFile", path },
    tick: { checked, send: { type: "tick", path, ticked: !checked } },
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
    note: isDone(task, path) ? planned?.from && `From \`${planned.from}\`` : instructionOf(planned, file.feedback),
    open: disk.files.get(path) === null && status === "todo" ? undefined : { type: "showFile", path },
    tools: present([
      lost && action("Show what was undone", { type: "showUndone", path }, "history"),
      writable && status === "todo" && action("Skip", { type: "skip", path }, "debug-step-over"),
      writable &&
        status !== "todo" && { ...writeAgain(facts, path), ...(draft && { label: "Redo the draft" }), icon: "refresh" },
      writable && draft && { ...dropDraft(path), icon: "trash" },
      atRest && !draft && file.writes.length > 0 && action("Undo", { type: "undo", path }, "discard"),
    ]),
  };
}

/** What says more about a file than its status does. */
function remarkOn({ task, disk }: TaskFacts, path: string): string | undefined {
  const file = fileState(task, path);
  const status = fileStatus(task, disk, path);
  const content = disk.files.get(path);
  if (status === "kept" && content !== file.kept)
    return disk.gone.includes(path) ? "the change is gone" : "kept, edited since";
  if (status === "todo" && file.undone) return "undone";
  if (file.writes.length && content === null) return "deleted";
  if (status === "proposed" && isUnmade(task, path)) return "not generated";
  if (status === "proposed" && isCollecting(task)) return "drafted";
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

function instructionOf(planned?: FileChange, feedback: Feedback[] = []): string | undefined {
  const { from, command, change, replace } = planned ?? {};
  const mending = feedback.findLast((note) => note.change)?.change;
  return (
    present([
      from && `From \`${from}\``,
      command && `By \`${command}\``,
      mending ?? (replace ? `${describeReplacements(replace)} Nothing else changes in it.` : change),
    ]).join(". ") || undefined
  );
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
