import { fileChangeOf, namedChecks, type Revision } from "../../contract/revision.ts";
import { hidesExitCode } from "../../runners/exit-code.ts";
import { reopenAmended } from "../../task/decide.ts";
import { filesToWrite, hasDrafts, isCollecting, isFileByFile } from "../../task/drafts.ts";
import { evolve } from "../../task/evolve.ts";
import { checksOf } from "../../task/progress.ts";
import { openTrial } from "../../task/rehearsal.ts";
import { isAsked, lastApproved, shownRevision } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import { lineNumbersIn } from "../citations.ts";
import type { Card } from "../protocol.ts";
import { abandon, action, askForChange, asking, command, replyBox } from "./buttons.ts";
import { mayDraft, routeOf, type TaskFacts } from "./facts.ts";
import { literal, named, present, testNames } from "./labels.ts";
import { rehearsalOffer } from "./next-rehearse.ts";
import { unsavedWarning, writeLabel } from "./next-write.ts";

// From the request to an approved contract.

export function retryCard(facts: TaskFacts): Card {
  const { task, model } = facts;
  const route = routeOf(facts);
  const again = action("Try again", { type: "retry", route });
  const byHand = action("Copy for Cline's extension", { type: "retry", route: "manual" }, "copy");
  const builtIn = task.steps.at(-1)?.fault?.kind === "runner" && task.operation === "task";
  return {
    title: shownRevision(task) ? "The step did not start" : "No contract yet",
    body: "Your request is saved.",
    primary: model || route === "manual" ? again : command("Choose a model", "chooseModel"),
    secondary: builtIn ? action("Use the built-in envelope", { type: "retry", route, builtIn }) : undefined,
    actions: present([route === "session" && byHand, abandon]),
  };
}

export function replyCard(facts: TaskFacts): Card {
  const { task } = facts;
  const reply = task.reply ?? { kind: "unknown", text: "" };
  const route = routeOf(facts);
  const back =
    shownRevision(task) && action(`Back to the ${hasDrafts(task) ? "drafts" : "contract"}`, { type: "dismiss" });
  const answer = replyBox(facts, "Reply", "What should the model do instead?");
  const leave = back || abandon;
  const toContract =
    route === "session" && task.operation === "task" && action("Turn this into a contract", { type: "makeContract" });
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
          : answer,
        secondary: answer,
        actions: [leave],
      };
    case "separate": {
      const request = task.steps.at(-1)?.message ?? reply.text;
      return {
        title: "That is a separate task",
        body: "This contract stays as it is. If you start the other task, this one waits in the history.",
        primary: back || answer,
        secondary: action("Start it as a new task", { type: "new", request, folder: task.root, route }),
        actions: [],
      };
    }
    case "answer": {
      const more = replyBox(facts, "Send", "Ask more, or say what to change");
      const fresh = back || command("New task", "new");
      const secondary = { ...more, label: "Reply" };
      if (back && hasDrafts(task))
        return { title: "Answered", body: "No draft has changed.", primary: back, secondary, actions: [] };
      // A list whose items name lines is a review's findings.
      const findings = reply.text
        .split(/^\W{0,4}(?:[-*•]|\d+[.)])\W/m)
        .slice(1)
        .filter((item) => lineNumbersIn(item).length);
      const address =
        findings.length > 0 && action("Address these", { type: "reply", text: "Address these findings.", route });
      if (address && !isAsked(task)) return { title: "Answered", primary: address, secondary, actions: [fresh] };
      if (!toContract || isAsked(task))
        return { title: "Answered", primary: more, secondary: fresh, actions: present([address, toContract]) };
      return {
        title: "Answered",
        body: "Nothing changes without a contract. If this is the plan that you want, the model can make one of it.",
        primary: toContract,
        secondary,
        actions: [fresh],
      };
    }
    case "clarification":
      return { title: "The contract stays as it is", primary: back || answer, secondary: answer, actions: [leave] };
    case "unknown": {
      const text = "That is no contract. Answer again, as this step asks.";
      return {
        title: "No contract in this reply",
        primary: toContract || action("Ask again", { type: "reply", text, route }),
        secondary: answer,
        actions: [command("Edit it into a contract", "editContract"), leave],
      };
    }
  }
}

export function approvalCard(facts: TaskFacts): Card {
  const { task } = facts;
  const { files = [], unresolved = [], corrected = [] } = shownRevision(task) ?? {};
  const amending = lastApproved(task) !== undefined;
  const added = files.filter((each) => !lastApproved(task)?.files.includes(each));
  const [some, none] = amending
    ? [`It adds ${plural(added.length, "file")}.`, "It adds no file."]
    : [`Only the ${files.length > 1 ? `${files.length} files` : "file"} below can change.`, "It changes no file."];
  const isDeletedBy = (revision: Revision | undefined, each: string) =>
    fileChangeOf(revision, each)?.action === "delete";
  const deleted = (lastApproved(task)?.files ?? []).filter(
    (each) => files.includes(each) && isDeletedBy(shownRevision(task), each) && !isDeletedBy(lastApproved(task), each),
  );
  const commandsIn = (revision?: Revision) => namedChecks(revision?.contract).flatMap(({ command }) => command ?? []);
  const droppedChecks = commandsIn(lastApproved(task)).filter(
    (each) => !commandsIn(shownRevision(task)).includes(each),
  );
  const approved = reopenAmended(task).reduce((state, event) => evolve(state, event, ""), task);
  // File by file, a draft that outlasts the amendment is decided on before the next file starts.
  const waiting = isFileByFile(approved) ? [] : filesToWrite(approved);
  const [path] = waiting;
  const approve = action("Approve", { type: "approve" });
  const andWrite =
    path !== undefined &&
    action(`Approve and ${writeLabel(facts, path)}`, { type: "approve", goal: "writeNext", route: routeOf(facts) });
  // An amendment that came of drafting or of a diagnosis goes on at that pace.
  const isDrafting = isCollecting(task) || task.steps.at(-1)?.kind === "DIAGNOSE";
  const andDraft =
    mayDraft(facts) &&
    waiting.length > (isDrafting ? 0 : 1) &&
    action("Approve and draft all", { type: "approve", goal: "draftAll" });
  const paces = present(isDrafting || facts.habits?.draftAll ? [andDraft, andWrite] : [andWrite, andDraft]);
  const offer = waiting.length || hasDrafts(approved) ? rehearsalOffer({ ...facts, task: approved }) : undefined;
  const andRehearse = offer && action("Approve and rehearse", { type: "approve", goal: "rehearse" });
  const rehearses = facts.habits?.rehearse !== false || openTrial(task) !== undefined;
  const unrehearsed = paces.slice(0, isDrafting ? 1 : 2);
  const [primary = approve, ...others] = present(
    rehearses ? [andRehearse, ...unrehearsed] : [...unrehearsed, andRehearse],
  );
  const correct = askForChange(facts);
  if (!amending && !files.length && unresolved.length) {
    return {
      title: "The list of files could not be read",
      body: "No file can change yet. Pick the files below, or tell the model what to list.",
      primary: correct,
      actions: [{ ...approve, label: "Approve with no file" }, action("Reject", { type: "rejectContract" })],
    };
  }
  return {
    title: amending ? "Review the amendment" : "Review the contract",
    body: present([added.length ? some : none, offer?.body]).join(" "),
    code: offer?.code,
    warnings: present([
      deleted.length > 0 && `It now deletes ${named(deleted)}.`,
      droppedChecks.length > 0 && `It takes out the check ${testNames(droppedChecks)}. See that no less is tested.`,
      ...corrected
        .filter(({ path }) => files.includes(path))
        .map(({ given, path }) => `The path ${literal(given)} was corrected to ${literal(path)}.`),
      unresolved.length > 0 &&
        `${plural(unresolved.length, "unresolved item")} under Files cannot change. Pick the files that are meant.`,
      ...checksOf(task, facts.disk).map(({ command = "" }) => {
        const why = hidesExitCode(command);
        return why && `The check ${testNames([command])} hides its exit code, so it can pass when it should fail.`;
      }),
      unsavedWarning(facts),
    ]),
    primary,
    secondary: correct,
    actions: present([
      ...others,
      primary !== approve && { ...approve, label: "Approve only" },
      amending && shownRevision(task)?.by === "model"
        ? asking("Reject", { type: "rejectContract" }, "reason", "Why? The model is told. (optional)", {
            optional: true,
          })
        : action("Reject", { type: "rejectContract" }),
    ]),
  };
}
