import assert from "node:assert/strict";
import { droppedLines } from "../../../src/model/replies/dropped.ts";
import { readWrite } from "../../../src/model/replies/write-call.ts";
import { changesIn, writeIn } from "../../../src/model/replies/write-text.ts";
import { editsOf } from "../../../src/model/small/blocks.ts";
import { compare } from "../../../src/text/compare.ts";
import { applyEdits } from "../../../src/text/edits.ts";
import { withoutThoughts } from "../../../src/text/thoughts.ts";

const block = (old, fresh) => `<<<<<<< SEARCH\n${old}=======\n${fresh}>>>>>>> REPLACE\n`;

describe("a write in text", () => {
  // The reply, the file before, and the file after.
  for (const [name, reply, before, after, path = "f.js"] of [
    ["a fence among words", "Here:\n```js\nb\n```\nDone.", "a\n", "b\n"],
    ["CRLF and tildes", "~~~\r\nb\r\nc\r\n~~~\r\n", "a\n", "b\nc\n"],
    ["an indented fence", "1. Use:\n   ```\n   b\n     c\n   ```", "a\n", "b\n  c\n"],
    ["a file with no final break", "```\nb\n```", "a", "b"],
    ["a new file", "```js\nb\n\n```\nUse it so:\n```sh\nnode f.js\n```", "", "b\n"],
    ["a file and then an example", "```js\nk\nb\n```\n\nUsage:\n\n```\nrun()\n```", "k\na\n", "k\nb\n"],
    ["a document and then an example", "```md\n# A\n```\nSee it with:\n```sh\ncat a.md\n```", "", "# A\n", "a.md"],
    ["a longer fence", "````\nA\n```\nx\n```\nB\n````", "", "A\n```\nx\n```\nB\n", "a.md"],
    ["a new rule with a fence", "```\nA\n```ts\nx\n```\nB\n```", "", "A\n```ts\nx\n```\nB\n", "a.mdc"],
    ["a new notebook", "```rmd\nA\n```{r}\nx\n```\n```", "", "A\n```{r}\nx\n```\n", "a.Rmd"],
    [
      "code that gains a fence",
      '```python\n"""\n```py\nf()\n```\n"""\nk\n```',
      "k\n",
      '"""\n```py\nf()\n```\n"""\nk\n',
      "a.py",
    ],
    [
      "a file with fences of its own",
      "```\nA\n```\ny\n```\nB\n```",
      "A\n```\nx\n```\nB\n",
      "A\n```\ny\n```\nB\n",
      "a.md",
    ],
    ["the old text quoted first", "```\nk\na\n```\nbecomes\n```\nk\nb\n```", "k\na\n", "k\nb\n"],
    ["an example first", "```\nnpm test\n```\n```\nk\nb\n```", "k\na\n", "k\nb\n"],
    ["fences inside its fence", "```md\n# A\n```\nx\n```\nB\n```", "# A\n", "# A\n```\nx\n```\nB\n", "a.md"],
    ["a file that holds markers", "```\n<<<<<<< SEARCH\nb\n```", "<<<<<<< SEARCH\na\n", "<<<<<<< SEARCH\nb\n"],
    ["blocks in a fence", `f.js\n\`\`\`\n${block("a\n", "A\n")}${block("c\n", "C\n")}\`\`\``, "a\nb\nc\n", "A\nb\nC\n"],
    ["a block that removes a line", block("b\n", ""), "a\nb\nc\n", "a\nc\n"],
    ["a line that starts another", block("x = 1\n", "x = 2\n"), "x = 10\nx = 1\n", "x = 10\nx = 2\n"],
    ["a block given twice", block("a\n", "b\n").repeat(2), "a\r\nc", "b\r\nc"],
  ]) {
    it(`is read from ${name}`, async () => {
      const write = writeIn(reply, path, before);
      assert.equal(write.content ?? (await applyEdits(before, write.edits)), after);
    });
  }

  it("inserts whole lines above an anchor, unless the anchor is in doubt", async () => {
    const file = "a {\r\n  b();\r\n  cb(1);\r\n}";
    const inserted = (before) => applyEdits(file, editsOf([{ before, insert: "  new();" }], file));
    assert.equal(await inserted("b();"), "a {\r\n  new();\r\n  b();\r\n  cb(1);\r\n}");
    assert.throws(() => inserted("b("), /more than once/);
  });

  it("is refused when it is incomplete or ambiguous", () => {
    for (const reply of ["```\na", "<<<<<<< SEARCH\na\n=======\nb", block("a\n=======\n", "b\n")]) {
      assert.throws(() => writeIn(reply, "f.js", "a\n"), /not closed|Block 1 needs/);
    }
  });

  for (const [name, reply, path, before = ""] of [
    ["is a bare document", "# Usage\n\nRun:\n\n```sh\nnpm start\n```\n\nDone.", "USAGE.md"],
    ["is a bare document with no heading", "Run:\n\n```\nnpm start\n```", "USAGE.md"],
    ["is a bare document about Markdown", "# Lists\n\n```md\n- a\n```", "a.md"],
    ["is bare code", '"""Use it so.\n```python\nf()\n```\n"""\ndef f(): pass', "a.py"],
    ["is the bare file", "Start it.\n```\nnpm start\n```", "a.txt", "Start it.\n"],
    ["may end at either of two fences", "```md\nA\n```\nSee it with\n```\ncat a.md\n```", "a.md"],
    ["has two blocks for a new file", "```js\na\n```\nOr:\n```js\nb\n```", "f.js"],
    ["has the file in two halves", "```js\na\nx\n```\nThen:\n```js\nb\ny\n```", "f.js", "a\nb\n"],
    ["has the file as it was, and an example", "```js\na\n```\nCall:\n```js\nrun()\n```", "f.js", "a\n"],
    ["is a bare text file", "Run:\n\n```\nnpm start\n```", "USAGE.txt"],
    ["is a diff", "```diff\n-a\n+b\n```", "f.js", "a\n"],
    ["is a lone command", "```sh\nnpm install\n```", "package.json", "{}\n"],
    ["shows a passage before and after", "Before:\n```js\na\n```\nAfter:\n```js\nz\n```", "f.js", "a\nb\nc\n"],
    ["has only a command", "Run this:\n```sh\nnpm install\n```", "package.json", "{}\n"],
  ]) {
    it(`goes back to the model when the reply ${name}`, () =>
      assert.throws(() => writeIn(reply, path, before), /unclear which part/));
  }

  for (const [reply, path] of [
    ["### Updated code\n```js\nz\n```", "f.js"],
    ["```js\nz\n```\nNo changes were made to the rest.", "f.js"],
    ["Here is the file:\n```\nz\n```", "a.md"],
    ["```dockerfile\nz\n```\nBuild it:\n```bash\ndocker build .\n```", "Dockerfile"],
  ]) {
    it(`is read from ${JSON.stringify(reply)}`, () =>
      assert.deepEqual(writeIn(reply, path, "a\n"), { content: "z\n" }));
  }

  it("is absent where code is only quoted, or is for another file", () => {
    for (const reply of [
      "NO CHANGE. It already has:\n```js\nb\n```",
      "OTHER FILE g.js: add this\n```js\nz\n```",
      "So NO CHANGE:\n```js\nb\n```",
    ])
      assert.equal(writeIn(reply, "f.js", "a\nb\nc\n"), undefined);
    assert.throws(() => writeIn("No changes to a.\n```\na\nb\nz\n```", "f.js", "a\nb\nc\n"), /only one of the two/);
  });

  it("is absent from prose", () => {
    assert.deepEqual(
      [writeIn("I changed `a`.", "f.js", "a\n"), changesIn("I made no change.")],
      [undefined, undefined],
    );
  });

  it("follows the reasoning, but a tag in the file is none", () => {
    assert.equal(withoutThoughts("```\ndraft\n```\n</think>\nanswer"), "\nanswer");
    for (const text of ["```\n</think>\n```", "Strip `</think>` too", block("</think>\n", "")])
      assert.equal(withoutThoughts(text), text);
  });
});

describe("a write as a call", () => {
  const edits = [{ old_text: "a", new_text: "b" }];
  const read = (input) => JSON.parse(JSON.stringify(readWrite([input]).write));
  for (const input of [
    { edits: JSON.stringify(edits) },
    { edits: edits[0], content: "" },
    { edits: [{ oldText: "a", newText: "b" }], content: null },
    { search: "a", replace: "b" },
    JSON.stringify({ edits }),
  ]) {
    it(`is read from ${JSON.stringify(input)}`, () => assert.deepEqual(read(input), { edits }));
  }

  it("is refused for a key that could change its meaning, or for two values of one", () => {
    for (const input of [
      { content: "b", append: true },
      { content: "b", path: "f", file: "g" },
    ])
      assert.throws(() => read(input), /Unrecognized/);
  });

  it("changes every place with replace_all", async () => {
    assert.equal(await applyEdits("aa\r\nca\n", [{ ...edits[0], replace_all: true }]), "bb\r\ncb\n");
  });

  for (const [file, old_text, difference] of [
    ["x\nsay(“hi”)\n", 'say("hi")', /""" \(U\+0022\) where the file has "“" \(U\+201C\).*line 2.*\nsay\(“hi”\)/s],
    ["a\u00a0= 1\n", "a = 1", /U\+0020.*U\+00A0/],
  ]) {
    it(`is shown the difference from ${JSON.stringify(file)}, and not applied`, () =>
      assert.throws(() => applyEdits(file, [{ old_text, new_text: "" }]), difference));
  }

  it("draws a warning when valid JSON becomes invalid", async () => {
    const warnings = async (...texts) => (await compare("n.ipynb", ...texts)).warnings.join();
    assert.match(await warnings('{"a":1}', '{"a":1,}'), /not valid JSON/);
    assert.deepEqual([await warnings("{}", '{"a":1}'), await warnings("// a\n{}", "// b\n{}")], ["", ""]);
  });
});

describe("a rewrite", () => {
  const python = "import os\n\ndef load(path):\n    return os.stat(path)\n\ndef save(path):\n    pass\n";
  for (const [name, after, asked, dropped] of [
    ["a function that nobody mentioned", python.replace(/def load.*?\n\n/s, ""), "Implement save", ["def load(path):"]],
    [
      "a function beside its change",
      "import os\n\ndef save(path):\n    write()\n",
      "Implement save",
      ["def load(path):"],
    ],
    [
      "an import beside its change",
      python.replace("import os\n", "import io\n").replace("os.", "io."),
      "Use io, not os",
      ["import sys"],
    ],
    ["a comment", python, "Tidy", ["# Licence: MIT"]],
    ["nothing, when the loss was asked for", python.replace(/def load.*?\n\n/s, ""), "Remove load", []],
    ["nothing by a rename", python.replace("load", "read"), "Rename load to read", []],
    ["nothing by a new body", python.replace("return os.stat(path)", "return 1"), "Mend it", []],
  ]) {
    it(`drops ${name}`, () => {
      const before = python.includes(dropped[0] ?? "") ? python : `${dropped[0]}\n${python}`;
      assert.deepEqual(droppedLines(before, after, asked), dropped);
    });
  }
});
