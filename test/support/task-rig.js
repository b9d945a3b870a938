import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { waitingDrafts } from "../../src/task/drafts.ts";
import { startRuntime } from "./agent.js";
import { startController } from "./headless.js";
import { screenOf } from "./screen.js";
import { git, makeProject, putFiles } from "./target.js";

let runtime;
const windows = [];

/**
 * Call it inside `describe`. A test's windows close after it.
 * The suites of one process share a worker and a scripted model, which end with that process.
 */
export function useRig() {
  before(async () => {
    runtime ??= await startRuntime();
  });
  beforeEach(() => runtime.model.reset());
  afterEach(rig.closeWindows);
  return rig;
}

const rig = {
  get runtime() {
    return runtime;
  },
  get model() {
    return runtime.model;
  },
  get modelSettings() {
    return { provider: "openai-compatible", id: "scripted", baseUrl: runtime.model.baseUrl };
  },
  open: openWindow,
  closeWindows: () => Promise.all(windows.splice(0).map((window) => window.controller.dispose())),

  /** A window on a new project, which by default holds `f.txt` and no repository. */
  project: ({ files = { "f.txt": "a\n" }, git = false, ...options } = {}) =>
    openWindow({ roots: [makeProject(files, { git })], ...options }),

  /** The same, with a contract approved. */
  async approved({ modify, checks, mode, ...options } = {}) {
    const window = await rig.project(options);
    await window.approve({ modify, checks, mode });
    return window;
  },
};

export function contract({ modify = ["f.txt"], checks = [], mode = "DEVELOPER_RUN" } = {}) {
  return `READY — change some files

Task ID: T-1
Type: CODE_CHANGE
Goal: Change some files.
Modify:
${modify.map((path) => `- \`${path}\``).join("\n")}
Acceptance criteria:
- The files are changed.
Check mode: ${mode}
Checks:
${checks.map((check) => `- ${check}`).join("\n")}
`;
}

export const call = (name, input) => ({ calls: [{ name, input }] });
export const proposal = (input) => call("propose_write", typeof input === "string" ? { content: input } : input);
export const submission = (files, rest) => call("submit_contract", { goal: "Change some files.", files, ...rest });
export const editOf = (path, change = "Change it") => ({ path, action: "edit", change });
export const blame = (...paths) =>
  call("request_changes", {
    reason: "The sum is off by one.",
    files: paths.map((path) => ({ path, change: `Mend ${path}` })),
  });
export const edit = (old_text, new_text) => ({ edits: [{ old_text, new_text }] });

/** Every file and folder under `root` but git's, as path: text, a folder's text being null. */
export function tree(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => {
    const file = join(entry.parentPath, entry.name);
    return [relative(root, file).replaceAll(sep, "/"), entry.isFile() ? readFileSync(file, "latin1") : null];
  });
  return Object.fromEntries(entries.filter(([path]) => !/^\.git(\/|$)/.test(path)));
}

async function openWindow({ storage = makeProject({}, { git: false }), ...options }) {
  const settings = { agent: runtime.agent, model: rig.modelSettings, storage, ...options };
  const headless = await startController(settings);
  const { controller, act } = headless;
  const [root] = options.roots;
  const window = {
    ...headless,
    root,
    storage,
    get task() {
      return controller.open.task;
    },
    get drafts() {
      return waitingDrafts(controller.open.task);
    },
    get live() {
      return controller.open.live;
    },
    get summary() {
      return controller.summary();
    },
    get statuses() {
      return controller.summary().files.map((file) => file.status);
    },
    get checks() {
      return controller.summary().checks.map((check) => check.status);
    },
    get screen() {
      return screenOf(window);
    },
    /** Presses the sidebar's button with this label, with text in its box. */
    async click(label, text) {
      const { send, ask } = window.screen.button(label) ?? assert.fail(`The sidebar has no "${label}".`);
      assert.equal(
        await controller.dispatch({ ...send, ...(text && { [ask.field]: text }) }, controller.seen),
        undefined,
      );
      return headless.idle();
    },
    /** Runs git as the developer would, and tells the controller as the watcher would. */
    async git(...args) {
      const output = git(root, ...args);
      await controller.look(true);
      return output;
    },
    at: (path = "f.txt") => join(root, path),
    read: (path = "f.txt", as = "utf8") => (existsSync(join(root, path)) ? readFileSync(join(root, path), as) : null),
    stored: (hash) => controller.open.contents.text(hash),

    /** Changes files as the developer would, and tells the controller as the watcher would. */
    async save(files) {
      putFiles(root, files);
      await controller.look(true);
    },

    /** Dispatches an intent and does not wait for what it starts. */
    async begin(type, fields) {
      assert.equal(await controller.dispatch({ type, ...fields }), undefined);
    },
    async refuses(pattern, type, fields) {
      const refusal = await controller.dispatch({ type, ...fields });
      assert.match(refusal?.text ?? `${type} was not refused`, pattern);
      return refusal;
    },
    async approve(terms) {
      await act("importContract", { text: contract(terms), folder: root });
      return act("approve");
    },
    /** The model submits these files, and they are approved. */
    async agree(files, rest) {
      runtime.model.script(submission(files, rest));
      await act("new", { request: "Go" });
      await act("approve");
      runtime.model.reset();
    },
    /** Drafts the remaining files, with these contents or inputs of `propose_write`. */
    draft(...inputs) {
      runtime.model.script(...inputs.map(proposal));
      return act("draftAll");
    },
    /** A WRITE step in which the model proposes this content, or this input of `propose_write`. */
    propose(input, fields) {
      runtime.model.script(proposal(input));
      return act("authorize", { route: "session", ...fields });
    },
    async write(input, fields) {
      await window.propose(input, fields);
      return act("apply");
    },
    async writeAndKeep(input, fields) {
      await window.write(input, fields);
      return act("keep");
    },
    another: (changes) => openWindow({ ...settings, ...changes }),
    async restart(changes) {
      await controller.dispose();
      return window.another(changes);
    },
  };
  windows.push(window);
  return window;
}
