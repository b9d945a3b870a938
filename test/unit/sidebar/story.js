import { toWebview } from "../../../src/sidebar/protocol.ts";
import { taskView } from "../../../src/sidebar/view/task-view.ts";
import { waitingDrafts } from "../../../src/task/drafts.ts";
import { eventSchema } from "../../../src/task/events.ts";
import { evolve } from "../../../src/task/evolve.ts";
import { openJob, openWrites } from "../../../src/task/jobs.ts";
import { emptyTask } from "../../../src/task/state.ts";

/** The sidebar at the end of a story. The webview drops a view that does not fit the protocol. */
export const viewAfter = (story) => toWebview.parse({ type: "view", view: taskView(factsAfter(story), "seen|") }).view;

/**
 * What is known at the end of a story, which is a nested list of events and of other facts, such as `{model}`.
 * A function in it gives events from the task so far.
 * The disk holds "old" in each file until a write lands in it, unless `{disk}` says otherwise.
 */
export function factsAfter(story) {
  const task = taskAfter(story);
  const { disk, live, ...facts } = Object.assign({}, ...story.flat(Infinity).filter((part) => !isEvent(part)));
  const { stream, call, ...rest } = live ?? {};
  const streams = new Map(stream && task.jobs.map(({ id }) => [id, stream]));
  const files = new Map([
    ...task.revisions.flatMap(({ files }) => files.map((path) => [path, "old"])),
    ...task.changes.map(({ path, after }) => [path, after]),
    ...Object.entries(disk?.files ?? {}),
  ]);
  return {
    task,
    disk: { gone: [], drift: { survey: [] }, ...disk, files },
    live: { problems: [], outside: [], streams, questions: call ? [call] : [], ...rest },
    model: "scripted",
    unsaved: [],
    ...facts,
  };
}

const isEvent = (part) => part.type || typeof part === "function";

const after = (task, part) =>
  typeof part === "function"
    ? [part(task)].flat(Infinity).reduce(after, task)
    : evolve(task, eventSchema.parse(part), now);

export const taskAfter = (story) =>
  [started, ...story.flat(Infinity).filter(isEvent)].reduce(after, emptyTask("id", "/project", now));

const now = new Date().toISOString();
const started = { type: "started", request: "Add dates", operation: "task", source: "built-in" };

export const job = (kind, about, id = kind) => ({ type: "jobStarted", job: id, kind, about });
export const step = (kind, route = "session", id = kind, { goal, ...told } = {}) => [
  { ...job(route, undefined, id), goal },
  { type: "stepStarted", job: id, kind, session: "s1", ...told },
  { type: "sent", job: id, prompt: "stored", model: "scripted", rules: [] },
];
export const ended = (job, end = "done", { fault, ...told } = {}) => [
  end === "done" ? { type: "answered", job, ...told } : [],
  { type: "jobEnded", job, end, fault },
];
export const checking = (check = "npm test") => job("check", check);
export const stopped = (job) => ({ type: "jobEnded", job, end: "stopped" });
export const generating = (step, keep) => [
  job("command", step),
  { type: "commandStarted", job: "command", step, keep },
];
export const committing = [job("commit"), { type: "committing", message: "Add dates" }];
export const failed = (kind, message = "It broke.") => [
  step("INSPECT"),
  ended("INSPECT", "failed", { fault: { kind, message } }),
];
export const replied = (kind, rest) => [
  step("INSPECT"),
  ended("INSPECT"),
  { type: "replied", reply: { kind, text: "The whole reply", ...rest } },
];

/** A contract for the files `a` and `b`, with one check. A file is its path or its whole entry. */
export function drafted({ files = ["a", "b"], checks = [{ command: "npm test" }], terms, amendment, ...rest } = {}) {
  const entries = files.map((file) => (file.path ? file : { path: file, action: "edit", change: `Change ${file}` }));
  const revision = {
    by: "model",
    contract: { goal: "Tasks get dates", files: entries, checks, ...terms },
    files: entries.filter(({ ticked = true }) => ticked).map(({ path }) => path),
    unresolved: [],
    fields: [{ name: "Task ID", value: "T-1" }],
    checkMode: "DEVELOPER_RUN",
    problems: [],
    ...rest,
  };
  return { type: "contractRevised", revision, amendment };
}
export const approved = (contract) => [drafted(contract), { type: "approved", revision: 0 }];

export const writing = (path, route = "session", grant = {}) =>
  step("WRITE", route, path, { path, goal: "fileByFile", origin: { before: "old", encoding: "utf8" }, ...grant });
export const made = (job, rest) => [
  { type: "draftMade", job, proposal: { after: "new", edited: false, added: 1, removed: 2, warnings: [], ...rest } },
  ended(job),
];
export const proposed = (path, rest, grant) => [writing(path, "session", grant), made(path, rest)];
export const draft = (path, rest) => proposed(path, rest, { goal: "draftAll" });
export const underTcaf = { type: "enveloped", source: "pasted", text: "An envelope" };
export const landed =
  (by, after = "new", path) =>
  (task) => ({
    type: "landed",
    path: path ?? (openWrites(task)[0] ?? waitingDrafts(task)[0]).path,
    after,
    by,
  });
export const written = (path) => [proposed(path), landed("proposal")];
export const kept = (path) => [written(path), { type: "kept", path, hash: "new" }];
export const closed = (status) => (task) => ({ type: "draftsClosed", step: waitingDrafts(task)[0].step, status });
export const rejected = closed("rejected");

/** A contract for `a` alone, which is written and kept. */
export const implemented = (contract) => [approved({ files: ["a"], ...contract }), kept("a")];
const basis = { hashes: { a: "new" }, survey: "survey" };
export const checked = (passed, rest) => (task) => [
  {
    type: "checked",
    evidence: {
      check: "npm test",
      command: "npm test",
      how: "run",
      exitCode: passed ? 0 : 1,
      passed,
      ...basis,
      ...rest,
    },
  },
  openJob(task, "check") ? { type: "jobEnded", job: "check", end: "done" } : [],
];
export const verified = [implemented(), checked(true)];
export const reviewed = (opinion) => ({
  type: "reviewed",
  review: {
    text: "The whole review",
    verdict: "PASS",
    criteria: [{ text: "Dates show", opinion, note: "" }],
    ...basis,
  },
});
export const accepted = (rest) => ({
  type: "accepted",
  outcome: "PASS",
  ...basis,
  gone: [],
  drift: { survey: [] },
  outside: [],
  ...rest,
});
export const committed = (rest) => ({ type: "committed", sha: "0123456789abcdef", ...rest });

/** A trial of the waiting drafts, in which `npm test` ends with this code. */
export const tried =
  (exitCode, { output = "", made = {}, lines, ...rest } = {}) =>
  (task) => {
    const id = `trial ${task.trials.length}`;
    const drafts = waitingDrafts(task);
    const commands = [...drafts.flatMap(({ proposal }) => proposal.command ?? []), "npm test"];
    const runs = commands.map((command) => ({
      command,
      exitCode: command === "npm test" ? exitCode : 0,
      durationMs: 900,
      output,
    }));
    const hashes = { ...Object.fromEntries(drafts.map(({ path, proposal }) => [path, proposal.after])), ...made };
    const trial = {
      hashes,
      survey: "survey",
      place: "sandbox",
      round: 0,
      rounds: 3,
      commands,
      runs,
      hidden: [],
      ...rest,
    };
    return [
      { ...job("trial", undefined, id), goal: "rehearse" },
      { type: "rehearsed", job: id, trial, made, lines },
      { type: "jobEnded", job: id, end: "done" },
    ];
  };
/** A further step on a draft, which `makes` this version of it. */
export const redrafted = (path, makes, after, grant, told) => [
  step("WRITE", "session", after, {
    path,
    goal: "rehearse",
    makes,
    origin: { before: "old", encoding: "utf8", draft: "new" },
    ...grant,
  }),
  made(after, { after, summary: "It parses the date." })[0],
  ended(after, "done", told),
];
export const repaired = (path, after) => [
  step("DIAGNOSE", "session", `why ${after}`),
  { type: "feedbackAdded", path, feedback: { text: "What is wrong", change: "Mend the parser" } },
  ended(`why ${after}`, "done", { text: "The date is not parsed.", blamed: [path] }),
  redrafted(path, "repair", after),
];
export const commented = (path, text, by = "developer", anchor = { line: 3 }) => ({
  type: "commented",
  thread: text,
  path,
  anchor: { hash: "new", ...anchor },
  by,
  text,
});
export const read = (path, hash = "new") => ({ type: "markedRead", path, hash });
export const dropped = (path) => (task) => {
  const { id, proposal } = waitingDrafts(task).find((each) => each.path === path);
  return { type: "draftChanged", id: "drop", parent: id, by: "drop", proposal: { ...proposal, after: "less" } };
};

export const inGit = { live: { subjects: [] } };
export const rehearsing = { rehearsal: { mode: "auto", rounds: 3 } };
export const noModel = { model: undefined };
export const onDisk = (files, rest) => ({ disk: { files, ...rest } });
export const outside = { live: { outside: [{ path: "README.md", change: "changed", mark: "m" }] } };
export const problem = { live: { problems: [{ path: "a", line: 3, severity: "error", message: "No such name" }] } };
