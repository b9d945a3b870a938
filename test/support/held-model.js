import { propose } from "../../src/project/proposal.ts";
import { startController } from "./headless.js";
import { makeProject } from "./target.js";

/**
 * In place of all talking to a model: each step waits in `asked` until the test ends it. So the controller can be
 * tested with steps that overlap and end in any order, and with no server or worker.
 */
export function heldModel() {
  const asked = [];
  const askModel = ({ project, step, before, signal, help }) =>
    new Promise((resolve) => {
      const end = (result) => {
        if (asked.includes(held)) asked.splice(asked.indexOf(held), 1);
        resolve({ text: "", ...result });
      };
      const held = {
        ...{ task: project.task.id, kind: step.kind, path: step.path, before, help, signal },
        say: (answer) => end({ answer }),
        write: async (text, changes) =>
          end({ answer: { proposal: { ...(await propose(project, step, before, text)), edited: false }, changes } }),
        fail: (message) => end({ fault: { kind: "server", message } }),
      };
      asked.push(held);
      if (signal.aborted) end({});
      signal.addEventListener("abort", () => end({}));
    });
  return { asked, askModel };
}

/** A controller with a held model. `entries` are paths, or whole entries, for `approve`. */
export async function withHeldModel({
  root,
  storage = makeProject({}, { git: false }),
  sessionsAtOnce = 4,
  ...options
}) {
  const { asked, askModel } = heldModel();
  const model = { provider: "openai-compatible", id: "held" };
  const agent = { forget: async () => {} };
  const window = await startController({
    roots: [root],
    storage,
    askModel,
    agent,
    model,
    settings: { sessionsAtOnce },
    ...options,
  });
  const { controller, act } = window;
  async function approve(entries, rest) {
    const files = entries.map((entry) => ({
      action: "edit",
      change: "Change it",
      ...(entry.path ? entry : { path: entry, needs: [] }),
    }));
    await act("importContract", { text: JSON.stringify({ goal: "Change some files.", files, ...rest }), folder: root });
    await act("approve");
    return controller.open.task.id;
  }
  /** Resolves once every open session has asked, and every answer is recorded. */
  async function atRest() {
    const sessions = () => controller.all.flatMap(({ task }) => task.jobs.filter(({ kind }) => kind === "session"));
    const isAtRest = () => sessions().length === asked.length && !controller.isInTurn;
    do {
      while (!isAtRest()) await new Promise((resolve) => setTimeout(resolve, 1));
      await controller.look();
    } while (!isAtRest());
    return asked.map(({ path, kind }) => path ?? kind).sort();
  }
  return {
    ...window,
    root,
    storage,
    asked,
    approve,
    atRest,
    step: (name) => asked.find(({ path, kind }) => (path ?? kind) === name),
  };
}
