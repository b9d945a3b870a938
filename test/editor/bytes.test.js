import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { program } from "../support/editor/in-host.js";
import { editing, proposing } from "../support/replies.js";

const latin = (text) => Buffer.from(text, "latin1");
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

describe("bytes, through the editor's own encodings", () => {
  const my = program();

  const cases = [
    ["CRLF", "a\r\nb\r\n", editing("b", "B\nC"), "a\r\nB\r\nC\r\n"],
    ["mixed line endings", "a\r\nb\nc\n", editing("c", "C"), "a\r\nb\nC\n"],
    ["a BOM and an edit on line 1", "\ufeffa\n", editing("a", "é"), "\ufeffé\n"],
    ["a BOM and whole content", "\ufeffa\n", proposing({ content: "b\n" }), "\ufeffb\n"],
    ["UTF-16 LE", utf16("a\né\n"), editing("a", "文"), utf16("文\né\n")],
    ["UTF-16 BE", utf16("a\né\n").swap16(), editing("a", "文"), utf16("文\né\n").swap16()],
    ["windows-1252", latin("// \xa9\nx=1\n"), editing("x=1", "é=2"), latin("// \xa9\n\xe9=2\n"), "windows1252"],
    ["an empty file", "", proposing({ content: "a\n" }), "a\n"],
  ];
  for (const [index, [name, before, reply, after, encoding]] of cases.entries()) {
    it(`keeps ${name}, and undoes the write`, async () => {
      const path = `bytes-${index}.txt`;
      if (encoding) await my.set("files.encoding", encoding);
      my.put({ [path]: before });
      await my.propose(path, reply);
      assert.doesNotMatch((await my.diff("(draft)")).modified.getText(), /\ufffd|\ufeff|Ã/);
      await my.run("apply");
      assert.deepEqual(my.bytes(path), Buffer.from(after));
      await my.run("undo", { path });
      assert.deepEqual(my.bytes(path), Buffer.from(before));
    });
  }

  const refused = [
    ["bytes that do not fit the encoding", latin("// \xa9\nx=1\n"), /files\.encoding/],
    ["a binary file", Buffer.from([0x89, 0x50, 0, 0, 0, 1, 2, 0, 0]), /binary/],
  ];
  for (const [index, [name, bytes, reason]] of refused.entries()) {
    it(`refuses ${name} before any model call`, async () => {
      my.put({ [`refused-${index}.txt`]: bytes });
      const { notice } = await my.propose(`refused-${index}.txt`, editing("x=1", "x=2"));
      assert.match(notice, reason);
      assert.equal(my.model.requests.length, 0);
    });
  }

  it("writes the approved bytes with format on save, and with the file open", async () => {
    await my.set("editor.formatOnSave", true);
    await my.set("files.trimTrailingWhitespace", true);
    my.put({ "format.json": '{"a":1}  \n' });
    await vscode.window.showTextDocument(my.uri("format.json"));
    await my.propose("format.json", editing("1", "   2"));
    await my.run("apply");
    await my.run("keep");
    assert.equal(my.read("format.json"), '{"a":   2}  \n');
  });

  it("creates, shows, undoes and deletes a file with an awkward name", async () => {
    const path = "文档/a b#1%.md";
    await my.propose(path, proposing({ content: "new\n" }));
    assert.equal((await my.diff("(draft)")).modified.getText(), "new\n");
    await my.run("apply");
    assert.equal((await my.diff("(on disk)")).modified.getText(), "new\n");
    await my.run("undo", { path });
    assert.equal(existsSync(my.uri("文档").fsPath), false);

    my.put({ [path]: "old\n" });
    await my.propose(path, proposing({ delete: true }));
    await my.run("apply");
    assert.equal((await my.diff("(on disk)")).original.getText(), "old\n");
    assert.equal(existsSync(my.uri(path).fsPath), false);
  });

  it("gives the model a UTF-16 file as text, and searches with the editor's ripgrep", async () => {
    my.put({ "wide.txt": utf16("wide é\n") });
    const calls = [
      { name: "read_files", input: { files: [{ path: "wide.txt" }] } },
      { name: "search_codebase", input: { queries: ["function createTask"] } },
    ];
    my.model.script({ calls }, "BLOCKED — no more");
    await my.run("new", { request: "Look", folder: my.root });
    await my.idle();
    assert.match(JSON.stringify(my.model.requests[1].toolResults), /wide é.*src\/task\.js/);
  });
});
