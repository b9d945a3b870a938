import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { contract, files, request, settingsFor } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { editor } from "../support/editor/shared.js";
import { proposing } from "../support/replies.js";

// Opt-in: TASK_CONTRACT_TCAF is the path of a TCAF checkout.
const checkout = process.env.TASK_CONTRACT_TCAF;
const reply = (name) => readFileSync(new URL(`../fixtures/tcaf/${name}.md`, import.meta.url), "utf8");

if (checkout) {
  describe("the real TCAF runner", () => {
    const runner = [process.platform === "win32" ? "python" : "python3", join(checkout, "runtime/tcaf.py")];
    const me = developer({ settings: (model) => ({ ...settingsFor(model), "taskContract.runner.command": runner }) });

    async function drive(operation, answer, path) {
      me.model.script(answer, proposing({ content: "Written through the gate\n" }));
      await me.run("new");
      await me.type("Request", request);
      await (await me.window.sidebar()).getByLabel("Envelope").selectOption(operation);
      await me.click("Inspect and propose a contract");
      await me.sees("TCAF runner envelope");
      await me.click(`Approve and draft ${path}`);
      await me.click("Apply");
      await me.when(({ files }) => files[0].status === "written");
      assert.equal(me.read(path), "Written through the gate\n");

      const args = [operation, "--target", realpathSync(me.root), `--request=${request}`, "--adapter", "cline"];
      const envelope = execFileSync(runner[0], [runner[1], ...args], { env: { ...process.env, PYTHONUTF8: "1" } });
      const parts = me.model.requests.map(({ prompt }) => [
        prompt.startsWith(envelope),
        prompt.slice(`${envelope}`.length).trim(),
      ]);
      assert.deepEqual(parts, [
        [true, "TCAF CLINE STEP: INSPECT"],
        [true, `TCAF CLINE STEP: WRITE ${path}`],
      ]);
    }

    it("drives task", () => drive("task", contract, files[0].path));

    it("drives adopt", () => drive("adopt", reply("adopt"), "docs/method/project-rules.md"));

    it("drives bootstrap, in an empty folder", async () => {
      me.root = join(me.root, "..", "empty");
      mkdirSync(me.root);
      me.window = await editor.open(me.root);
      await drive("bootstrap", reply("bootstrap"), "docs/project-brief.md");
      // It holds no sample, so no other file can use it.
      await me.window.close();
    });
  });
}
