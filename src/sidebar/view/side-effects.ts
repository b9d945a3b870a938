import { commitDiffers } from "../../task/record.ts";
import { isFinished } from "../../task/state.ts";
import type { Row, Section } from "../protocol.ts";
import { action } from "./buttons.ts";
import { routeOf, type TaskFacts, undismissed } from "./facts.ts";

// What has happened beside the contract's files.

export function problemsSection(facts: TaskFacts): Section | undefined {
  const { problems } = facts.live;
  if (!problems.length) return undefined;
  return {
    title: "New problems",
    badge: `${problems.length}`,
    open: true,
    rows: problems.slice(0, 50).map(({ path, line, severity, message }) => ({
      label: message,
      icon: severity,
      tone: severity === "error" ? "bad" : "warning",
      note: `${path}:${line}`,
      open: { type: "showLine", path, line },
    })),
    note: firstOf(problems, 50),
    actions: routeOf(facts) === "session" ? [action("Fix these", { type: "fix" }, "wrench")] : [],
  };
}

export function unreadSection({ task, live: { unread = [] } }: TaskFacts): Section | undefined {
  if (!unread.length || isFinished(task)) return undefined;
  return {
    title: "The model could not read",
    open: true,
    rows: unread.map((path) => ({
      ...flagged(path, "ignored"),
      actions: [action("Allow reading", { type: "allowReading", path })],
    })),
    note: "Allowing a path adds it to the setting taskContract.readablePaths, for every project.",
  };
}

export function outsideSection(facts: TaskFacts): Section | undefined {
  const accepted = facts.task.acceptance?.outside.map((path) => ({ path, change: undefined }));
  const unseen = undismissed(facts);
  const changes = accepted ?? unseen;
  if (!changes.length) return undefined;
  const marks = Object.fromEntries(unseen.slice(0, 1000).map(({ path, mark }) => [path, mark]));
  return {
    title: "Changed outside the contract",
    badge: `${changes.length}`,
    open: true,
    rows: changes
      .slice(0, 100)
      .map(({ path, change }) => ({ ...flagged(path, change), open: { type: "showOutside", path } })),
    note: `${firstOf(changes, 100) ?? ""} This task did not write these changes.`.trim(),
    actions: accepted ? [] : [action("Dismiss", { type: "dismissOutside", marks }, "check")],
  };
}

/** Where the commit is not what was accepted, and what has changed beside it. */
export function commitSection({ task }: TaskFacts): Section | undefined {
  const { changed = [], differences = [], uncommitted = [] } = task.commit ?? {};
  const kinds = new Map<string, string>(changed.map((path) => [path, "changed since you accepted"]));
  for (const { path, kind } of differences) kinds.set(path, kind);
  const rows = [
    ...[...kinds].map(([path, kind]) => flagged(path, kind)),
    ...uncommitted.map((path) => flagged(path, "uncommitted change by a hook")),
  ];
  if (!rows.length) return undefined;
  return {
    title: commitDiffers(task) ? "The commit differs from the task" : "Changes that are not in the commit",
    badge: `${rows.length}`,
    open: true,
    rows: rows.slice(0, 100),
    note: firstOf(rows, 100),
  };
}

const firstOf = (all: unknown[], shown: number) => (all.length > shown ? `The first ${shown} are shown.` : undefined);

const flagged = (label: string, status?: string): Row => ({
  label,
  literal: true,
  icon: "warning",
  tone: "warning",
  status,
});
