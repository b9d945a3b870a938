import { homedir } from "node:os";
import { settingsFor } from "../../test/support/demo.js";
import { withoutLanguages } from "../../test/support/editor/editor.js";

export const modes = { sandbox: "auto", copy: "copy" };

export const settingsIn = (place, model) => ({
  ...settingsFor(model, "scripted", modes[place]),
  ...withoutLanguages,
  "taskContract.rehearsal.rounds": 0,
  "terminal.integrated.env.linux": { HOME: homedir() },
  "terminal.integrated.env.osx": { HOME: homedir() },
});

/**
 * The editor for tests has an empty home folder, but the toolchains and their caches are in the real one. Rehearsals
 * take their environment from the extension host, and the real checks from the terminal's settings above.
 */
export async function openWithRealHome(editor, root) {
  const window = await editor.open(root);
  await window.evaluate((_vscode, home) => void Object.assign(process.env, { HOME: home }), homedir());
  return window;
}
