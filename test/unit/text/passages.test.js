import assert from "node:assert/strict";
import fc from "fast-check";
import { passageFor } from "../../../src/model/small/choosing-passage.ts";
import { withRewrite } from "../../../src/model/small/passage.ts";
import { spliced, unitsOf } from "../../../src/text/passages.ts";

const filler = (indent) => Array.from({ length: 80 }, (_, at) => `${indent}step${at}(value, other);\n`).join("");

describe("the passages of a file", () => {
  for (const [language, text, expected] of [
    [
      "JavaScript",
      "const a = 1;\n\n/** Doc */\nfunction f(x) {\n  if (x) {\n    g();\n  } else {\n    h();\n  }\n}\nf();\n",
      "/** Doc */\nfunction f(x) {\n  if (x) {\n    g();\n  } else {\n    h();\n  }\n}",
    ],
    [
      "Python",
      `class A:\n    @cached\n    def f(self):\n        a = 1\n\n        return a\n\n    def g(self):\n${filler("        ")}`,
      "    @cached\n    def f(self):\n        a = 1\n\n        return a",
    ],
    [
      "Go",
      "package p\n\nfunc (s *S) f(\n\ta int,\n) int {\n\treturn a\n}\n",
      "func (s *S) f(\n\ta int,\n) int {\n\treturn a\n}",
    ],
    [
      "a long function",
      `function outer() {\n${filler("  ")}  function f() {\n    return 1\n  }\n}\n`,
      "  function f() {\n    return 1\n  }",
    ],
  ])
    it(`has a function whole, in ${language}`, () =>
      assert.equal(unitsOf(text).find(({ name }) => name === "f").text, expected));

  it("gives the same text back when any passage is put back unchanged, at random", () => {
    const line = fc.tuple(
      fc.constantFrom("", "  ", "\t", "    "),
      fc.constantFrom("def f():", "function g() {", "}", "x = 1", "// c", ""),
    );
    const texts = fc.array(line, { maxLength: 30 }).map((lines) => lines.map((parts) => parts.join("")).join("\n"));
    fc.assert(
      fc.property(texts, (text) => unitsOf(text).every((unit) => spliced(text, unit, unit.text) === text)),
      { seed: 1, numRuns: 500 },
    );
  });

  const unit = { first: 2, last: 4, text: "\tfunction f() {\n\t\treturn 1;\n\t}" };
  for (const [how, reply] of [
    ["moved to the margin", "function f() {\n\treturn 2;\n}\n"],
    ["with spaces for tabs", "    function f() {\n        return 2;\n    }"],
    ["with both", "function f() {\n  return 2;\n}"],
    ["without its first indentation", "function f() {\n\t\treturn 2;\n\t}"],
  ])
    it(`indents a rewrite that comes ${how}`, () =>
      assert.equal(spliced(`a\n${unit.text}\nb\n`, unit, reply), "a\n\tfunction f() {\n\t\treturn 2;\n\t}\nb\n"));

  const documented = "// Gets it\nfunction get() {\n  return 1;\n}\nend();\n";
  for (const [what, reply, expected] of [
    ["keeps the comment above a function", "function get() {\n  return 2;\n}", documented.replace("1", "2")],
    [
      "puts a new function after the one shown",
      "function has() {\n  return true;\n}",
      documented.replace("end", "\nfunction has() {\n  return true;\n}\nend"),
    ],
    [
      "takes the same function under a new name for a rename",
      "function read() {\n  return 1;\n}",
      documented.replace("get", "read"),
    ],
  ])
    it(what, () => assert.equal(withRewrite(documented, unitsOf(documented)[0], reply, false, ""), expected));

  it("refuses a rewrite that has the function before and after the change", () => {
    const twice = "function get() {\n  return 1;\n}\n// Now:\nfunction get() {\n  return 2;\n}";
    assert.throws(() => withRewrite(documented, unitsOf(documented)[0], twice, true, ""), /get twice/);
  });

  const file = "function open() {\n  lock();\n}\nfunction close() {\n  lock();\n}\nfunction size() {\n  return 1;\n}\n";
  it("takes the function that the words call, and has the model choose where that is unclear", () => {
    assert.equal(passageFor(file, "close() must not lock").unit.name, "close");
    assert.equal(passageFor(file, "It must not lock").passages.length, 2);
    assert.equal(passageFor(file, "It must not lock", 2).unit.name, "close");
    assert.deepEqual([passageFor(file, "It must not lock", 0), passageFor(file, "Say hello")], [undefined, undefined]);
  });
});
