import { secretsOf, spellingsOf } from "../../src/agent/redact.ts";
import { Controller } from "../../src/controller/controller.ts";
import { messageOf } from "../../src/errors.ts";
import { runSession } from "../../src/model/session.ts";
import { runCommand } from "../../src/workspace/programs/command.ts";
import { makeTarget } from "./target.js";

/**
 * The real controller with no editor around it. `editor` stands for the editor's state, which a caller may change:
 * `unsaved` (absolute paths), `proposal` (unsaved text, or texts by step), `saved` (during a check), `diagnostics`, `tabs` (paths) and `clipboard`. So may `settings`,
 * and `rehearsal`, the settings of that name. Rehearsals are off unless it has a `mode`.
 */
export async function startController({
  roots,
  storage,
  agent,
  model,
  settings = {},
  rehearsal = {},
  runner,
  target,
  landlock,
  askModel = (request) => runSession(agent, request),
}) {
  const editor = { unsaved: new Set(), proposal: undefined, diagnostics: [], tabs: [], clipboard: "" };
  const log = [];
  const runSettings = async () => ({ ...defaults, model, ...settings });
  const ownKeys = async () => spellingsOf(secretsOf(await runSettings()));
  const controller = new Controller({
    storage,
    landlock,
    agent,
    askModel,
    editor: {
      isUnsaved: (path) => editor.unsaved.has(path),
      unsavedProposal: (step) => (typeof editor.proposal === "object" ? editor.proposal[step] : editor.proposal),
      hasUnsavedContract: () => false,
      problems: () => editor.diagnostics,
      openFiles: () => editor.tabs.map((path) => ({ path, hasTab: true })),
      async copy(text) {
        editor.clipboard = text;
      },
      runCheck: async (...run) => ({ ...(await runCommand(...run)), saved: editor.saved }),
    },
    folders: async () => roots,
    target: (root) => makeTarget(root, { ownKeys, ...target }),
    runSettings,
    rehearsalSettings: () => ({
      mode: "off",
      rounds: 3,
      commands: "ask",
      network: false,
      proofSeconds: 0,
      ...rehearsal,
    }),
    runner: async () => runner,
    log: (what) => void log.push(messageOf(what)),
  });
  await controller.allOpen;

  /** Resolves once `condition(summary)` holds. */
  const when = (condition) =>
    new Promise((resolve) => {
      const check = () => {
        if (!condition(controller.summary())) return;
        listener.dispose();
        resolve(controller.summary());
      };
      const listener = controller.onDidChange(check);
      check();
    });
  const idle = () => when((summary) => !summary?.busy);

  /** Dispatches an intent that must not be refused, and resolves to the summary once nothing is running. */
  async function act(type, fields) {
    const refusal = await controller.dispatch({ type, ...fields });
    if (refusal) throw new Error(`${type} was refused: ${refusal.text}`);
    return idle();
  }
  return { controller, editor, settings, rehearsal, log, when, idle, act };
}

const defaults = {
  policy: { enabled: [], blocked: [] },
  skills: [],
  mcpServers: {},
  maxIterations: 40,
  stallMs: 600_000,
};
