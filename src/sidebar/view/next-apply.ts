import {
  changedUnder,
  failedCommand,
  filesToDraft,
  filesToWrite,
  isCollecting,
  isFileByFile,
  isOutdated,
  missingMove,
  nextFile,
  ownDrafts,
  waitingDrafts,
} from "../../task/drafts.ts";
import { withoutOldPaths } from "../../task/moves.ts";
import { checksOf, undelivered } from "../../task/progress.ts";
import { isNothingNew, openTrial, repairedTests } from "../../task/rehearsal.ts";
import { type Draft, fileState, isUnderTcaf, taskPaths } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Card } from "../protocol.ts";
import { beforeApply } from "./before-apply.ts";
import { action, askForChange, asking, draftAgain, dropDraft, undoLastBatch } from "./buttons.ts";
import { checksToFollow, mayDraft, routeOf, type TaskFacts } from "./facts.ts";
import { literal, named, present, script } from "./labels.ts";
import { rehearsalOffer, rehearse, repairedTrials, verdictOn } from "./next-rehearse.ts";
import { unsavedWarning, writeLabel } from "./next-write.ts";
import { cureFor, harmIn } from "./place.ts";
import { whatTestsShow } from "./proof.ts";

/** For the drafts that wait, file by file or all together. */
export function pendingCard(facts: TaskFacts): Card {
  const { task, disk } = facts;
  const drafts = ownDrafts(task);
  const outdated = waitingDrafts(task).find((draft) => isOutdated(disk, draft));
  const own = drafts.find(({ step }) => step === outdated?.step);
  if (outdated && own) return outdatedCard(facts, changedUnder(disk, outdated) ?? own.path, own);
  const failed = failedCommand(task);
  const isOnlyCommands = drafts.every(({ proposal }) => proposal.command);
  if (failed && isOnlyCommands && drafts.some(({ step }) => step === failed.step)) return failedCard(facts, failed);
  const [first] = drafts;
  const isAlone =
    isFileByFile(task) && drafts.length === 1 && !missingMove(task, waitingDrafts(task)) && !openTrial(task);
  return beforeApply(facts, first && isAlone ? oneDraftCard(facts, first) : draftsCard(facts));
}

function failedCard(facts: TaskFacts, { path, proposal, run }: Draft): Card {
  const { task } = facts;
  const written = withoutOldPaths(task, [...new Set(task.lastBatch)]);
  const again = action("Run it again", isCollecting(task) ? { type: "applyAll" } : { type: "apply" });
  const fix = routeOf(facts) === "session" && action("Fix", { type: "fix" });
  return {
    title: `The command for ${literal(path)} failed`,
    body: written.length ? `It ran after ${named(written)} had been applied.` : undefined,
    code: `${script([proposal.command ?? ""])}\n${run?.output.trim().split("\n").slice(-12).join("\n")}`,
    primary: fix || again,
    secondary: again,
    actions: present([undoLastBatch(facts), action("Skip", { type: "skip", path })]),
  };
}

function oneDraftCard(facts: TaskFacts, { path, step, origin, proposal }: Draft): Card {
  const { summary, warnings, command } = proposal;
  const reject = asking(
    "Reject",
    { type: "reject", reason: "", step },
    "reason",
    "Why? The next attempt is told. (optional)",
    { optional: true },
  );
  if (command) {
    return {
      title: `Generate ${named(waitingDrafts(facts.task).map((each) => each.path))}`,
      body: "The command runs in a terminal, and can change anything. Its diff follows, and Undo restores the file.",
      code: script([command]),
      primary: action("Run the command", { type: "apply", step }),
      secondary: action("Skip", { type: "skip", path }),
      actions: [],
    };
  }
  const apply = action("Apply", { type: "apply", step });
  const next = nextFile(facts.task);
  const checks = next === undefined && mayDraft(facts) ? checksToFollow(facts) : [];
  // With nothing to check and nothing else open, there is only Accept left.
  const accept = !next && !checksOf(facts.task, facts.disk).length && !undelivered(facts.task, facts.disk).length;
  const goal = next ? "writeNext" : checks.length ? "check" : accept ? "accept" : "keep";
  const then = next ? writeLabel(facts, next) : checks.length ? "run the checks" : goal;
  const onward = mayDraft(facts) && action(`Apply and ${then}`, { type: "apply", step, goal });
  return {
    title: origin.from ? `Move ${literal(origin.from.path)} to ${literal(path)}` : `Draft of ${literal(path)}`,
    body: present([summary, `${sizeOf([proposal])} Nothing is applied yet.`]).join("\n"),
    code: script(checks) || undefined,
    warnings: present([...warnings, unsavedWarning(facts)]),
    primary: onward || apply,
    secondary: askForChange(facts),
    actions: present([
      onward && { ...apply, label: "Apply only" },
      reject,
      action("Show the diff", { type: "showFile", path }),
    ]),
  };
}

function draftsCard(facts: TaskFacts): Card {
  const { task } = facts;
  const drafts = ownDrafts(task);
  const left = filesToWrite(task);
  const untried = isCollecting(task) ? filesToDraft(task) : [];
  const checks = left.length || isUnderTcaf(task) ? [] : checksToFollow(facts);
  const commands = drafts.flatMap(({ proposal }) => proposal.command ?? []);
  const runs = present([
    commands.length > 0 && (commands.length > 1 ? "the commands" : "the command"),
    checks.length > 0 && "the checks",
  ]);
  const applyAll = (label: string, check: boolean) =>
    action(label, { type: "applyAll", goal: check ? "check" : "keep" });
  const apply = applyAll(runs.length ? `Apply and run ${runs.join(" and ")}` : "Apply", checks.length > 0);
  const move = isFileByFile(task) && missingMove(task, waitingDrafts(task));
  const rest = move
    ? action(`Draft ${literal(move)}`, { type: "authorize", route: routeOf(facts), path: move })
    : untried.length > 0 && action(`Draft the remaining ${plural(untried.length, "file")}`, { type: "draftAll" });
  const trial = openTrial(task);
  const verdict = trial && verdictOn(facts, trial);
  const offer = verdict?.word === "passed" ? undefined : rehearsalOffer(facts);
  const again = offer && rehearse(facts);
  const cure = trial && again && verdict?.word !== "stale" ? cureFor(facts, trial, apply) : undefined;
  const tests = whatTestsShow(facts);
  const skipped = withoutOldPaths(task, taskPaths(task)).filter((path) => fileState(task, path).status === "skipped");
  const isSettled = trial && verdict?.word === "failed" && isNothingNew(trial);
  // After a rehearsal that failed, went stale or was stopped, offer Rehearse first.
  const primary =
    cure?.action || (isSettled && apply) || ((trial || task.lastGoal === "rehearse") && again) || rest || apply;
  return {
    title: `${plural(drafts.length, "draft")} to review${isSettled ? ": nothing new fails" : verdict ? `: rehearsal ${verdict.word}` : ""}`,
    body: present([
      // The title says enough of a plain pass.
      verdict?.word === "passed" && (trial?.place === "copy" || repairedTrials(task).length > 0) && verdict.text,
      ...tests.facts,
      `${sizeOf(waitingDrafts(task).map(({ proposal }) => proposal))} ${task.isBatchUnfinished ? "These are not applied yet" : "Nothing is applied yet"}.`,
    ]).join("\n"),
    terms: primary.send.type === "rehearse" && !cure?.terms ? offer?.body : undefined,
    code: primary.send.type === "rehearse" ? offer?.code : script([...commands, ...checks]) || undefined,
    warnings: present([
      verdict?.word !== "passed" && verdict?.text,
      ...tests.doubts,
      cure?.terms,
      harmIn(facts),
      left.length > 0 && isCollecting(task) && `No draft for ${named(left)}.`,
      skipped.length > 0 &&
        `The contract still lists ${named(skipped)}, so without a draft the outcome will be PARTIAL.`,
      ...repairedTests(task).map((path) => `${literal(path)}: ${REPAIRED_TEST}`),
      ...drafts.flatMap(({ path, proposal }) => proposal.warnings.map((warning) => `${literal(path)}: ${warning}`)),
      unsavedWarning(facts),
    ]),
    links: [
      ...tests.links,
      ...skipped
        .slice(0, 3)
        .map((path) => action(`Take ${literal(path)} out of the contract`, { type: "tick", path, ticked: false })),
    ],
    primary,
    secondary: askForChange(facts),
    actions: present([
      rest,
      apply,
      checks.length > 0 && applyAll("Apply without the checks", false),
      again,
      ...tests.actions,
      cure?.other,
      verdict?.word === "failed" &&
        !isSettled &&
        action("Run it on the project, without the drafts", { type: "tryOnProject" }),
    ]),
  };
}

const REPAIRED_TEST = "A repair changed a test. See that it still asks for what you want.";

function outdatedCard(facts: TaskFacts, changed: string, { path }: Draft): Card {
  const isUnsaved = facts.unsaved.includes(changed);
  return {
    title: `${literal(changed)} has changed since it was drafted`,
    body: `No draft is applied over your work. This one can be laid over the file ${isUnsaved ? "once that is saved" : "as it is now"}.`,
    primary: isUnsaved ? action("Save all", { type: "saveAll" }) : action("Update the draft", { type: "reuse", path }),
    actions: [draftAgain(facts, path), dropDraft(path)],
  };
}

function sizeOf(proposals: Draft["proposal"][]): string {
  const sum = (key: "added" | "removed") => proposals.reduce((all, each) => all + each[key], 0);
  const edits = proposals.some(({ edited }) => edited) ? ", with your edits" : "";
  return `${plural(sum("added"), "line")} added, ${sum("removed")} removed${edits}.`;
}
