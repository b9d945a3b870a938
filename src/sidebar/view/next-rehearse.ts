import type { Live } from "../../controller/live.ts";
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
} from "../../task/rehearsal.ts";
import { type DatedTrial, shownRevision } from "../../task/state.ts";
import { plural } from "../../text/lines.ts";
import type { Action, Card } from "../protocol.ts";
import { action, addNote, stop } from "./buttons.ts";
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
  const rounds = rehearsal?.rounds ?? 0;
  const repairs = rounds ? `, with up to ${plural(rounds, "round")} of repair` : "";
  return {
    body: `A rehearsal runs the commands below on the drafts ${placeName(live.place?.kind)}${repairs}. ${protection(live.place)}`,
    code: script(allCommands(task, disk)),
  };
}

export const rehearse = ({ task }: TaskFacts): Action =>
  action(openTrial(task) ? "Rehearse again" : "Rehearse", { type: "rehearse" });

/** How far the running rehearsal has come, if one is running. */
export function rehearsalProgress(live: Live): string | undefined {
  const { goal } = live;
  if (!goal?.rehearse) return copyProgress(live);
  const round = roundsIn(goal, "diagnose");
  return present([
    round > 0 && `Round ${round} of ${goal.rehearse.rounds}.`,
    copyProgress(live) ?? protection(live.place),
  ]).join(" ");
}

export function trialCard(facts: TaskFacts): Card {
  const { live } = facts;
  if (!live.goal?.rehearse)
    return { title: "Running it on your project, without the drafts", busy: true, actions: [stop] };
  const { isWithoutDrafts, since } = stagedCommand(live) ?? {};
  const trying = isWithoutDrafts ? "Trying it without the drafts" : `Trying the drafts ${placeName(live.place?.kind)}`;
  const [title, body] = [live.copying ? "Preparing the copy" : trying, rehearsalProgress(live)];
  return {
    title,
    about: "Rehearsal",
    body,
    warnings: present([harmIn(facts)]),
    busy: true,
    since,
    actions: [stop, addNote],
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
  const repairs = trial.round ? `, after ${plural(trial.round, "round")} of repair` : "";
  const word = resultOf(trial);
  if (word === "passed") return { word, text: `The rehearsal passed ${placeName(trial.place)}${repairs}.` };
  return { word, text: whyNotPassed(facts, trial) };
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
  if (!diagnosis) return trial.round ? `${fails} after ${plural(trial.round, "round")} of repair.` : `${fails}.`;
  if (diagnosis.end !== "answered" || filesToRepair(task).length) return `${fails}, and its repair is not finished.`;
  if (!diagnosis.blamed?.length) return `${fails}, and the model found no draft at fault.`;
  return `${fails}, and the repair changed nothing.`;
}

/** The section above has a long one whole. */
const commandName = ({ command }: { command: string }) =>
  command.length > 40 || command.includes("`") ? "A command" : `\`${command}\``;
