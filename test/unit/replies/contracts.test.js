import assert from "node:assert/strict";
import { contractIn, looseContract } from "../../../src/model/replies/contract.ts";

describe("a submitted contract", () => {
  const file = { path: "a.js", action: "edit", change: "Do it" };
  const clean = { goal: "G", files: [file], checks: [{ command: "npm test" }] };
  for (const loose of [
    { files: JSON.stringify([file]) },
    { files: file, findings: null },
    { files: [{ file_path: "a.js", action: "Modify", description: "Do it", from: null }] },
    { checks: ["npm test", ""] },
    { checks: [{ command: " npm test ", manual: "" }, { command: "" }] },
  ]) {
    it(`reads the same with ${JSON.stringify(loose)}`, () =>
      assert.deepEqual(looseContract.safeParse({ ...clean, ...loose }).data, clean));
  }

  it("never makes a command of prose", () => {
    assert.deepEqual(looseContract.safeParse({ ...clean, checks: "make sure it works" }).data.checks, [
      { manual: "make sure it works" },
    ]);
  });

  it("is refused for an unknown action, no files, or a command of two lines", () => {
    for (const bad of [
      { files: [{ ...file, action: "chmod" }] },
      { files: undefined },
      { checks: [{ command: "a\nb" }] },
    ]) {
      assert.equal(looseContract.safeParse({ ...clean, ...bad }).success, false);
    }
  });

  it("is found in a fence or in a call written as text", () => {
    for (const value of [clean, { name: "submit_contract", arguments: clean }]) {
      assert.deepEqual(contractIn(`Here:\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\``), clean);
    }
    assert.equal(contractIn('Use {"a": 1}'), undefined);
  });
});
