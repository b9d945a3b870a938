import assert from "node:assert/strict";
import { putFiles } from "../../support/target.js";
import { call, edit, proposal, useRig } from "../../support/task-rig.js";
import { contractWith } from "../../unit/tcaf/fixtures.js";

describe("the model's tools", () => {
  const rig = useRig();
  const files = { "src/f.txt": "a\n", "f.txt": "a\n" };
  const approved = () => rig.approved({ files, modify: ["src/f.txt"] });

  const accepted = {
    "its own path": () => ({ path: "src/f.txt", content: "A\n" }),
    "its own path, spelled otherwise": () => ({ path: ".\\src\\f.txt", content: "A\n" }),
    "its own absolute path": (window) => ({ path: window.at("src/f.txt"), content: "A\n" }),
    "its own path from the root": () => ({ path: "/src/f.txt", content: "A\n" }),
    "another tool's names": () => ({ file_path: "src/f.txt", old_string: "a", new_string: "A" }),
    "a blank edit beside its content": () => ({ ...edit("", ""), content: "A\n", delete: null }),
    "its own path in an edit": () => ({ edits: [{ path: "src/f.txt", old_text: "a", new_text: "A" }] }),
  };
  for (const [name, input] of Object.entries(accepted)) {
    it(`take a proposal with ${name}`, async () => {
      const window = await approved();
      await window.write(input(window));
      assert.deepEqual([window.read("src/f.txt"), window.read("f.txt")], ["A\n", "a\n"]);
    });
  }

  const refused = {
    "two changes at once": [{ content: "A\n", ...edit("a", "A") }, /You gave content and edits\./],
    "another file of the same name": [{ path: "f.txt", content: "A\n" }, /always applies to src\/f\.txt/],
    "another file in an edit": [{ edits: [{ path: "f.txt", old_text: "a", new_text: "A" }] }, /always applies to/],
    "another file under another key": [{ file_path: "f.txt", ...edit("a", "A") }, /always applies to/],
  };
  for (const [name, [input, told]] of Object.entries(refused)) {
    it(`refuse a proposal that names ${name}`, async () => {
      const window = await approved();
      rig.model.script(proposal(input), "I give up.");
      await window.act("authorize", { route: "session" });
      assert.deepEqual(window.statuses, ["todo"]);
      assert.match(rig.model.requests[1].toolResults[0], told);
    });
  }

  it("are named as the cause when a model writes a call as text, and they must stay on", async () => {
    const asText = (name) => JSON.stringify({ name, arguments: { content: "A\n" } });
    const window = await rig.approved({ files, modify: ["src/f.txt"], settings: { tools: "on" } });
    rig.model.script(asText("propose_write"), asText("list_files"));
    const { notice } = await window.act("authorize", { route: "session" });
    assert.match(notice, /tool call as text.*src\/f\.txt is as it was/);
    assert.equal(window.read("src/f.txt"), "a\n");
    assert.match((await window.act("new", { request: "Fix it" })).notice, /tool call as text/);
  });

  it("answer a guessed path with the nearest real ones, but no hidden one", async () => {
    const hidden = { ".clineignore": "ignored.txt\n", "src/ignored.txt": "", "src/.env": "" };
    const many = Object.fromEntries(Array.from({ length: 31 }, (_, at) => [`many/${at}`, ""]));
    const window = await rig.project({ files: { ...files, ...hidden, ...many, "src/lib/g.txt": "" } });
    rig.model.script(call("read_files", { files: ["src/no/such.txt", "many/x"] }), "Done.");
    await window.act("new", { request: "Fix it" });
    const [answer] = rig.model.requests[1].toolResults;
    assert.match(answer, /does not exist\. These do: src\/f\.txt, src\/lib\/\n/);
    assert.match(answer, /does not exist\. To find it, call list_files with path "many"/);
  });

  it("answer a repeated read briefly, unless the file has changed", async () => {
    const window = await rig.project();
    const read = call("read_files", { files: ["f.txt"] });
    const afterChange = () => {
      putFiles(window.root, { "f.txt": "b\n" });
      return read;
    };
    rig.model.script(read, read, afterChange, "Done.");
    await window.act("new", { request: "Fix it" });
    const answers = rig.model.requests[3].toolResults;
    for (const [at, pattern] of [/\na$/, /^You just made this call/, /\nb$/].entries())
      assert.match(answers[at], pattern);
  });

  it("make a two-hunk write in one request of at most 6 KB", async () => {
    const text = Array.from({ length: 20 }, (_, at) => `export const value${at} = ${at};\n`).join("");
    const window = await rig.project({ files: { "src/a.ts": text } });
    await window.act("importContract", { text: contractWith() });
    await window.act("approve");
    await window.write({ edits: [...edit("= 0;", "= -1;").edits, ...edit("= 19;", "= 20;").edits] });
    const [{ bytes }, ...more] = rig.model.requests;
    assert.deepEqual(more, []);
    assert.ok(bytes <= 6000, `${bytes} bytes`);
  });
});
