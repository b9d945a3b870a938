import assert from "node:assert/strict";
import { editOf, proposal, submission, useRig } from "../../support/task-rig.js";

describe("task: what its requests share for a provider's cache", () => {
  const rig = useRig();

  for (const [provider, id, field] of [
    ["openai-native", "gpt-5.6", "prompt_cache_key"],
    ["openrouter", "anthropic/claude-sonnet-4.5", "session_id"],
  ]) {
    it(`gives ${provider} one key for a task, also after a reload, and the same tools for every WRITE`, async () => {
      let w = await rig.project({
        files: { "f.txt": "a\n", "src/g.js": "g();\n".repeat(500) },
        git: true,
        model: { ...rig.modelSettings, provider, id },
        rehearsal: { mode: "copy" },
      });
      const files = [editOf("f.txt"), editOf("src/g.js"), { path: "new.md", action: "create", change: "Add it" }];
      rig.model.script(submission(files));
      await w.act("new", { request: "Go" });
      await w.act("approve");
      await w.writeAndKeep("b\n");
      w = await w.restart();
      rig.model.script(proposal("h();\n".repeat(500)), proposal("New\n"), "An answer.");
      await w.act("draftAll");
      await w.act("new", { request: "Why?" });

      const keys = rig.model.requests.map(({ body }) => body[field]);
      assert.equal(keys.map((key) => keys.indexOf(key)).join(), "0,0,0,0,4");
      assert.match(keys[0], /^[0-9a-f]{32}$/);
      const writes = rig.model.requests.filter(({ marker }) => marker.startsWith("WRITE"));
      const starts = writes.map(({ body }) =>
        JSON.stringify([body.tools, (body.input ?? body.messages)[0].content[0]]),
      );
      assert.match(starts[0], /try_command.*propose_write.*(cache_control|prompt_cache_breakpoint)/);
      assert.deepEqual(starts, [starts[0], starts[0], starts[0]]);
    });
  }
});
