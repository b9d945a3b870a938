import assert from "node:assert/strict";
import { edit, proposal, useRig } from "../../support/task-rig.js";

describe("task: how much a model is sent", () => {
  const rig = useRig();
  // It fits each window below, but not the small budget.
  const text = Array.from({ length: 750 }, (_, at) => `export const value${at} = ${at};\n`).join("");
  const blocks = JSON.stringify({ edits: [{ search: "value7 = 7;", replace: "value7 = 0;" }] });
  const call = proposal(edit("value7 = 7;", "value7 = 0;"));
  const refusal = { status: 400, message: "m does not support tools" };

  for (const [name, parameter_size, settings, replies, isWhole] of [
    ["a small model gets a part of a long file", "3.1B", {}, [blocks], false],
    ["so does a small model with tools", "3.1B", { tools: "on" }, [call], false],
    ["so does a large model with a small window", "70B", { contextTokens: 15_000 }, [call], false],
    ["so does a local model of unknown size whose tools fail", undefined, {}, [refusal, blocks], false],
    ["so does one that can read the rest", undefined, {}, [call], false],
    ["a large model without tools gets all of it", "70B", { tools: "off", contextTokens: 32_000 }, [blocks], true],
  ]) {
    it(name, async () => {
      const model = { provider: "ollama", id: "m", baseUrl: rig.model.origin };
      const w = await rig.approved({ files: { "f.txt": text }, settings: { model, ...settings } });
      rig.model.describe({ "/api/show": { capabilities: ["completion", "tools"], details: { parameter_size } } });
      rig.model.script(...replies);
      await w.act("authorize", { route: "session" });
      assert.deepEqual([w.statuses, rig.model.requests.at(-1).system.includes(text)], [["proposed"], isWhole]);
    });
  }
});
