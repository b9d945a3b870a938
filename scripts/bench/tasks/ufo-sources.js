// ufo publishes only its bundle. Run in the unpacked package, this makes a project of it again: the bundle's modules
// with the comments from its declarations, and tests that expect what the bundle does.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const names = ["punycode", "encoding", "query", "utils", "parse", "url"];
const [bundle, declarations] = ["mjs", "d.ts"].map((ending) => readFileSync(`dist/index.${ending}`, "utf8"));
const published = await import(pathToFileURL("dist/index.mjs"));

// The bundle has a blank line only after each module. The list of exports comes last.
const texts = bundle.split("\n\n").slice(0, -1);
assert.equal(texts.length, names.length);
const DECLARATION = /^(?:function|class|const) ([\w$]+)/gm;
const isExported = (name) => name in published || name === "toASCII";
const modules = texts.map((text, at) => ({
  name: names[at],
  text,
  exported: [...text.matchAll(DECLARATION)].map(([, name]) => name).filter(isExported),
}));
const comments = new Map(
  [...declarations.matchAll(/^(\/\*\*\n(?: \*.*\n)+)declare \w+ ([\w$]+)/gm)].map(([, text, name]) => [name, text]),
);

for (const folder of ["src", "test"]) mkdirSync(folder);
for (const { name, text } of modules) {
  const imports = modules
    .filter((other) => other.name !== name)
    .map((other) => [other.name, other.exported.filter((used) => text.includes(`${used}(`))])
    .filter(([, used]) => used.length > 0)
    .map(([from, used]) => `import { ${used} } from "./${from}";\n`);
  const body = text.replace(DECLARATION, (start, declared) =>
    isExported(declared) ? `\n${comments.get(declared) ?? ""}export ${start}` : start,
  );
  writeFileSync(`src/${name}.ts`, `${imports.join("")}\n${body}\n`);
}
const exportsAll = names.slice(1).map((name) => `export * from "./${name}";\n`);
writeFileSync("src/index.ts", exportsAll.sort().join(""));

const urls = ["", "//a.example", "http://a.example", "https://me:secret@a.example:8443"].flatMap((origin) =>
  ["/", "/docs/", "/a b/c.txt", "/find?q=1&q=2", "/page#top", "/é?x=ü#y"].map((path) => origin + path),
);
const tested = {
  parse: { parseURL: urls, parseHost: ["localhost:3000", "a.example"] },
  normalize: { normalizeURL: urls },
  query: { getQuery: urls },
  "trailing-slash": { withTrailingSlash: urls },
};
for (const [file, functions] of Object.entries(tested)) {
  const suites = Object.entries(functions).map(
    ([name, inputs]) => `
describe("${name}", () => {
  const tests = ${JSON.stringify(inputs.map((input) => ({ input, out: published[name](input) })))};

  for (const { input, out } of tests) {
    test(input, () => { expect(JSON.stringify(${name}(input))).toBe(JSON.stringify(out)); });
  }
});
`,
  );
  const imports = `import { describe, expect, test } from "vitest";\nimport { ${Object.keys(functions)} } from "../src";\n`;
  writeFileSync(`test/${file}.test.ts`, imports + suites.join(""));
}
rmSync("dist", { recursive: true });
