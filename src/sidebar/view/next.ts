import type { Reply } from "../../task/events.ts";
import { isDone } from "../../task/progress.ts";
import { EMPTY } from "../../task/settle.ts";
import {
  fileState,
  filesToWrite,
  hasDrafts,
  inForce,
  isFinished,
  lastApproved,
  nextFile,
  pendingStep,
  type Step,
  shownRevision,
  underReview,
} from "../../task/state.ts";
import type { Card } from "../protocol.ts";
import { action, asking, command, replyBox } from "./buttons.ts";
import { mayDraft, routeOf, type TaskFacts } from "./facts.ts";
import { count, literal, named, present } from "./labels.ts";
import { draftsCard, proposalCard } from "./next-apply.ts";
import { checksCard, finishedCard } from "./next-finish.ts";
import { goneCard, reviewCard, unsavedWarning, writeCard, writeLabel } from "./next-write.ts";

const stop = action("Stop", { type: "stop" }, "debug-stop");
const abandon = action("Abandon", { type: "abandon" });
const paste = asking("Use this reply", { type: "pasteReply", text: "" }, "text", "Paste Cline's reply");

/** The one thing to do now. Earlier cases win. */
export function nextCard(facts: TaskFacts): Card {
  const { task, live } = facts;
  const step = pendingStep(task);
  const reviewed = underReview(task);
  if (live.call) {
    return {
      title: `${live.call.title}?`,
      body: "The model asks for this. It acts outside the file list, and cannot be undone here.",
      code: live.call.input,
      primary: action("Allow once", { type: "answerCall", allowed: true }),
      actions: present([
        action("Deny", { type: "answerCall", allowed: false }),
        live.call.input.length > 200 && action("Read all of it", { type: "showCall" }),
        stop,
      ]),
    };
  }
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
  if (live.committing) return { title: "Committing", busy: true, actions: [stop] };
  if (isFinished(task)) return finishedCard(facts);
  if (task.runningCheck !== undefined) return { title: "Running the checks", busy: true, actions: [stop] };
  if (task.generating) return { title: "Running the command", busy: true, actions: [stop] };
  if (step?.route === "manual") return manualCard(facts, step);
  if (step)
    return {
      title: doing(step),
      busy: true,
      since: Date.parse(step.at),
      warnings: present([live.stream?.retry]),
      actions: [stop],
    };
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
  if (!inForce(task)) return approvalCard(facts);
  const [waiting] = task.proposals;
  if (waiting) return waiting.isDraft ? draftsCard(facts) : proposalCard(facts, waiting);
  const gone = disk.gone.find((path) => isDone(task, path));
  if (gone !== undefined) return goneCard(facts, gone);
  const path = nextFile(task);
  return path === undefined ? checksCard(facts) : writeCard(facts, path);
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

function retryCard(facts: TaskFacts): Card {
  const { task, model } = facts;
  const route = routeOf(facts);
  const again = action("Try again", { type: "retry", route });
  const byHand = action("Copy for Cline's extension", { type: "retry", route: "manual" }, "copy");
  const builtIn = task.steps.at(-1)?.fault?.kind === "runner" && task.operation === "task";
  return {
    title: shownRevision(task) ? "The step did not start" : "No contract yet",
    body: "Your request is saved.",
    primary: model || route === "manual" ? again : command("Choose a model", "chooseModel"),
    actions: present([
      builtIn && action("Use the built-in envelope", { type: "retry", route, builtIn }),
      route === "session" && byHand,
      abandon,
    ]),
  };
}

function replyCard(facts: TaskFacts, reply: Reply): Card {
  const { task } = facts;
  const route = routeOf(facts);
  const back = shownRevision(task) && action("Back to the contract", { type: "dismiss" });
  const answer = replyBox(facts, "Reply", "What should the model do instead?");
  const leave = back || abandon;
  const first = reply.recommended ?? 0;
  switch (reply.kind) {
    case "blocked":
      return {
        title: "Blocked: it needs your decision",
        primary: replyBox(facts, "Answer", "Your answer"),
        actions: [leave],
      };
    case "decomposition":
    case "plan":
      return {
        title: reply.kind === "plan" ? "A plan, which changes nothing" : "Too broad for one contract",
        body: "Each step can become a task. The others are remembered.",
        primary: reply.steps?.length
          ? action(`Start step ${first + 1}`, { type: "pickStep", index: first, route })
          : undefined,
        actions: [answer, leave],
      };
    case "separate": {
      const request = task.steps.at(-1)?.message ?? reply.text;
      return {
        title: "That is a separate task",
        body: "This contract stays as it is. If you start the other task, this one waits in the history.",
        primary: back || answer,
        actions: [action("Start it as a new task", { type: "new", request, folder: task.root, route })],
      };
    }
    case "answer":
      return {
        title: "Answered",
        primary: replyBox(facts, "Send", "Ask more, or say what to change"),
        actions: [back || command("New task", "new")],
      };
    case "clarification":
      return { title: "The contract stays as it is", primary: back || answer, actions: [back ? answer : abandon] };
    case "unknown": {
      const text = "That is no contract. Answer again, as this step asks.";
      return {
        title: "No contract in this reply",
        primary: action("Ask again", { type: "reply", text, route }),
        actions: [answer, command("Edit it into a contract", "editContract"), leave],
      };
    }
  }
}

function approvalCard(facts: TaskFacts): Card {
  const { task } = facts;
  const { files = [], unresolved = [] } = shownRevision(task) ?? {};
  const amending = lastApproved(task) !== undefined;
  const added = files.filter((each) => !lastApproved(task)?.files.includes(each));
  const [some, none] = amending
    ? [`It adds ${named(added)}.`, "It adds no file."]
    : [`Only ${files.length > 1 ? "these" : "this"} can be written: ${named(files)}.`, "It changes no file."];
  const path = nextFile(task);
  const approve = action("Approve", { type: "approve" });
  const andWrite =
    path !== undefined && action(`Approve and ${writeLabel(facts, path)}`, { type: "approve", write: routeOf(facts) });
  // An amendment that came of drafting or of a diagnosis goes on at that pace.
  const isDrafting = hasDrafts(task) || task.steps.at(-1)?.kind === "DIAGNOSE";
  const andDraft =
    mayDraft(facts) &&
    filesToWrite(task).length > (isDrafting ? 0 : 1) &&
    action("Approve and draft all", { type: "approve", draftAll: true });
  const [primary = approve, otherPace] = present(
    isDrafting || facts.habits?.draftAll ? [andDraft, andWrite] : [andWrite, andDraft],
  );
  return {
    title: amending ? "Review the amendment" : "Review the contract",
    body: added.length ? some : none,
    warnings: present([
      unresolved.length > 0 && `${count(unresolved.length, "unresolved item")} under Files will authorize nothing.`,
      unsavedWarning(facts),
    ]),
    primary,
    actions: present([
      !isDrafting && otherPace,
      path !== undefined && { ...approve, label: "Approve only" },
      replyBox(facts, "Correct", "What should change in the contract?"),
      amending && shownRevision(task)?.by === "model"
        ? asking("Reject", { type: "rejectContract" }, "reason", "Why? The model is told. (optional)", {
            optional: true,
          })
        : action("Reject", { type: "rejectContract" }),
    ]),
  };
}
