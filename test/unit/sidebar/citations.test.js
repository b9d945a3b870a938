import assert from "node:assert/strict";
import { lineNumbersIn } from "../../../src/sidebar/citations.ts";
import { citedPaths, fileFinder } from "../../../src/vscode/views/cited-files.ts";
import { makeProject, makeTarget } from "../../support/target.js";

describe("the citations in an answer", () => {
  const paths = [
    "app/(auth)/page.js",
    "app/[id]/page.js",
    "src/größe.ts",
    "Makefile",
    "my docs/a b.md",
    ".env.example",
  ];
  let target;
  before(() => {
    target = makeTarget(makeProject(Object.fromEntries(paths.map((path) => [path, "a\nb\n"]))));
  });

  async function linksIn(text) {
    const numbers = lineNumbersIn(text);
    const leads = numbers.map(({ lead }) => lead);
    const found = new Map(await citedPaths(target, leads));
    return numbers.flatMap(({ lead, line }) => (found.has(lead) ? `${found.get(lead)} ${line}` : []));
  }

  for (const path of paths) {
    it(`include ${path}`, async () => {
      assert.deepEqual(await linksIn(`See (${path}:2), or "./${path}#L1-L2".`), [`${path} 2`, `./${path} 1`]);
    });
  }

  it("include a file that is named by the end of its path", async () => {
    assert.deepEqual(await linksIn("größe.ts:2:7,page.js:1–2"), ["größe.ts 2", "page.js 1"]);
    assert.deepEqual((await fileFinder(target)("page.js")).sort(), paths.slice(0, 2));
  });

  it("leave out whatever is no file of the project", async () => {
    const others = "10:30 1:2 db.example.com:5432 localhost:3000 127.0.0.1:80 node:22 app:8080 missing.js:2";
    assert.deepEqual(await linksIn(`${others} http://example.invalid/Makefile:2 ../Makefile:2 Makefile:2nd`), []);
  });
});
