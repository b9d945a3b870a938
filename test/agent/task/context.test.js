import assert from "node:assert/strict";
import { blame, call, edit, editOf, proposal, submission, useRig } from "../../support/task-rig.js";

describe("task: attachments, answers and follow-ups", () => {
  const rig = useRig();
  const session = { route: "session" };
  const files = {
    "f.txt": "a\n",
    "lib/deep.txt": "one\ntwo\nthree\n",
    ".env": "KEY",
    ".gitignore": "out/\n",
    "out/built.txt": "built",
  };
  const project = (options) => rig.project({ files, git: true, ...options });
  const at = (path, rest) => ({ name: path, path, ...rest });
  const picture = {
    name: "image.png",
    picture: { mediaType: "image/png", data: Buffer.from("\x89PNG picture").toString("base64") },
  };
  const last = () => rig.model.requests.at(-1);

  for (const [what, attachment, pattern] of [
    ["a file", at("lib/deep.txt"), /# lib\/deep\.txt\n```\none\ntwo\nthree\n```/],
    ["some lines", at("lib/deep.txt", { lines: [2, 2] }), /points at lib\/deep\.txt\n```\ntwo\n```/],
    ["a folder", at("lib"), /points at lib\n```\nlib\/deep\.txt\n```/],
    ["a text", { name: "the terminal's output", text: "Boom" }, /points at the terminal's output\n```\nBoom\n```/],
  ]) {
    it(`puts ${what} into the first request, and grants no write by it`, async () => {
      const w = await project();
      rig.model.script(submission([editOf("f.txt")]));
      await w.act("new", { request: "Go", attach: [attachment] });
      assert.match(last().system, pattern);
      await w.act("approve");
      await w.refuses(/not in the approved contract/, "authorize", { ...session, path: "lib/deep.txt" });
    });
  }

  for (const [attachment, reason] of [
    [at(".env"), /\.env may hold secrets/],
    [at(".env", { text: "KEY", lines: [1, 1] }), /\.env may hold secrets/],
    [at("out/built.txt"), /out\/built\.txt is ignored/],
    [at("../x.txt"), /outside the target/],
    [at("none.txt"), /none\.txt is no file/],
    [{ name: "log", text: "x".repeat(200_000) }, /log, as an attachment, can be at most 128 KB/],
  ]) {
    it(`refuses by name, before any task or request: ${reason.source}`, async () => {
      const w = await project();
      await w.refuses(reason, "new", { request: "Go", attach: [attachment] });
      assert.deepEqual([w.summary, rig.model.requests.length], [undefined, 0]);
    });
  }

  it("sends a picture once in a session, also after a restart, and again to a write", async () => {
    const first = await project();
    rig.model.respond(submission([editOf("f.txt")]));
    await first.act("new", { request: "Go", attach: [picture] });
    const w = await first.restart();
    await w.act("reply", { text: "More" });
    await w.act("approve");
    await w.propose("b\n");
    assert.deepEqual(
      rig.model.requests.map(({ body }) => JSON.stringify(body).split(picture.picture.data).length - 1),
      [1, 1, 1],
    );
  });

  it("gives what is attached to feedback to that file's write alone", async () => {
    const w = await rig.approved({ files, modify: ["f.txt", "g.txt"] });
    await w.propose("b\n");
    await w.act("reject", { reason: "Like this", attach: [at("lib/deep.txt")] });
    await w.writeAndKeep("c\n");
    assert.match(last().system, /one\ntwo\nthree/);
    await w.propose("g\n");
    assert.doesNotMatch(last().system, /three/);
  });

  it("answers a question with no notice, and the words after it reach the write", async () => {
    const w = await project();
    rig.model.script("It holds **a**, at `f.txt:1`.", submission([editOf("f.txt")]));
    const { notice, state } = await w.act("new", { request: "What is in f.txt?" });
    assert.deepEqual(
      [notice, state, w.screen.section("Answer").paragraphs],
      [undefined, "DRAFTING", [{ text: "It holds **a**, at `f.txt:1`.", markdown: true }]],
    );
    await w.click("Send", "Then change it, and keep the old name as an alias");
    await w.act("approve");
    await w.propose("b\n");
    assert.match(last().system, /keep the old name as an alias/);
    assert.deepEqual(
      w.screen.section("Conversation").paragraphs.map(({ name }) => name),
      ["You", "The model", "You"],
    );
  });

  it("tells a follow-up what the accepted task did", async () => {
    const w = await rig.approved({ files });
    await w.writeAndKeep("b\n");
    await w.act("accept");
    const { id } = w.task;
    rig.model.script(submission([editOf("f.txt")]));
    await w.click("Follow up", "Now shout it");
    assert.notEqual(w.task.id, id);
    assert.match(last().system, /The task before this one[^#]*Change some files[^#]*-a\n\+b/);
  });

  it("tells a follow-up nothing of a hidden file that the earlier task was let change", async () => {
    const w = await rig.approved({ files });
    await w.act("addFiles", { paths: [".env"] });
    await w.act("approve");
    await w.draft("b\n", "KEY2");
    await w.act("applyAll");
    await w.act("accept");
    rig.model.script(submission([editOf("f.txt")]));
    await w.click("Follow up", "More");
    assert.deepEqual([/It changed f\.txt/.test(last().system), /KEY/.test(last().system)], [true, false]);
  });

  it("hides a key in the file to write, in diffs, in an attached text and in a check's output", async () => {
    const key = `ghp_${"a1B2c3D4e5".repeat(3)}F6g7H8`;
    const w = await project({ files: { "f.txt": `token = "${key}"\nn = 1\n` } });
    rig.model.script(submission([editOf("f.txt")], { checks: [{ command: "cat f.txt && exit 1" }] }));
    await w.act("new", { request: "Go", attach: [{ name: "log", text: `Used ${key}` }] });
    await w.act("approve");
    await w.draft(edit("n = 1", "n = 2"));
    await w.act("applyAll", { goal: "check" });
    rig.model.script("No idea.");
    await w.act("fix");
    assert.match(last().system, /\+n = 2[\s\S]*exit code 1[\s\S]*token = /);
    assert.deepEqual(
      [JSON.stringify(rig.model.requests.map(({ body }) => body)).includes(key), w.read()],
      [false, `token = "${key}"\nn = 2\n`],
    );
  });

  it("lists the problems that a kept write has brought, and fixes them in one click", async () => {
    const w = await rig.approved({ files });
    await w.propose("b\n");
    await w.act("apply", { goal: "writeNext" });
    w.editor.diagnostics = [{ path: "f.txt", line: 1, severity: "error", message: "No such b" }];
    await w.controller.look();
    rig.model.script(blame("f.txt"), proposal("c\n"));
    await w.click("Fix these");
    assert.match(rig.model.requests.at(-2).system, /f\.txt:1: error: No such b/);
    assert.deepEqual([w.statuses, w.read()], [["proposed"], "b\n"]);
  });

  it("offers to open an ignored file that the model asked for, and never a secret one", async () => {
    const w = await project();
    rig.model.script(call("read_files", { files: ["out/built.txt", ".env"] }), submission([editOf("f.txt")]));
    await w.act("new", { request: "Go" });
    assert.deepEqual(
      w.screen.section("The model could not read").rows.map(({ label }) => label),
      ["out/built.txt"],
    );
  });
});
