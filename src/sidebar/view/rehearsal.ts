import { draftById } from "../../task/drafts.ts";
import { openJob } from "../../task/jobs.ts";
import { failuresOf, hasPassed, openTrial, roundAfter, trialsOf } from "../../task/rehearsal.ts";
import { type DatedTrial, inForce, isFinished, type Step, type Task } from "../../task/state.ts";
import { isPass } from "../../task/test-results.ts";
import { clipped } from "../../text/cutting.ts";
import type { Row, Section } from "../protocol.ts";
import { action } from "./buttons.ts";
import type { TaskFacts } from "./facts.ts";
import { stagedCommand } from "./facts.ts";
import { describeResult, named, present, testNames } from "./labels.ts";
import { mayRehearse, placeName, verdictOn } from "./next-rehearse.ts";
import { aboutPlace } from "./place.ts";

/** The story of the drafts: each trial, and what was found and changed after it. */
export function rehearsalSection(facts: TaskFacts): Section | undefined {
  const { task, live } = facts;
  const isInTrial = openJob(task, "trial") !== undefined;
  const trials = trialsOf(task);
  const last = trials.at(-1);
  const isOffered = mayRehearse(facts) && !inForce(task) && !isFinished(task);
  const { note, actions } = aboutPlace(facts);
  if (!last && !isInTrial) {
    const isAhead = isOffered || live.goal?.rehearse;
    return isAhead && note ? { title: "Rehearsal", open: true, note, actions } : undefined;
  }
  const isOpen = Boolean(isInTrial || openTrial(task));
  const verdict = last && isOpen && !live.goal?.rehearse ? `${verdictOn(facts, last).word} ` : "";
  const hidden =
    last &&
    (!hasPassed(last) || last.place === "copy") &&
    last.hidden.length > 0 &&
    `The rehearsal did not have these files as they are on your disk: ${named(last.hidden, 8).replaceAll("`", "")}.`;
  return {
    title: "Rehearsal",
    badge: verdict + placeName(isInTrial ? live.place?.kind : last?.place),
    open: isOpen,
    rows: [
      ...(isInTrial && !openTrial(task) ? [] : trials).flatMap((trial) => [
        ...(trial === last && !isInTrial ? formatRow(trial) : []),
        ...trialRows(trial, trial === last && !isInTrial),
        ...roundRows(task, trial),
      ]),
      ...(isInTrial ? runningRow(facts) : []),
    ],
    note: present([
      hidden,
      note,
      "This is only a trial. The checks run again on your project after you apply the drafts.",
    ]).join(" "),
    actions,
  };
}

/** The command that is running on a stage, with its output so far. */
export function runningRow({ live }: TaskFacts): Row[] {
  const running = stagedCommand(live);
  if (!running) return [];
  const { text: command, isWithoutDrafts, output } = running;
  const status = isWithoutDrafts ? "running without the drafts" : "running";
  return [
    { label: command, literal: true, icon: "loading", tone: "active", status, output: output.trim() || undefined },
  ];
}

/** The formatter decides nothing: the checks say whether the drafts are good enough. */
function formatRow({ formatting }: DatedTrial): Row[] {
  if (!formatting) return [];
  const { command, exitCode, trouble, output, changed, left } = formatting;
  const isClean = exitCode === 0 && !left.length;
  const note = present([
    trouble,
    changed.length > 0 && `It formatted ${named(changed)}.`,
    left.length > 0 && `Its edits to ${named(left)} could not be limited to the model's lines, so none was taken.`,
  ]).join(" ");
  return [
    {
      label: command,
      literal: true,
      icon: isClean ? "wand" : "warning",
      tone: isClean ? "plain" : "warning",
      status: exitCode === 0 ? "formatter" : "the formatter failed",
      note: note || "It changed no draft.",
      output: exitCode === 0 ? undefined : output.trim(),
    },
  ];
}

/** Of an earlier trial only the failures are shown. */
function trialRows(trial: DatedTrial, isLast: boolean): Row[] {
  const failures = failuresOf(trial);
  return (isLast || !failures.length ? trial.runs : failures).map((run): Row => {
    const { command, without, forReal, trouble, output } = run;
    const hasFailed = failures.includes(run);
    const already =
      without &&
      !trouble &&
      (comparisonOf(run) ||
        (isPass(without) ? "It passes without the drafts." : "It failed already, without the drafts."));
    const [icon, tone, status] =
      trouble || trial.blind
        ? (["question", "warning", "inconclusive"] as const)
        : hasFailed
          ? (["error", "bad", "failed"] as const)
          : (["pass", "good", "passed"] as const);
    return {
      label: command,
      literal: true,
      icon,
      tone,
      status,
      note:
        present([trouble, already, forReal && !trouble && "It fails in your project too."]).join(" ") ||
        describeResult(run),
      output: hasFailed && isLast ? output.trim() : undefined,
      actions: present([
        output.trim() && !(hasFailed && isLast) && action("Output", { type: "showOutput", trial: trial.at, command }),
        without?.exitCode !== 0 &&
          without?.output.trim() &&
          action("Output without the drafts", { type: "showOutput", trial: trial.at, command, without: true }),
      ]),
    };
  });
}

const comparisonOf = ({ compared }: DatedTrial["runs"][number]) =>
  present([
    !!compared?.newFailures.length && `New failures: ${testNames(compared.newFailures)}.`,
    !!compared?.oldFailures.length && `Old failures: ${testNames(compared.oldFailures)}.`,
  ]).join(" ");

function roundRows(task: Task, trial: DatedTrial): Row[] {
  const { diagnosis, repairs } = roundAfter(task, trial);
  if (!diagnosis?.text) return [];
  const cause: Row = {
    label: `Round ${trial.round + 1}`,
    icon: "lightbulb",
    tone: "plain",
    note: clipped(diagnosis.text, 2000),
  };
  return [cause, ...repairs.flatMap((step) => repairRow(task, step))];
}

function repairRow(task: Task, { id, path = "", origin, takenBack }: Step): Row[] {
  const { proposal } = draftById(task, id) ?? {};
  if (takenBack) {
    const [icon, tone] = takenBack === "test" ? (["warning", "warning"] as const) : (["discard", "plain"] as const);
    return [{ label: path, literal: true, icon, tone, status: `its ${takenBack} was taken back` }];
  }
  if (!proposal || proposal.command) return [];
  const isChanged = proposal.after !== origin?.draft;
  const isTest = isChanged && proposal.repairedTest;
  return [
    {
      label: path,
      literal: true,
      icon: isTest ? "warning" : "edit",
      tone: isTest ? "warning" : "plain",
      status: isTest ? "a test was changed" : isChanged ? "repaired" : "unchanged",
      note: isChanged ? proposal.summary : undefined,
      actions: isChanged ? [action("What it changed", { type: "showRepair", step: id })] : [],
    },
  ];
}
