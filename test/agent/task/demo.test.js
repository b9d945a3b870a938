import assert from "node:assert/strict";
import { demoReply } from "../../../scripts/start/demo.js";
import { copySample, files, request } from "../../support/demo.js";
import { makeProject } from "../../support/target.js";
import { useRig } from "../../support/task-rig.js";

describe("the demo", () => {
  const rig = useRig();
  function openSample() {
    rig.model.respond(demoReply);
    return rig.open({ roots: [copySample(makeProject({}, { git: false }))], rehearsal: { mode: "copy" } });
  }

  it("plays its one request, and then says that the sample has the change", async () => {
    const w = await openSample();
    await w.act("new", { request });
    await w.click("Approve and rehearse");
    await w.click("Apply and run the checks");
    await w.click("Accept");
    for (const { path, after } of files) assert.equal(w.read(path), after);

    await w.act("new", { request });
    assert.match(w.task.reply.text, /already has due dates/);
  });

  it("answers another request with the one that it knows", async () => {
    const w = await openSample();
    await w.act("new", { request: "Sort the list" });
    assert.ok(w.task.reply.text.includes(request));
  });
});
