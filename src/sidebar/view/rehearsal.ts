import { draftById, hasDrafts } from "../../task/drafts.ts";
import { openJob } from "../../task/jobs.ts";
import { checksOf } from "../../task/progress.ts";
import { failuresOf, hasPassed, openTrial, roundAfter, trialsOf } from "../../task/rehearsal.ts";
import { type DatedTrial, inForce, isFinished, type Step, type Task } from "../../task/state.ts";
import { isPass } from "../../task/test-results.ts";
import { clipped } from "../../text/cutting.ts";
import type { Row, Section } from "../protocol.ts";
import { action } from "./buttons.ts";
import { checkRow } from "./checks.ts";
import type { TaskFacts } from "./facts.ts";
import { stagedCommand } from "./facts.ts";
import { describeResult, named, present, testNames } from "./labels.ts";
import { mayRehearse, placeName, repairedTrials, verdictOn } from "./next-rehearse.ts";
import { aboutPlace } from "./place.ts";

/** While this holds, the rehearsal's results are the one list of checks. */
export const isRehearsed = (task: Task) =>
  openJob(task, "trial") !== undefined || (hasDrafts(task) && openTrial(task) !== undefined);

/** The trial that is running, or the result of the last one. */
export function rehearsalSection(facts: TaskFacts): Section | undefined {
  const { task, disk, live } = facts;
  const { note, actions } = aboutPlace(facts);
  const last = openTrial(task);
  if (openJob(task, "trial"))
    return {
      title: "Rehearsal",
      badge: placeName(live.place?.kind),
      open: true,
      rows: runningRow(facts),
      note,
      actions,
    };
  if (!last || !isRehearsed(task)) {
    const isAhead = (mayRehearse(facts) && !inForce(task) && !isFinished(task)) || live.goal?.rehearse;
    return isAhead && note ? { title: "Rehearsal", open: true, note, actions } : undefined;
  }
  const { word } = verdictOn(facts, last);
  const checks = checksOf(task, disk).map((check, index) => checkRow(facts, check, index));
  const runs = trialRows(last, true).map((row) => ({
    ...row,
    tools: checks.find(({ label }) => label === row.label)?.tools,
  }));
  const untried = checks.filter(({ label }) => !runs.some((run) => run.label === label));
  const hidden =
    (!hasPassed(last) || last.place === "copy") &&
    last.hidden.length > 0 &&
    `The rehearsal did not have these files as they are on your disk: ${named(last.hidden, 8).replaceAll("`", "")}.`;
  return {
    title: "Rehearsal",
    badge: `${word} ${placeName(last.place)}`,
    open: word === "failed" || word === "inconclusive" || actions.length > 0,
    rows: [...formatRow(last), ...runs, ...untried, ...roundRows(task, last)],
    note: present([hidden, note, "The checks run again on your project after you apply the drafts."]).join(" "),
    actions,
  };
}

/** Each earlier trial, and what was found and changed after it. */
export function storySection({ task }: TaskFacts): Section | undefined {
  const hasOwnSection = isRehearsed(task) && !openJob(task, "trial");
  const trials = trialsOf(task).slice(0, hasOwnSection ? -1 : undefined);
  if (!trials.length) return undefined;
  return {
    title: "Earlier rehearsals",
    badge: `${trials.length}`,
    open: false,
    rows: trials.flatMap((trial) => [
      ...trialRows(trial, false),
      ...roundRows(task, trial),
      ...answerRows(task, trial),
    ]),
  };
}

function answerRows(task: Task, trial: DatedTrial): Row[] {
  return task.steps
    .slice(trial.steps, task.trials[task.trials.indexOf(trial) + 1]?.steps)
    .filter(({ id, makes }) => makes === "comments" && draftById(task, id))
    .map(({ path = "" }) => ({
      label: path,
      literal: true,
      icon: "comment",
      tone: "plain",
      status: "changed as you asked",
    }));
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
    label: `Round ${repairedTrials(task).indexOf(trial) + 1}`,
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
