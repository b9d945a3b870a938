import assert from "node:assert/strict";
import { existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { standingOf } from "../../../src/workspace/git/standing.ts";
import { changedSince, earlierContent, survey, surveySchema } from "../../../src/workspace/git/survey.ts";
import { git, hook, makeProject, makeTarget, putFiles } from "../../support/target.js";

describe("surveying changes outside a contract", () => {
  const take = async (target) => surveySchema.parse(JSON.parse(JSON.stringify(await survey(target))));
  const since = async (target, earlier) =>
    (await changedSince(target, earlier)).map(
      ({ path, change, diffable }) => `${change} ${path}${diffable ? " diff" : ""}`,
    );

  for (const withGit of [true, false]) {
    it(`lists what changed ${withGit ? "across a commit" : "without git"}`, async () => {
      const files = {
        "p/.gitignore": "out\n",
        "p/[a]": "a",
        "p/b": "a",
        "p/back": "a",
        "p/same": "a",
        "p/dirty": "a",
        "p/.env": "a",
      };
      const outer = makeProject(files, { git: withGit });
      const target = makeTarget(join(outer, "p"));
      putFiles(target.root, { dirty: "b", draft: "a" });
      const earlier = await take(target);
      assert.deepEqual(await since(target, earlier), []);

      putFiles(target.root, { "[a]": "b", back: "b", "new/c": "a", out: "a", ".env": "b", "../beside": "a" });
      rmSync(join(target.root, "b"));
      if (withGit)
        for (const args of [
          ["add", "-A"],
          ["commit", "-m", "Later"],
        ])
          git(outer, ...args);
      putFiles(target.root, { back: "a", same: "a", dirty: "a" });
      const diff = withGit ? " diff" : "";
      assert.deepEqual(await since(target, earlier), [
        "modified .env",
        `modified [a]${diff}`,
        `deleted b${diff}`,
        "modified dirty",
        "added new/c diff",
      ]);
      const contents = await Promise.all(
        ["[a]", "dirty", "new/c"].map((path) => earlierContent(target, earlier, path)),
      );
      assert.deepEqual(contents, [withGit ? Buffer.from("a") : undefined, undefined, null]);
    });
  }

  it("counts whatever git does not ignore, by its content, and an ignored file only when asked", async () => {
    const root = makeProject({ ".clineignore": "data\n", data: "a", forced: "a", ".gitignore": "*.log\nout/\n" });
    const target = makeTarget(root);
    putFiles(root, { ".gitignore": "*.log\nout/\nforced\n", large: "x".repeat(1_000_000), "a.log": "a" });
    const earlier = await survey(target, true);
    utimesSync(join(root, "large"), 1000, 1000);
    putFiles(root, { data: "b", forced: "b", "a.log": "b", "out/built": "b" });
    const paths = async (withIgnored) => (await changedSince(target, earlier, { withIgnored })).map(({ path }) => path);
    assert.deepEqual(
      [await paths(), await paths(true)],
      [
        ["data", "forced"],
        ["a.log", "data", "forced"],
      ],
    );
  });

  it("looks into a nested repository", async () => {
    const target = makeTarget(makeProject());
    putFiles(target.root, { "inner/a": "a", "inner/b": "a" });
    git(join(target.root, "inner"), "init");
    const earlier = await take(target);
    putFiles(target.root, { "inner/a": "b" });
    assert.deepEqual(await since(target, earlier), ["modified inner/a"]);
  });

  it("looks into a submodule under a subfolder", async () => {
    const outer = makeProject({ "p/f": "a" });
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", makeProject({ a: "a" }), "p/inner");
    git(outer, "commit", "-m", "Add a submodule");
    const target = makeTarget(join(outer, "p"));
    const earlier = await take(target);
    putFiles(target.root, { "inner/a": "b" });
    assert.deepEqual(await since(target, earlier), ["modified inner/a"]);
  });

  it("gives earlier content in the checkout's line endings", async () => {
    const target = makeTarget(makeProject({ ".gitattributes": "f text eol=crlf\n", f: "a\r\n" }));
    assert.equal(String(await earlierContent(target, await take(target), "f")), "a\r\n");
  });

  it("runs no monitor, filter or hook that the repository names", async () => {
    const root = makeProject({ ".gitattributes": "* filter=x\n", f: "a", g: "a" });
    const target = makeTarget(root);
    // What this look learns of the configuration must not outlast a change to it.
    await take(target);
    for (const key of ["core.fsmonitor", "filter.x.clean", "filter.x.smudge"])
      git(root, "config", key, "touch .git/ran; cat");
    git(root, "config", "filter.x.required", "true");
    hook(root, "post-index-change", "touch .git/ran");
    utimesSync(join(root, "g"), 1000, 1000);
    const earlier = await take(target);
    putFiles(root, { f: "b" });
    assert.deepEqual(await since(target, earlier), ["modified f diff"]);
    assert.equal(String(await earlierContent(target, earlier, "f")), "a");
    assert.equal(await standingOf(root, "f"), "uncommitted");
    assert.ok(!existsSync(join(root, ".git/ran")));
  });
});
