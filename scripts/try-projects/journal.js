import { existsSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The events of the newest task. The extension's API gives neither a trial's place nor a command's output. */
export function newestEvents({ dataDirectory }) {
  const tasks = globSync("User/globalStorage/task-contract.*/targets/*/tasks/*", { cwd: dataDirectory });
  // A task's id starts with its time.
  const idOf = (task) => task.split("/").at(-1);
  const newest = tasks.toSorted((a, b) => idOf(a).localeCompare(idOf(b))).at(-1);
  const file = newest && join(dataDirectory, newest, "journal.jsonl");
  if (!file || !existsSync(file)) return [];
  // The last line is empty, or is still being written.
  const lines = readFileSync(file, "utf8").split("\n").slice(0, -1);
  return lines
    .map((line) => JSON.parse(line))
    .flatMap(({ at, events = [] }) => events.map((event) => ({ ...event, at })));
}

export const endedTrials = (events) => {
  const trials = events.filter(({ kind }) => kind === "trial").map(({ job }) => job);
  return events.filter(({ type, job }) => type === "jobEnded" && trials.includes(job));
};

/** The last trial, with its `seconds` from start to end, set-up included. */
export function lastTrial(events) {
  const start = events.findLast(({ kind }) => kind === "trial");
  const end = events.findLast(({ type, job }) => type === "rehearsed" && job === start?.job);
  return end && { ...end.trial, seconds: (new Date(end.at) - new Date(start.at)) / 1000 };
}

/** What the commands printed: those of the last trial, then the checks that failed after Apply. */
export function outputsIn(events) {
  const [trial, why] = [lastTrial(events), endedTrials(events).at(-1)?.fault?.message];
  const failed = events.flatMap(({ evidence }) => (evidence?.passed === false ? [evidence] : []));
  const runs = [...(trial?.runs ?? []), ...failed].map(({ command, exitCode, trouble, output }) =>
    [`$ ${command}`, output?.trim(), `Exit code: ${exitCode}`, trouble].filter(Boolean).join("\n"),
  );
  return [why, trial?.blind, ...runs].filter(Boolean).join("\n\n");
}
