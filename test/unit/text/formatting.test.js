import assert from "node:assert/strict";
import { withFormatting } from "../../../src/text/formatting.ts";
import { hunksOf, lineAfter } from "../../../src/text/hunks.ts";
import { linesChangedBy, linesNamedIn } from "../../../src/text/places.ts";

const far = "a;\nb;\nc;\nd;\ne;\n";
const take = (base, draft, formatted, more) => withFormatting({ base, draft, formatted, settled: new Set(), ...more });

describe("text: a formatter's edits to a draft", () => {
  const cases = [
    ["takes a wrapped line", `${far}`, `${far}f(1, 2);\n`, `${far}f(\n  1,\n  2,\n);\n`, `${far}f(\n  1,\n  2,\n);\n`],
    ["takes all of a new file", "", "x  = 1\n\n\n\ny  = 2", "x = 1\n\ny = 2\n", "x = 1\n\ny = 2\n"],
    ["leaves an old slip far away", `o  ;\n${far}`, `o  ;\n${far}n  ;\n`, `o;\n${far}n;\n`, `o  ;\n${far}n;\n`],
    [
      "aligns the lines beside the change",
      "a int\n",
      "a int\nlong int\n",
      "a    int\nlong int\n",
      "a    int\nlong int\n",
    ],
    ["tidies the place of a deletion", "a\n\nb\n\nc\n", "a\n\n\nc\n", "a\n\nc\n", "a\n\nc\n"],
    ["keeps CRLF", "a;\r\n", "a;\r\nn  ;\r\n", "a;\nn;\n", "a;\r\nn;\r\n"],
    ["keeps mixed endings", "a;\r\nb;\n", "a;\r\nb;\nn  ;\n", "a;\nb;\nn;\n", "a;\r\nb;\nn;\n"],
    ["takes none of a rewrite of every line", far, `${far}n;\n`, `${far}n;\n`.replaceAll(";", ""), undefined],
    ["takes no half of a moved line", far, `${far}import x;\n`, `import x;\n${far}`, undefined],
    ["takes no half of a pair of brackets", `x = 1\n${far}y\n`, `x = 2\n${far}y\n`, `x = (2\n${far}y)\n`, undefined],
    [
      "takes no part of a new indentation",
      "def f():\n  a\n\n\n\n\n  b\n",
      "def f():\n  a\n\n\n\n\n  c\n",
      "def f():\n    a\n\n\n\n\n    c\n",
      undefined,
    ],
    [
      "mends a slip that follows a run of old ones",
      "x('1')\n".repeat(5),
      `${"x('1')\n".repeat(5)}y( 1,2 )\n`,
      `${'x("1");\n'.repeat(5)}y(\n  1,\n  2,\n);\n`,
      `${"x('1')\n".repeat(5)}y(\n  1,\n  2,\n);\n`,
    ],
    [
      "lines up the model's line, and leaves an old one that is out of line",
      `{\n     o;\n}\n${far}{\n  k;\n}\n`,
      `{\n     o;\n}\n${far}{\n  k;\n      n;\n}\n`,
      `{\n  o;\n}\n${far}{\n  k;\n  n;\n}\n`,
      `{\n     o;\n}\n${far}{\n  k;\n  n;\n}\n`,
    ],
    [
      "takes no part of a new indentation that begins inside an edit",
      "def f():\n  a\n\n  b\n  c\n  d\n",
      "def f( x ):\n  a\n\n  b\n  c\n  d\n",
      "def f(x):\n    a\n\n    b\n    c\n    d\n",
      undefined,
    ],
    [
      "takes no part of one block's new indentation",
      "    k\n    if a:\n      b\n\n      c\n      d\n      e\n",
      "    k\n    if (a):\n      b\n\n      c\n      d\n      e\n",
      "    k\n    if a:\n        b\n\n        c\n        d\n        e\n",
      undefined,
    ],
    [
      "takes no half of a pair of quotes",
      `x = '''a\n${far}'''\n`,
      `x = '''b\n${far}'''\n`,
      `x = """b\n${far}"""\n`,
      undefined,
    ],
    ["takes no damaged character", "", "é  ;\n", "\ufffd;\n", undefined],
    ["takes no emptied file", "", "n;\n", "", undefined],
  ];
  for (const [name, base, draft, formatted, expected] of cases)
    it(name, () => assert.equal(take(base, draft, formatted), expected));

  it("leaves a typed line, and takes none where that shares an edit with the model's", () => {
    const typed = { settled: new Set([1]) };
    assert.equal(take("a;\n", "t  ;\na;\nn  ;\n", "t;\na;\nn;\n", typed), "t  ;\na;\nn;\n");
    assert.equal(take("", "t  ;\nn  ;\n", "t;\nn;\n", typed), "t  ;\nn;\n");
    assert.equal(take("", "t(\nn);\n", "t(n);\n", typed), undefined);
  });

  it("puts nothing in where the developer took lines away", () => {
    assert.equal(take("", "m;\nk;\nn  ;\n", "m;\n\nk;\nn;\n", { settled: new Set([1.5]) }), "m;\nk;\nn;\n");
  });

  it("takes nothing from a failed formatter that has lost text", () => {
    assert.equal(take("", "m  ;\nn  ;\n", "m;\n", { hasFailed: true }), undefined);
    assert.equal(take("", "m  ;\nn  ;\n", "m;\nn;\n", { hasFailed: true }), "m;\nn;\n");
  });
});

describe("text: places in a file", () => {
  it("follows a line through changes", () => {
    const hunks = hunksOf("a\nb\nc\nd\ne\n", "new\na\nB\nc\ne\n");
    const places = [1, 2, 3, 4, 5].map((line) => lineAfter(hunks, line));
    assert.deepEqual(
      places.map(({ line, isGone }) => `${line}${isGone ? " gone" : ""}`),
      ["2", "3 gone", "4", "5 gone", "5"],
    );
  });

  it("finds the lines that a failure or a diff points at", () => {
    const output = 'at /p/cart.py:12:3\nFile "src/cart.py", line 40\ncart.py(7,1)\ntest_cart.py:99';
    assert.deepEqual(linesNamedIn(output, "src/cart.py"), [12, 40, 7]);
    assert.deepEqual(linesChangedBy("--- a\n@@ -10,6 +10,7 @@\n a\n"), [13]);
  });
});
