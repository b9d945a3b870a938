import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { smallTasks } from "../../../scripts/eval/small-tasks.js";
import { useRig } from "../../support/task-rig.js";

/** What SmolLM3-3B answered in the evaluation, without tools, by task and in order. */
const recorded = JSON.parse(readFileSync(new URL("../../fixtures/replies/smollm3.json", import.meta.url), "utf8"));

describe("task: a small model's real replies", () => {
  const rig = useRig();

  for (const [name, replies] of Object.entries(recorded)) {
    it(`take "${name}" from its request to a passing check`, async () => {
      const task = smallTasks.find((each) => each.name === name);
      const w = await rig.project({ files: await task.files(), settings: { tools: "off" } });
      rig.model.script(...replies);
      await w.act("new", { request: task.request });
      for (const _ of (await w.act("approve")).files) {
        await w.act("authorize", { route: "session" });
        await w.act("apply");
      }
      assert.deepEqual([task.passes(w.root), rig.model.requests.length], [true, replies.length]);
    });
  }
});
