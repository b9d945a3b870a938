import assert from "node:assert/strict";
import { existsSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { commitFiles, isUncommitted } from "../../../src/workspace/git.ts";
import { changedSince, earlierContent, survey, surveySchema } from "../../../src/workspace/survey.ts";
import { git, makeProject, makeTarget, putFiles } from "../../support/target.js";

const status = (root) => git(root, "status", "--porcelain", "-uall");
const hook = (root, name, script) =>
  writeFileSync(join(root, ".git/hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const commit = (root, paths, message = "Change", signal = new AbortController().signal) =>
  commitFiles(root, paths, message, signal);

describe("committing a task's files", () => {
  function busyProject() {
    const root = makeProject({ "p/f": "a", "p/gone": "a", "p/i": "a", staged: "a", ".gitignore": ".env\n" });
    putFiles(root, { staged: "b" });
    git(root, "add", "staged");
    putFiles(root, {
      staged: "c",
      "p/f": "b",
      "p/i": "b",
      "p/[id]": "new",
      "p/-文 x": "new",
      "p/.env": "KEY",
      other: "x",
    });
    rmSync(join(root, "p/gone"));
    return root;
  }
  const paths = ["f", "gone", "[id]", "-文 x", ".env", "never"];

  it("commits only those, from a subfolder, with the message as typed", async () => {
    const root = busyProject();
    const message = '-m $(touch x) `x` "q"\n\n# Task ID: T-1';
    assert.equal(await commit(join(root, "p"), paths, message), git(root, "rev-parse", "HEAD").trim());
    assert.equal(git(root, "show", "--format=", "--name-status", "-z"), "A\0p/-文 x\0A\0p/[id]\0M\0p/f\0D\0p/gone\0");
    assert.equal(git(root, "log", "-1", "--format=%B").trim(), message);
    assert.deepEqual([status(root), git(root, "show", ":staged")], [" M p/i\nMM staged\n?? other\n", "b"]);
  });

  it("leaves the index as it was when a hook refuses", async () => {
    const root = busyProject();
    const before = status(root);
    hook(root, "pre-commit", "echo lint failed; exit 1");
    await assert.rejects(commit(join(root, "p"), paths), /hooks refused.*\nlint failed/);
    assert.equal(status(root), before);
  });

  it("can be stopped during a hook, leaving no lock", async () => {
    const root = busyProject();
    const before = status(root);
    hook(root, "pre-commit", "touch .git/started; sleep 60");
    const stop = new AbortController();
    const committing = commit(join(root, "p"), paths, "Change", stop.signal);
    while (!existsSync(join(root, ".git/started"))) await setTimeout(10);
    stop.abort();
    await assert.rejects(committing, /stopped/);
    assert.deepEqual([status(root), existsSync(join(root, ".git/index.lock"))], [before, false]);
  });

  it("makes a repository's first commit", async () => {
    const root = makeProject();
    git(root, "checkout", "--orphan", "fresh");
    putFiles(root, { f: "a" });
    await commit(root, ["f"]);
    assert.equal(git(root, "show", "HEAD:f"), "a");
  });

  it("names what stands in the way", async () => {
    await assert.rejects(commit(makeProject({ f: "a" }, { git: false }), ["f"]), /not in a git repository/);
    const root = makeProject({ f: "a" });
    putFiles(root, { other: "x", "inner/f": "a" });
    await assert.rejects(commit(root, ["f"]), /nothing to commit/);
    await assert.rejects(commit(root, []), /nothing to commit/);
    await assert.rejects(commit(root, ["other"], " \n"), /message is empty/);
    git(join(root, "inner"), "init");
    await assert.rejects(commit(root, ["other", "inner/f"]), /inner\/f belongs to a submodule/);
    git(root, "config", "user.name", "");
    if (!process.env.GIT_AUTHOR_NAME) await assert.rejects(commit(root, ["other"]), /who you are/);
    putFiles(root, { ".git/MERGE_HEAD": git(root, "rev-parse", "HEAD") });
    await assert.rejects(commit(root, ["other"]), /merge is in progress/);
    rmSync(join(root, ".git/MERGE_HEAD"));
    const { PATH } = process.env;
    process.env.PATH = ".";
    await assert
      .rejects(commit(root, ["other"]), /Git is not installed/)
      .finally(() => Object.assign(process.env, { PATH }));
  });

  it("knows which files hold uncommitted work", async () => {
    const root = join(busyProject(), "p");
    await commit(root, ["f"]);
    const answers = await Promise.all(["f", "never", "i", "[id]"].map((path) => isUncommitted(root, path)));
    assert.deepEqual(answers, [false, false, true, true]);
    assert.equal(await isUncommitted(makeProject({ f: "a" }, { git: false }), "f"), false);
  });
});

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
    for (const key of ["core.fsmonitor", "filter.x.clean", "filter.x.smudge"])
      git(root, "config", key, "touch .git/ran; cat");
    git(root, "config", "filter.x.required", "true");
    hook(root, "post-index-change", "touch .git/ran");
    utimesSync(join(root, "g"), 1000, 1000);
    const earlier = await take(target);
    putFiles(root, { f: "b" });
    assert.deepEqual(await since(target, earlier), ["modified f diff"]);
    assert.equal(String(await earlierContent(target, earlier, "f")), "a");
    assert.equal(await isUncommitted(root, "f"), true);
    assert.ok(!existsSync(join(root, ".git/ran")));
  });
});
