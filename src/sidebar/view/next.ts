import { nextFile } from "../../task/drafts.ts";
import { phaseOf } from "../../task/phase.ts";
import { EMPTY } from "../../task/settle.ts";
import { fileState, inForce, isDone, pendingStep, type Step, shownRevision, underReview } from "../../task/state.ts";
import type { Card } from "../protocol.ts";
import { action, addNote, asking, stop } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { literal, present } from "./labels.ts";
import { pendingCard } from "./next-apply.ts";
import { approvalCard, replyCard, retryCard } from "./next-contract.ts";
import { checksCard, finishedCard } from "./next-finish.ts";
import { questionCard } from "./next-question.ts";
import { rehearsalProgress, trialCard } from "./next-rehearse.ts";
import { goneCard, reviewCard, writeCard } from "./next-write.ts";
import { harmIn } from "./place.ts";

const paste = asking("Use this reply", { type: "pasteReply", text: "" }, "text", "Paste Cline's reply");

/** The one thing to do now. Earlier cases win. */
export function nextCard(facts: TaskFacts): Card {
  const { task, live } = facts;
  const step = pendingStep(task);
  const reviewed = underReview(task);
  if (live.call) return questionCard(facts, live.call);
  if (live.undo) {
    return {
      title: "Undo your own changes too?",
      body: "The diff shows what would go. That content is stored, and you can open it afterwards.",
      primary: action("Undo anyway", { type: "answerUndo", confirmed: true }),
      actions: [
        action("Cancel", { type: "answerUndo", confirmed: false }),
        action("Show what would go", { type: "showUndoLoss" }),
      ],
    };
  }
  switch (phaseOf(task)) {
    case "committing":
      return { title: "Committing", busy: true, actions: [stop] };
    case "finished":
      return finishedCard(facts);
    case "checking":
      return { title: "Running the checks", busy: true, actions: [stop] };
    case "generating":
      return { title: "Running the command", busy: true, actions: [stop] };
    case "trial":
      return trialCard(facts);
  }
  if (step?.route === "manual") return manualCard(facts, step);
  if (step) {
    const warnings = present([live.stream?.retry, harmIn(facts)]);
    return {
      title: doing(step),
      body: rehearsalProgress(live),
      busy: true,
      since: Date.parse(step.at),
      warnings,
      actions: present([stop, ["WRITE", "DIAGNOSE"].includes(step.kind) && addNote]),
    };
  }
  if (task.reply) return replyCard(facts, task.reply);
  if (reviewed !== undefined) {
    const isGone = facts.disk.gone.includes(reviewed) && fileState(task, reviewed).status === "written";
    return (isGone && inForce(task) ? goneCard : reviewCard)(facts, reviewed);
  }
  const last = task.steps.at(-1);
  const needsModel = last?.fault?.kind === "settings" && !facts.model;
  const needsEnvelope = last?.fault?.kind === "runner" && task.envelope === undefined;
  if (!shownRevision(task) || (task.notice && (needsModel || needsEnvelope))) return retryCard(facts);
  const card = restingCard(facts);
  const unanswered = last?.kind === "INSPECT" && last.end !== "answered" && task.notice;
  return unanswered
    ? { ...card, actions: [action("Send again", { type: "retry", route: last.route }), ...card.actions] }
    : card;
}

/** Nothing runs, and nothing waits for review. */
function restingCard(facts: TaskFacts): Card {
  const { task, disk } = facts;
  const phase = phaseOf(task);
  if (phase === "approval") return approvalCard(facts);
  if (phase === "drafts") return pendingCard(facts);
  const gone = disk.gone.find((path) => isDone(task, path));
  if (gone !== undefined) return goneCard(facts, gone);
  return phase === "files" ? writeCard(facts, nextFile(task) ?? "") : checksCard(facts);
}

const doing = ({ kind, path = "" }: Step) =>
  ({
    INSPECT: "Inspecting, read-only",
    WRITE: `Drafting ${literal(path)}`,
    VALIDATE: "Validating, read-only",
    DIAGNOSE: "Finding the cause, read-only",
  })[kind];

function manualCard({ task, disk }: TaskFacts, { kind, path = "", prompt }: Step): Card {
  const again = action("Copy again", { type: "copyNextStep" }, "copy");
  if (!prompt) return { title: `Preparing ${kind}`, busy: true, actions: [stop, again] };
  const warnings = ["On this route changes to files are detected. They cannot be prevented."];
  if (kind !== "WRITE") {
    const body = "Paste it into a new Cline task, then bring the reply back here.";
    return { title: `${kind} is on the clipboard`, body, warnings, primary: paste, actions: [again, stop] };
  }
  if (disk.files.get(path) === EMPTY && task.authorization?.origin.before !== EMPTY) {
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
    actions: [again, { ...paste, label: "Paste a reply" }, stop],
  };
}
