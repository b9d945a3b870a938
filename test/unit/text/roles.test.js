import assert from "node:assert/strict";
import { partsOf } from "../../../src/text/roles.ts";

const gap = (count) => Array.from({ length: count }, (_, at) => `keep(${at});\n`).join("");
const rust = (code, test) =>
  `fn one() -> u8 {\n    ${code}\n}\n\n#[cfg(test)]\nmod tests {\n    fn a() {\n    }\n${test}}\n`;

describe("the parts of a change", () => {
  for (const [what, path, before, after, parts] of [
    ["changes six lines apart", "a.js", `a\n${gap(6)}b\n`, `A\n${gap(6)}B\n`, ["source 1"]],
    ["changes seven lines apart", "a.js", `a\n${gap(7)}b\n`, `A\n${gap(7)}B\n`, ["source 1", "source 9"]],
    ["a comment", "a.go", "// a\nx\n", "// b\n\nx\n", ["comment 1"]],
    ["a line inside a block comment", "a.ts", "/*\n a\n*/\n", "/*\n b\n*/\n", ["comment 2"]],
    ["a comment's mark in a string", "a.ts", 'x("/*");\na\n/**/\n', 'x("/*");\nb\n/**/\n', ["source 2"]],
    ["code that is commented out", "a.ts", "a();\n", "// a();\n", ["source 1"]],
    [
      "a docstring",
      "a.py",
      'def a():\n    """One\n    a\n    """\n',
      'def a():\n    """One\n    b\n    """\n',
      ["comment 3"],
    ],
    ["a string of several lines", "a.py", 'x = """\na\n"""\n', 'x = """\nb\n"""\n', ["source 2"]],
    ["a comment beside code", "a.py", "# a\nk\nx\n", "# b\nk\ny\n", ["source 1"]],
    ["a test file", "tests/test_a.py", "a\n", "b\n", ["test 1"]],
    ["a document", "README.md", "a\n", "b\n", ["document 1"]],
    ["the test script", "package.json", '"test": "a"\n', '"test": "b"\n', ["test settings 1"]],
    ["a dependency", "package.json", '"a": "1"\n', '"a": "2"\n', ["settings 1"]],
    [
      "Rust with its test",
      "src/lib.rs",
      rust("1", ""),
      rust("2", "    #[test]\n    fn b() {}\n"),
      ["source 2", "test 9"],
    ],
  ]) {
    it(what, () =>
      assert.deepEqual(
        partsOf(path, before, after).map(({ role, line }) => `${role} ${line}`),
        parts,
      ),
    );
  }

  it("knows that a new Rust file holds both", () =>
    assert.equal(partsOf("a.rs", "", rust("1", ""))[0].holdsTests, true));
});

describe("code that only looks like a comment", () => {
  for (const [path, text] of [
    ["a.py", 'run(\n    """\n    SELECT 1\n    """\n)\n'],
    ["a.py", 'run(\r\n    db,\r\n    """\r\n    SELECT 1\r\n    """,\r\n)\r\n'],
    ["a.js", "const slashes = /\\/*/;\nf(1);\n/* The end. */\n"],
    ["Dockerfile", "COPY src/* .\nEXPOSE 1\nCOPY */ .\n"],
  ])
    it(`is source in ${JSON.stringify(text)}`, () =>
      assert.equal(partsOf(path, text, text.replace("1", "2"))[0].role, "source"));
});
