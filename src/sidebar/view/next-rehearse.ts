import { roundsIn } from "../../task/goal.ts";
import {
  allCommands,
  changedSinceTrial,
  commandsToRehearse,
  failuresOf,
  filesToRepair,
  isNothingNew,
  namesIn,
  openTrial,
  resultOf,
  roundAfter,
  trialsOf,
} from "../../task/rehearsal.ts";
import { type DatedTrial, shownRevision, type Task } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Action, Card } from "../protocol.ts";
import { action, stop } from "./buttons.ts";
import { mayDraft, stagedCommand, type TaskFacts } from "./facts.ts";
import { named, present, script, testNames } from "./labels.ts";
import { copyProgress, harmIn, protection } from "./place.ts";

// What the cards say of a rehearsal: before it, during it and after it.

/** Checks that are meant for CI get no button, as after Apply. */
export const mayRehearse = (facts: TaskFacts) =>
  facts.rehearsal !== undefined &&
  facts.rehearsal.mode !== "off" &&
  mayDraft(facts) &&
  shownRevision(facts.task)?.checkMode !== "CI" &&
  commandsToRehearse(facts.task, facts.disk).length > 0;

export const placeName = (kind?: "sandbox" | "copy") =>
  kind === undefined ? "apart from your project" : kind === "sandbox" ? "in the sandbox" : "in a copy";

/** What a click on Rehearse allows: the commands and the number of rounds. Undefined where it is not offered. */
export function rehearsalOffer(facts: TaskFacts): { body: string; code: string } | undefined {
  if (!mayRehearse(facts)) return undefined;
  const { task, disk, live, rehearsal } = facts;
  const { place } = live;
  const rounds = rehearsal?.rounds ?? 0;
  const repairs = rounds ? `, with up to ${plural(rounds, "round")} of repair` : "";
  return {
    body: present([
      `A rehearsal runs these commands ${placeName(place?.kind)}${repairs}.`,
      // The closed sandbox needs no warning.
      place && (place.kind === "copy" || place.network) && protection(place),
    ]).join(" "),
    code: script(allCommands(task, disk)),
  };
}

export const rehearse = ({ task }: TaskFacts): Action =>
  action(openTrial(task) ? "Rehearse again" : "Rehearse", { type: "rehearse" });

/** The trials of the present drafts that a round of repair has followed, over all clicks. */
export const repairedTrials = (task: Task) => trialsOf(task).filter((trial) => roundAfter(task, trial).diagnosis);

/** How far the running rehearsal has come, if one is running. */
export function rehearsalProgress({ task, live }: TaskFacts): string | undefined {
  const { goal } = live;
  if (!goal?.rehearse) return copyProgress(live);
  const own = roundsIn(goal, "diagnose");
  const round = Math.max(own, repairedTrials(task).length);
  return present([
    own > 0 && `Round ${round} of ${round - own + goal.rehearse.rounds}.`,
    copyProgress(live) ?? protection(live.place),
  ]).join(" ");
}

export function trialCard(facts: TaskFacts): Card {
  const { live } = facts;
  if (!live.goal?.rehearse)
    return { title: "Running it on your project, without the drafts", busy: true, secondary: stop, actions: [] };
  const { isWithoutDrafts, since } = stagedCommand(live) ?? {};
  const trying = isWithoutDrafts ? "Trying it without the drafts" : `Trying the drafts ${placeName(live.place?.kind)}`;
  const [title, body] = [live.copying ? "Preparing the copy" : trying, rehearsalProgress(facts)];
  return {
    title,
    body,
    warnings: present([harmIn(facts)]),
    busy: true,
    since,
    secondary: stop,
    actions: [],
  };
}

/** How the drafts' last trial stands: a word for a title, and a sentence. */
export function verdictOn(
  facts: TaskFacts,
  trial: DatedTrial,
): { word: ReturnType<typeof resultOf> | "stale"; text: string } {
  const changed = changedSinceTrial(facts.task, facts.disk, trial);
  if (changed)
    return { word: "stale", text: `${changed.length ? named(changed) : "A command"} changed after the rehearsal.` };
  const word = resultOf(trial);
  if (word === "passed")
    return { word, text: `The rehearsal passed ${placeName(trial.place)}${afterRounds(facts.task)}.` };
  return { word, text: whyNotPassed(facts, trial) };
}

function afterRounds(task: Task): string {
  const { length } = repairedTrials(task);
  return length ? ` after ${plural(length, "round")} of repair` : "";
}

function whyNotPassed({ task }: TaskFacts, trial: DatedTrial): string {
  if (trial.blind) return `The copy may not see the drafts, because ${trial.blind}. So its result does not count.`;
  const failures = failuresOf(trial);
  const troubled = failures.find(({ trouble }) => trouble);
  if (troubled) return `${commandName(troubled)} is inconclusive. ${troubled.trouble}`;
  const [fresh, old] = [namesIn(trial, "newFailures"), namesIn(trial, "oldFailures")];
  if (isNothingNew(trial))
    return `Nothing new fails. ${testNames(old)} ${old.length > 1 ? "fail" : "fails"} without the drafts too, so the real check will fail as well.`;
  const commands = failures.length > 1 ? `${failures.length} commands fail` : `${failures.map(commandName)} fails`;
  const fails = fresh.length ? `With the drafts, ${testNames(fresh)} ${fresh.length > 1 ? "fail" : "fails"}` : commands;
  if (trial.brokenByRepair)
    return `${fails}. A repair also broke ${testNames(trial.brokenByRepair)}, and was taken back.`;
  const { diagnosis } = roundAfter(task, trial);
  if (!diagnosis) return `${fails}${afterRounds(task)}.`;
  if (diagnosis.end !== "answered" || filesToRepair(task).length) return `${fails}, and its repair is not finished.`;
  if (!diagnosis.blamed?.length) return `${fails}, and the model found no draft at fault.`;
  return `${fails}, and the repair changed nothing.`;
}

/** The section below has a long one whole. */
const commandName = ({ command }: { command: string }) =>
  command.length > 40 || command.includes("`") ? "A command" : `\`${command}\``;
