import { nextFile } from "../../task/drafts.ts";
import { jobKinds } from "../../task/job-kinds.ts";
import { awaitedJob, openSteps, openWrites, stepOf } from "../../task/jobs.ts";
import { noticeOf, stepName } from "../../task/notice.ts";
import { phaseOf } from "../../task/phase.ts";
import { EMPTY } from "../../task/settle.ts";
import type { Task } from "../../task/state.ts";
import { isDone, isFinished, isUnderTcaf, type Step } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Card } from "../protocol.ts";
import { action, asking, stop } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { literal, named, present } from "./labels.ts";
import { pendingCard } from "./next-apply.ts";
import { openAsks } from "./next-commit.ts";
import { approvalCard, replyCard, retryCard } from "./next-contract.ts";
import { checksCard, finishedCard } from "./next-finish.ts";
import { questionCard } from "./next-question.ts";
import { rehearsalProgress, trialCard } from "./next-rehearse.ts";
import { goneCard, reviewCard, writeCard } from "./next-write.ts";
import { harmIn } from "./place.ts";

const paste = asking("Use this reply", { type: "pasteReply", text: "" }, "text", "Paste Cline's reply");

/** The present state, and the one thing to do now. */
export function nextCard(facts: TaskFacts): Card {
  const { task, live } = facts;
  const [question] = live.questions;
  if (question) return questionCard(facts, question);
  if (live.undo) {
    return {
      title: "Undo your own changes too?",
      body: "The diff shows what would go. That content is stored, and you can open it afterwards.",
      primary: action("Undo anyway", { type: "answerUndo", confirmed: true }),
      secondary: action("Cancel", { type: "answerUndo", confirmed: false }),
      actions: [action("Show what would go", { type: "showUndoLoss" })],
    };
  }
  const phase = phaseOf(task);
  switch (phase) {
    case "working":
      return workingCard(facts);
    case "finished":
      return finishedCard(facts);
    case "manual":
      return manualCard(facts);
    case "reply":
      return replyCard(facts);
    case "review":
      return reviewCard(facts);
    case "request":
      return retryCard(facts);
    default:
      return withRetry(facts, restingCard(facts, phase));
  }
}

/** The card for the status bar and the view's badge. A finished task has none, unless its commit stopped to ask. */
export const statusCard = (facts: TaskFacts): Card | undefined =>
  isFinished(facts.task) && !openAsks(facts.task).length ? undefined : nextCard(facts);

/** Nothing runs, and nothing waits for review. */
function restingCard(facts: TaskFacts, phase: "approval" | "drafts" | "files" | "checks"): Card {
  const { task, disk } = facts;
  if (phase === "approval") return approvalCard(facts);
  if (phase === "drafts") return pendingCard(facts);
  const gone = disk.gone.find((path) => isDone(task, path));
  if (gone !== undefined) return goneCard(facts, gone);
  return phase === "files" ? writeCard(facts, nextFile(task) ?? "") : checksCard(facts);
}

/** The last step may have failed before it began, or a message may be unanswered. */
function withRetry(facts: TaskFacts, card: Card): Card {
  const { task, model } = facts;
  const last = noticeOf(task) ? task.steps.at(-1) : undefined;
  const needsModel = last?.fault?.kind === "settings" && !model;
  if (needsModel || (last?.fault?.kind === "runner" && task.envelope === undefined)) return retryCard(facts);
  if (last?.kind !== "INSPECT" || last.end === "answered") return card;
  return { ...card, actions: [action("Send again", { type: "retry", route: last.route }), ...card.actions] };
}

function workingCard(facts: TaskFacts): Card {
  const { task, live } = facts;
  const { kind = "session", id } = awaitedJob(task) ?? {};
  const step = stepOf(task, id);
  if (live.isQueued) return { title: "Waiting for another task's command", busy: true, secondary: stop, actions: [] };
  if (kind === "trial") return trialCard(facts);
  if (!step) return { title: jobKinds[kind].doing, busy: true, secondary: stop, actions: [] };
  const retry = [...live.streams.values()].find((stream) => stream.retry)?.retry;
  return {
    title: doing(task, step),
    body: rehearsalProgress(facts),
    busy: true,
    since: Date.parse(openSteps(task)[0]?.at ?? step.at),
    warnings: present([retry, harmIn(facts)]),
    secondary: stop,
    actions: [],
  };
}

function doing(task: Task, { kind, isRequest, threads }: Step): string {
  if (isRequest) return "Finding the drafts to change";
  const paths = openWrites(task).map(({ path }) => path);
  return {
    INSPECT: "Inspecting, read-only",
    WRITE: `${threads ? "Answering the comments on" : "Drafting"} ${paths.length > 1 ? plural(paths.length, "file") : named(paths)}`,
    VALIDATE: isUnderTcaf(task) ? "Validating, read-only" : "Getting a second opinion",
    DIAGNOSE: "Finding the cause, read-only",
  }[kind];
}

function manualCard({ task, disk }: TaskFacts): Card {
  const { kind = "INSPECT", path = "", prompt, origin } = openSteps(task)[0] ?? {};
  const again = action("Copy again", { type: "copyNextStep" }, "copy");
  if (!prompt) return { title: "Preparing the step", busy: true, secondary: stop, actions: [again] };
  const warnings = ["On this route changes to files are detected. They cannot be prevented."];
  if (kind !== "WRITE") {
    const body = "Paste it into a new Cline task, then bring the reply back here.";
    return {
      title: `${stepName(task, kind)} is on the clipboard`,
      body,
      warnings,
      primary: paste,
      secondary: stop,
      actions: [again],
    };
  }
  if (disk.files.get(path) === EMPTY && origin?.before !== EMPTY) {
    const body =
      "Cline makes a new file before it asks you. Approve its write there. If it is meant to stay empty, go on to its review.";
    return {
      title: `${literal(path)} is empty so far`,
      body,
      warnings,
      actions: [action("Review it as it is", { type: "look" })],
    };
  }
  return {
    title: `WRITE ${literal(path)} is on the clipboard`,
    body: `Paste it into a new Cline task, and approve its one write there. The file has not changed yet. If Cline ends or stays "Pending" with no change, copy the same step for a fresh task.`,
    warnings,
    secondary: stop,
    actions: [again, { ...paste, label: "Paste a reply" }],
  };
}
