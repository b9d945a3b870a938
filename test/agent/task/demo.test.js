import assert from "node:assert/strict";
import { demoReply } from "../../../scripts/start/demo.js";
import { copySample, files, request } from "../../support/demo.js";
import { after, answer, comment, line } from "../../support/demo-review.js";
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

  async function rehearsed() {
    const w = await openSample();
    await w.act("new", { request });
    await w.click("Approve and rehearse");
    return w;
  }

  const [{ path }] = files;
  const answersIn = ({ task }) => task.threads.map(({ comments }) => comments.at(-1).text);

  it("acts on the comment that it knows, and says so of any other", async () => {
    const w = await rehearsed();
    await w.act("comment", { path, line: 4, text: "Why?" });
    await w.act("comment", { path, line, text: comment });
    await w.act("comment", { path: files[1].path, line: 4, text: "Shorter" });
    await w.click("Send 3 comments");
    assert.deepEqual(
      answersIn(w).map((text) => text === answer || (text.includes(comment) && "refused")),
      ["refused", true, "refused"],
    );
    await w.act("applyAndCommit");
    assert.ok(w.task.commit && w.read(path).includes(after));
  });

  it("gives a second opinion with a finding, which it can address", async () => {
    const w = await rehearsed();
    await w.click("Get a second opinion");
    await w.click("Address the findings");
    assert.deepEqual(answersIn(w), [answer]);
    await w.click("Get a second opinion");
    assert.deepEqual([w.task.review.verdict, answersIn(w)], ["PASS", [answer]]);
  });

  it("takes the same words as a request for a change", async () => {
    const w = await rehearsed();
    await w.act("reply", { text: "Use red" });
    assert.ok(w.task.reply.text.includes(comment));
    await w.act("reply", { text: comment });
    assert.deepEqual(answersIn(w), [answer]);
  });

  it("answers another request with the one that it knows", async () => {
    const w = await openSample();
    await w.act("new", { request: "Sort the list" });
    assert.ok(w.task.reply.text.includes(request));
  });
});
