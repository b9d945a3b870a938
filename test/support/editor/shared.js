import { startEditor } from "./editor.js";

/** The editor that every file of the browser tier shares. It is set before their first hook. */
export let editor;

export const mochaHooks = {
  async beforeAll() {
    this.timeout(600_000);
    editor = await startEditor();
  },

  async afterEach() {
    if (this.currentTest.state === "failed") await photograph(this.currentTest.fullTitle());
  },

  async afterAll() {
    await editor?.stop();
  },
};

async function photograph(title) {
  for (const [index, window] of editor.windows().entries()) {
    const outcome = await window.screenshot(`failed-${index + 1}-${title}`).catch((error) => error.message);
    console.log(`      Screenshot: ${outcome}`);
  }
}
