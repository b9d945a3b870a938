import { toWebview } from "../../../src/sidebar/protocol.ts";
import { taskView } from "../../../src/sidebar/view/task-view.ts";
import { eventSchema } from "../../../src/task/events.ts";
import { evolve } from "../../../src/task/evolve.ts";
import { emptyTask } from "../../../src/task/state.ts";

/**
 * The sidebar at the end of a story, which is a nested list of events and of other facts, such as `{model}`.
 * The disk holds "old" in each file until a write lands in it, unless `{disk}` says otherwise.
 */
export function viewAfter(story) {
  const task = taskAfter(story);
  const { disk, live, ...facts } = Object.assign({}, ...story.flat(Infinity).filter(({ type }) => !type));
  const files = new Map([
    ...task.revisions.flatMap(({ files }) => files.map((path) => [path, "old"])),
    ...task.changes.map(({ path, after }) => [path, after]),
    ...Object.entries(disk?.files ?? {}),
  ]);
  const view = taskView(
    {
      task,
      disk: { gone: [], drift: {}, ...disk, files },
      live: { problems: [], outside: [], ...live },
      model: "scripted",
      unsaved: [],
      ...facts,
    },
    "seen|",
  );
  // The webview drops a view that does not fit the protocol.
  return toWebview.parse({ type: "view", view }).view;
}

export const taskAfter = (story) =>
  [started, ...story.flat(Infinity).filter(({ type }) => type)].reduce(
    (task, event) => evolve(task, eventSchema.parse(event), now),
    emptyTask("id", "/project", now),
  );

const now = new Date().toISOString();
const started = { type: "started", request: "Add dates", operation: "task", source: "built-in" };

export const step = (kind, route = "session", id = kind) => [
  { type: "stepStarted", step: id, kind, route, session: "s1" },
  { type: "sent", step: id, prompt: "stored", model: "scripted", rules: [] },
];
export const ended = (step, end = "answered", rest = {}) => ({ type: "stepEnded", step, end, ...rest });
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
  return { type: "drafted", revision, amendment };
}
export const approved = (contract) => [drafted(contract), { type: "approved", revision: 0 }];

export const writing = (path, route = "session", grant = {}) => [
  step("WRITE", route, path),
  { type: "authorized", step: path, path, pace: "file", origin: { before: "old", encoding: "utf8" }, ...grant },
];
export const proposed = (path, rest, grant) => [
  writing(path, "session", grant),
  { type: "proposed", proposal: { after: "new", edited: false, added: 1, removed: 2, warnings: [], ...rest } },
  ended(path),
];
export const draft = (path, rest) => proposed(path, rest, { pace: "all" });
export const underTcaf = { type: "enveloped", source: "pasted", text: "An envelope" };
export const landed = (by, after = "new") => ({ type: "landed", after, by });
export const written = (path) => [proposed(path), landed("proposal")];
export const kept = (path) => [written(path), { type: "kept", path, hash: "new" }];
export const rejected = { type: "closed", why: "rejected" };

/** A contract for `a` alone, which is written and kept. */
export const implemented = (contract) => [approved({ files: ["a"], ...contract }), kept("a")];
const hashes = { a: "new" };
export const checked = (passed, rest) => ({
  type: "checkEnded",
  evidence: { check: "npm test", command: "npm test", how: "run", exitCode: passed ? 0 : 1, passed, hashes, ...rest },
});
export const verified = [implemented(), checked(true)];
export const reviewed = (opinion) => ({
  type: "reviewed",
  review: { text: "The whole review", verdict: "PASS", criteria: [{ text: "Dates show", opinion, note: "" }], hashes },
});
export const accepted = (rest) => ({ type: "accepted", outcome: "PASS", hashes, outside: [], ...rest });
export const committed = (rest) => ({ type: "committed", sha: "0123456789abcdef", ...rest });

export const noModel = { model: undefined };
export const onDisk = (files, rest) => ({ disk: { files, ...rest } });
export const outside = { live: { outside: [{ path: "README.md", change: "changed", mark: "m" }] } };
export const problem = { live: { problems: [{ path: "a", line: 3, severity: "error", message: "No such name" }] } };
