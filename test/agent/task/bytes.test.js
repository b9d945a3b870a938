import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { limits } from "../../../src/limits.ts";
import { makeProject, nodeCodec } from "../../support/target.js";
import { contract, edit, proposal, tree, useRig } from "../../support/task-rig.js";

const posix = process.platform === "win32" ? it.skip : it;
const latin = (text) => Buffer.from(text, "latin1");
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const large = "A line of thirty characters..\n".repeat(10_000);

describe("task: bytes", () => {
  const rig = useRig();
  const session = { route: "session" };

  for (const [name, before, input, after, { path = "f.txt", encoding } = {}] of [
    ["CRLF", "a\r\nb\r\n", edit("b", "B\nC"), "a\r\nB\r\nC\r\n"],
    ["mixed endings", "a\r\nb\nc\n", edit("c", "C"), "a\r\nb\nC\n"],
    ["a BOM, edited on line 1", "\ufeffa\n", edit("a", "A"), "\ufeffA\n"],
    ["a BOM, with whole content", "\ufeffa\n", "A\n", "\ufeffA\n"],
    ["a BOM, which the model repeats", "\ufeffa\n", "\ufeffA\n", "\ufeffA\n"],
    ["UTF-16LE", utf16("a\né\n"), edit("a", "文"), utf16("文\né\n")],
    ["UTF-16BE", utf16("a\né\n").swap16(), edit("a", "文"), utf16("文\né\n").swap16()],
    ["windows-1252", latin("\xA9\na\n"), edit("a", "€"), latin("\xA9\n\x80\n"), { encoding: "windows1252" }],
    ["no final newline", "a\nb", edit("a", "A"), "A\nb"],
    ["replacement patterns", "a\n", edit("a", "$$ $& $'"), "$$ $& $'\n"],
    ["a new 300 KB file in a new directory", null, large, large, { path: "new/deep/f.txt" }],
    ["a new empty file", null, "", ""],
    ["emptying a file", "a\n", "", ""],
    ["filling an empty file", "", "a\n", "a\n"],
    ["deleting a file", "a\n", { delete: true }, null],
    ["an unusual path", "a\n", edit("a", "A"), "A\n", { path: "文档/a b#1%.md" }],
  ]) {
    it(`writes and undoes exactly: ${name}`, async () => {
      const files = before === null ? {} : { [path]: before };
      const w = await rig.approved({ files, modify: [path], target: { codec: nodeCodec(encoding) } });
      const original = tree(w.root);
      await w.propose(input);
      assert.deepEqual([w.statuses, tree(w.root)], [["proposed"], original]);
      await w.act("apply");
      assert.deepEqual(w.read(path, null), after === null ? null : Buffer.from(after));
      assert.deepEqual([w.statuses, rig.model.requests.length], [["written"], 1]);
      await w.act("undo");
      assert.deepEqual([w.statuses, tree(w.root)], [["todo"], original]);
    });
  }

  it("tells the model of a character that the file's encoding cannot hold", async () => {
    const w = await rig.approved({ target: { codec: nodeCodec("windows1252") } });
    rig.model.script(proposal("文\n"), "I cannot.");
    await w.act("authorize", session);
    assert.match(rig.model.requests[1].toolResults[0], /cannot hold.*文/);
    assert.deepEqual(w.statuses, ["todo"]);
  });

  for (const [name, spoil, reason] of [
    [
      "bytes of another encoding",
      (f) => fs.writeFileSync(f, latin("// \xA9\nx=1\n")),
      /not valid utf8.*files\.encoding/,
    ],
    ["a binary file", (f) => fs.writeFileSync(f, "\0\x01\x02"), /binary/],
    ["a directory", (f) => fs.rmSync(f) ?? fs.mkdirSync(f), /is a directory/],
    ["a read-only file", (f) => fs.chmodSync(f, 0o444), /read-only/],
    ["a file over the limit", (f) => fs.truncateSync(f, limits.fileBytes + 1), /limit of 20 MB/],
  ]) {
    it(`refuses ${name} before any model call`, async () => {
      const w = await rig.approved();
      spoil(w.at());
      const { mtimeMs } = fs.statSync(w.at());
      await w.refuses(reason, "authorize", session);
      assert.deepEqual([w.task.steps, rig.model.requests, fs.statSync(w.at()).mtimeMs], [[], [], mtimeMs]);
    });
  }

  it("keeps the proposal when its write fails, so that Apply works once the cause is gone", async () => {
    const w = await rig.approved();
    await w.propose("b\n");
    fs.chmodSync(w.at(), 0o444);
    await w.refuses(/read-only/, "apply");
    assert.deepEqual([w.statuses, w.read()], [["proposed"], "a\n"]);
    fs.chmodSync(w.at(), 0o644);
    await w.act("apply");
    assert.equal(w.read(), "b\n");
  });

  posix("keeps mode 0755 through an edit, and through a deletion that is undone", async () => {
    const w = await rig.approved();
    fs.chmodSync(w.at(), 0o755);
    await w.write("b\n");
    assert.equal(fs.statSync(w.at()).mode & 0o777, 0o755);
    await w.write({ delete: true }, { path: "f.txt" });
    await w.act("undo");
    assert.deepEqual([w.read(), fs.statSync(w.at()).mode & 0o777], ["b\n", 0o755]);
  });

  posix("shows and approves the real file behind a link, and nothing behind one that leaves the target", async () => {
    const outside = makeProject({ x: "x\n" }, { git: false });
    const w = await rig.project();
    fs.symlinkSync("f.txt", w.at("in.txt"));
    fs.symlinkSync(join(outside, "x"), w.at("out.txt"));
    const { files, unresolved } = await w.act("importContract", { text: contract({ modify: ["in.txt", "out.txt"] }) });
    assert.deepEqual([files.map((file) => file.path), unresolved.length], [["f.txt"], 1]);
    await w.refuses(/outside the target/, "addFiles", { paths: ["out.txt"] });
    await w.act("approve");
    await w.write("b\n");
    assert.deepEqual([w.read(), fs.readlinkSync(w.at("in.txt"))], ["b\n", "f.txt"]);
  });

  posix("writes nothing through a link that appears while the proposal waits", async () => {
    const outside = makeProject({ "f.txt": "a\n" }, { git: false });
    const w = await rig.approved({ files: { "src/f.txt": "a\n" }, modify: ["src/f.txt"] });
    await w.propose("b\n");
    fs.rmSync(w.at("src"), { recursive: true });
    fs.symlinkSync(outside, w.at("src"));
    await w.refuses(/has changed/, "apply");
    await w.refuses(/outside the target/, "undo");
    assert.deepEqual([w.statuses, tree(outside)], [["changed"], { "f.txt": "a\n" }]);
  });

  it("writes no proposal whose stored content is damaged", async () => {
    const w = await rig.approved();
    await w.propose("b\n");
    fs.writeFileSync(join(w.controller.open.contents.folder, w.drafts[0].proposal.after), "x");
    await w.refuses(/damaged/, "apply");
    assert.equal(w.read(), "a\n");
  });

  it("can undo a write although the stored original was damaged before it", async () => {
    const w = await rig.approved();
    await w.propose("b\n");
    fs.writeFileSync(join(w.controller.open.contents.folder, w.drafts[0].origin.before), "x");
    await w.act("apply");
    await w.act("undo");
    assert.equal(w.read(), "a\n");
  });
});
