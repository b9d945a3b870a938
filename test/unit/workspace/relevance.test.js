import assert from "node:assert/strict";
import { filesAbout, namedIn, pathsIn } from "../../../src/workspace/reading/likely-files.ts";
import { namesIn, passagesOf, termsOf } from "../../../src/workspace/reading/relevance.ts";
import { visibilityOf } from "../../../src/workspace/reading/visibility.ts";
import { makeProject, makeTarget } from "../../support/target.js";

const { signal } = new AbortController();

async function project(files) {
  const visibility = await visibilityOf(makeTarget(makeProject(files, { git: false })));
  return { visibility, paths: await pathsIn(visibility, signal) };
}

describe("what a request is about", () => {
  it("is any file that it names, however that is typed", () => {
    const paths = ["Makefile", "docs/my notes.md", "lib/a.py", "src/b.rs", "src/c.go", "src/unnamed.go", "to"];
    const request = "In `a.py`, .\\src\\b.rs:12 and (/home/me/app/src/c.go). See Makefile and docs/my notes.md!";
    assert.deepEqual(namedIn(request, paths), ["lib/a.py", "src/b.rs", "src/c.go", "Makefile", "docs/my notes.md"]);
  });

  it("is found among words that have no spaces", () => {
    const request = "修改src/a.py中的parseDate函数";
    assert.deepEqual([namedIn(request, ["src/a.py"]), termsOf(request).has("parsedate")], [["src/a.py"], true]);
  });

  it("has names, which are the words that are written or introduced as code", () => {
    const request = "Rename the function greet in src/my_app.js, so that `Cart` and total() call parseDate";
    assert.deepEqual(namesIn(request), ["greet", "Cart", "total", "parseDate"]);
  });

  it("is the code that defines its rare words, not a document that mentions them, and never a hidden file", async () => {
    const { visibility, paths } = await project({
      "billing/tax.py": "def round_vat(amount): pass\n",
      "billing/cart.py": "amount = 0\n",
      "README.md": "round_vat rounds the amount\n",
      "package-lock.json": "round_vat amount rounds",
      ".env": "round_vat amount rounds",
    });
    const terms = termsOf("round_vat rounds the amount down");
    assert.equal((await filesAbout(visibility, terms, paths, signal)).join(), "billing/tax.py");
  });

  it("is the passage around its words in a long text, with the text's top, within the room", async () => {
    const text = Array.from({ length: 2000 }, (_, at) => `line ${at + 1}${at === 1500 ? " parseDate" : ""}\r\n`).join(
      "",
    );
    const passages = await passagesOf(text, termsOf("mend parseDate on that line"), 3000);
    assert.ok(passages.reduce((sum, each) => sum + each.text.length, 0) <= 3000);
    assert.deepEqual([passages[0].first, passages[1].text.includes("line 1501 parseDate\n")], [1, true]);
    for (const { first, last, text } of passages)
      assert.match(text, new RegExp(`^line ${first}\\n.*line ${last}\\n$`, "s"));
  });

  it("is found in one endless line too", async () => {
    const passages = await passagesOf(`${"x".repeat(50_000)} needle ${"x".repeat(50_000)}`, termsOf("needle"), 2000);
    assert.deepEqual([passages.length, passages[0].text.includes("needle")], [1, true]);
  });
});
