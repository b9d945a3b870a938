import assert from "node:assert/strict";
import * as vscode from "vscode";
import { limits } from "../../src/limits.ts";
import { program } from "../support/editor/in-host.js";
import { until } from "../support/editor/until.js";
import { editing } from "../support/replies.js";

const latin = (text) => Buffer.from(text, "latin1");
const filled = (line) => line.repeat(Math.ceil(limits.largeFileBytes / line.length) + 1);
/** Nearly every byte of it is inside a character, wherever it is cut. */
const wide = filled("文档😀é\ufeff文档文档文档文档文档文档\n");
const ascii = filled("an ordinary line of a long table\n");

describe("large files", () => {
  const my = program();

  const cases = [
    ["UTF-8", (middle) => wide + middle + wide],
    ["a BOM", (middle) => `\ufeff${middle}${wide}`],
    ["UTF-16", (middle) => Buffer.from(`\ufeff${wide}${middle}`, "utf16le")],
    ["windows-1252", (middle) => latin(`${ascii}\xa9\n${middle}`), "windows1252"],
  ];
  for (const [index, [name, around, encoding]] of cases.entries()) {
    it(`keeps ${name}, and shows an excerpt`, async () => {
      const path = `large-${index}.txt`;
      if (encoding) await my.set("files.encoding", encoding);
      my.put({ [path]: around("x=1\n") });
      await my.propose(path, editing("x=1", "é=2"));
      const { original, modified } = await my.diff("(excerpt, draft)");
      assert.equal(modified.getText(), original.getText().replace("\nx=1\n", "\né=2\n"));
      assert.ok(modified.lineCount < 30 && modified.getText().includes("é=2"));
      await my.run("apply");
      assert.ok(my.bytes(path).equals(Buffer.from(around("é=2\n"))));
      assert.equal((await my.diff("(excerpt, on disk)")).modified.getText(), modified.getText());
    });
  }

  const choices = {
    "its folder's settings": (uri) =>
      vscode.workspace
        .getConfiguration("files", uri)
        .update("encoding", "windows1252", vscode.ConfigurationTarget.WorkspaceFolder),
    "its open document": (uri) => vscode.workspace.openTextDocument(uri, { encoding: "windows1252" }),
  };
  for (const [index, [name, choose]] of Object.entries(choices).entries()) {
    it(`takes the encoding from ${name}`, async () => {
      const path = `chosen-${index}.txt`;
      my.put({ [path]: `${ascii}x=1\n` });
      await choose(my.uri(path));
      try {
        await my.propose(path, editing("x=1", "é=2"));
      } finally {
        await vscode.workspace.getConfiguration("files", my.uri(path)).update("encoding", undefined);
      }
      await my.run("apply");
      assert.deepEqual(my.bytes(path).subarray(ascii.length), latin("\xe9=2\n"));
    });
  }

  const refused = [
    ["a late byte that does not fit the encoding", latin(`x=1\n${ascii}\xa9`), /files\.encoding/],
    ["a binary file", `\x01\0\0\0\x01${ascii}`, /binary/],
  ];
  for (const [index, [name, bytes, reason]] of refused.entries()) {
    it(`refuses ${name} before any model call`, async () => {
      my.put({ [`large-refused-${index}.txt`]: bytes });
      assert.match((await my.propose(`large-refused-${index}.txt`, editing("x=1", "x=2"))).notice, reason);
      assert.equal(my.model.requests.length, 0);
    });
  }

  it("refuses a proposal that would make the file binary", async () => {
    my.put({ "nul.txt": `x=1\n${ascii}` });
    await my.approve(["nul.txt"]);
    my.model.script(editing("x=1", "x\0\0\0"), "No change");
    await my.run("authorizeNext");
    await my.idle();
    assert.match(JSON.stringify(my.model.requests[1].toolResults), /NUL characters/);
  });

  it("renews the excerpt when the file changes under review", async () => {
    my.put({ "edited.txt": `x=1\n${ascii}` });
    await my.propose("edited.txt", editing("x=1", "x=2"));
    await my.run("apply");
    const shown = async () => (await my.diff("(excerpt, on disk)")).modified.getText();
    assert.doesNotMatch(await shown(), /by hand/);
    my.put({ "edited.txt": `x=2\n${ascii}by hand\n` });
    await until("the new excerpt", async () => /x=2.*by hand/s.test(await shown()));
    await until("the old one to close", () => vscode.window.tabGroups.activeTabGroup.tabs.length === 1);
  });
});
