import { openWrites } from "../../task/proposals.ts";
import { inForce, isBusy, isFinished } from "../../task/state.ts";
import type { Row, Section } from "../protocol.ts";
import { action } from "./buttons.ts";
import { routeOf, type TaskFacts, undismissed } from "./facts.ts";

// What has happened beside the contract's files.

export function problemsSection(facts: TaskFacts): Section | undefined {
  const {
    task,
    live: { problems },
  } = facts;
  if (!problems.length) return undefined;
  const mayFix = routeOf(facts) === "session" && inForce(task) && !isBusy(task) && !openWrites(task).length;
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
    actions: mayFix ? [action("Fix these", { type: "fix" }, "wrench")] : [],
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
    note: `${changes.length > 100 ? "The first 100 are shown. " : ""}These changes are not this task's writes.`,
    actions: accepted ? [] : [action("Dismiss", { type: "dismissOutside", marks }, "check")],
  };
}

/** Where the commit is not what was accepted. */
export function commitSection({ task: { commit } }: TaskFacts): Section | undefined {
  const kinds = new Map<string, string>(commit?.changed?.map((path) => [path, "changed since you accepted"]));
  for (const { path, kind } of commit?.differences ?? []) kinds.set(path, kind);
  if (!kinds.size) return undefined;
  return {
    title: "The commit differs from the task",
    badge: `${kinds.size}`,
    open: true,
    rows: [...kinds].slice(0, 100).map(([path, kind]) => flagged(path, kind)),
  };
}

const flagged = (label: string, status?: string): Row => ({
  label,
  literal: true,
  icon: "warning",
  tone: "warning",
  status,
});
