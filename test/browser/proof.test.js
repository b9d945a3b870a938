import assert from "node:assert/strict";
import { contract, respond, settingsFor } from "../support/demo.js";
import { developer } from "../support/editor/developer.js";
import { proposal } from "../support/task-rig.js";

describe("what the tests show, on screen", () => {
  const me = developer({ settings: (model) => settingsFor(model, "scripted", "auto") });

  it("says it above Apply, and marks the unnoticed hunk in the diff", async () => {
    me.model.respond((asked) =>
      asked.marker === "WRITE src/list.js"
        ? proposal(`${me.read("src/list.js")}\nexport const size = (list) => list.length;\n`)
        : respond(asked),
    );
    await me.run("importContract", { text: contract.replace("- `src/format.js`\n", "$&- `src/list.js`\n") });
    await me.click("Approve and rehearse");
    const { proof } = await me.when(({ proof }) => proof?.status === "done");
    assert.deepEqual([proof.withoutChange, proof.unnoticed.map(({ path }) => path)], ["fails", ["src/list.js"]]);
    await me.sees("new tests fail without the fix");
    await me.sees("No check notices this hunk");
    await (await me.button("src/list.js")).click();
    await me.window.page
      .locator('.editor.modified [class*="TextEditorDecorationType"]')
      .first()
      .waitFor({ state: "attached" });
    await me.window.screenshot("proof");
    await me.run("abandon");
  });
});
