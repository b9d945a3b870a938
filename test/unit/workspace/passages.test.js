import assert from "node:assert/strict";
import fc from "fast-check";
import { passagesOf, termsOf } from "../../../src/workspace/reading/relevance.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("");
const shown = (text, words, room = 6000, fills = false) =>
  passagesOf(text, termsOf(words), room, { fills })
    .map((passage) => passage.text)
    .join("…\n");
const steps = (indent, end = "") => times(80, (at) => `${indent}step(${at}, "of the long way")${end}\n`);

describe("the passages of a long file", () => {
  const LANGUAGES = {
    Python: {
      top: "import os\nfrom a import (\n    b,\n)\n\n\n",
      open: "class Cart(Base):\n",
      other: (at) => `    def other${at}(self):\n        return ${at}\n\n`,
      wanted: `    # Why.\n    @cached(\n        size=1,\n    )\n    def round_vat(\n        self,\n    ) -> int:\n        text = """\nmargin\n"""\n# print(text)\n${steps("        ")}        return faulty()\n\n`,
    },
    TypeScript: {
      top: 'import {\n  a,\n} from "./a";\n\n',
      open: "export class Cart {\n",
      other: (at) => `  other${at}() {\n    return ${at};\n  }\n\n`,
      wanted: `  /**\n   * Why.\n   */\n  @cached()\n  async round_vat<T>(\n    a: T,\n  ): Promise<T> {\n    const text = \`\nmargin\n\`;\n${steps("    ", ";")}  }\n\n`,
      close: "}\n",
    },
    Go: {
      top: 'package cart\n\nimport (\n\t"os"\n)\n\n',
      other: (at) => `func other${at}() {\n\treturn\n}\n\n`,
      wanted: `// Why.\nfunc (c *Cart) round_vat() {\nagain:\n${steps("\t")}}\n\n`,
    },
    Rust: {
      top: "use std::fmt;\n\n",
      open: "impl<T> Cart<T> {\n",
      other: (at) => `    fn other${at}(&self) {\n        go();\n    }\n\n`,
      wanted: `    /// Why.\n    #[inline]\n    pub fn round_vat<'a>(&'a self)\n    where\n        T: Copy,\n    {\n${steps("        ", ";")}    }\n\n`,
      close: "}\n",
    },
    Java: {
      top: "package shop;\n\nimport java.util.List;\n\n",
      open: "public class Cart {\n",
      other: (at) => `    int other${at}() {\n        return ${at};\n    }\n\n`,
      wanted: `    @Override\n    public List<String> round_vat(int a,\n            int b) throws Fault {\n${steps("        ", ";")}    }\n\n`,
      close: "}\n",
    },
    C: {
      top: "#include <stdio.h>\n\n",
      other: (at) => `int other${at}(void) {\n    return ${at};\n}\n\n`,
      wanted: `/* Why. */\nstatic int\nround_vat(struct cart *c)\n{\n#ifdef A\n${steps("    ", ";")}#endif\nout:\n    return 0;\n}\n\n`,
    },
  };
  for (const [language, { top, open = "", other, wanted, close = "" }] of Object.entries(LANGUAGES)) {
    it(`are the imports and the whole named function, and no more, in ${language}`, () => {
      const text = top + open + times(200, other) + wanted + times(200, other) + close;
      for (const ending of ["\n", "\r\n"])
        assert.equal(shown(text.replaceAll("\n", ending), "round_vat returns too much"), `${top}${open}…\n${wanted}`);
    });
  }

  const methods = times(200, LANGUAGES.Python.other);

  it("leave out a method of the same name in another class", () => {
    const classOf = (name) => `class ${name}:\n    def total(self):\n        return "of ${name}"\n\n${methods}`;
    const passages = shown(classOf("Order") + classOf("Cart"), "Cart.total is wrong");
    assert.deepEqual(passages.match(/of \w+/g), ["of Cart"]);
  });

  it("have the signature and the matching lines of a function that is longer than the room", () => {
    const text = `def round_vat(a):\n${steps("    ").repeat(3)}    to_cents(a)\n${steps("    ")}`;
    assert.match(shown(text, "round_vat calls to_cents", 2000), /^def round_vat\(a\):\n.*…\n.*to_cents/s);
  });

  it("are a test file's imports, its matching tests and its end", () => {
    const test = (name) => `def test_${name}():\n    assert ${name}()\n\n\n`;
    const text = `import pytest\n\n\n${times(300, (at) => test(at === 99 ? "round_vat" : `case${at}`))}`;
    const [top, match, end, ...more] = shown(text, "Add a test for round_vat").split("…\n");
    assert.deepEqual([top, match, more], ["import pytest\n\n\n", test("round_vat"), []]);
    assert.ok(end.startsWith("def test_") && text.endsWith(end));
  });

  for (const [format, heading] of [
    ["Markdown", (name) => `## ${name}\n\n`],
    ["reStructuredText", (name) => `${name}\n${"-".repeat(name.length)}\n\n`],
  ]) {
    it(`are the newest release of a changelog in ${format}`, () => {
      const release = (at) => `${heading(`Version 1.${200 - at}`) + times(9, () => "- Mend the help text.\n")}\n`;
      const start = `${heading("Unreleased")}${release(0)}`;
      const passages = shown(heading("Unreleased") + times(200, release), "Add an entry about round_vat");
      assert.equal(passages, start);
    });

    it(`are the whole sections that match in ${format}`, () => {
      const wanted = `${heading("Proxies")}First.\n\n\`\`\`sh\n\n# no heading\n\`\`\`\n\nLast.\n\n`;
      const others = times(200, (at) => `${heading(`Topic ${at}`)}Some words.\n\n`);
      assert.ok(shown(others + wanted + others, "Say more on proxies").includes(`…\n${wanted}…\n`));
    });
  }

  it("fill the room only for a model that cannot ask for more", () => {
    const text = `${methods}    def round_vat(self):\n        pass\n\n${methods}`;
    assert.ok(shown(text, "round_vat").length < 200);
    assert.ok(shown(text, "round_vat", 6000, true).length > 5800);
  });

  it("are the lines that their numbers say, in order and within the room, for any text", () => {
    const starts = ["def a_b():", "class C {", "}", "# T", "---", '"""', "@d(", ")", "", "import x", "- 1.2", "/*"];
    const line = fc.tuple(fc.constantFrom("", "  ", "    "), fc.constantFrom(...starts)).map((both) => both.join(""));
    const property = fc.property(fc.array(line, { minLength: 300, maxLength: 600 }), fc.boolean(), (all, fills) => {
      const lines = all.map((each) => `${each}\n`);
      const passages = passagesOf(lines.join(""), termsOf("a_b"), 900, fills);
      assert.ok(passages.length && passages.map(({ text }) => text).join("").length <= 900);
      for (const [at, { first, last, text }] of passages.entries()) {
        assert.equal(text, lines.slice(first - 1, last).join(""));
        assert.ok(first > (passages[at - 1]?.last ?? 0));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
