import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { changedSince } from "../../../src/workspace/git/changes.ts";
import { standingOf } from "../../../src/workspace/git/standing.ts";
import { earlierContent, survey, surveySchema } from "../../../src/workspace/git/survey.ts";
import { git, hook, makeProject, makeTarget, putFiles } from "../../support/target.js";

describe("surveying changes outside a contract", () => {
  const take = async (target) => surveySchema.parse(JSON.parse(JSON.stringify(await survey(target))));
  const since = async (target, earlier) =>
    (await changedSince(target, earlier)).map(
      ({ path, change, diffable }) => `${change} ${path}${diffable ? " diff" : ""}`,
    );

  const touch = (root, path) => utimesSync(join(root, path), 1000, 1000);
  const addSubmodule = (root, source, path) =>
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", source, path);
  function commitAll(root) {
    git(root, "add", "-A");
    git(
      root,
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.invalid",
      "commit",
      "--no-gpg-sign",
      "-m",
      "Later",
    );
  }
  /** A repository that tracks `dist/dep.txt` and ignores `dist/`. */
  function library() {
    const root = makeProject({ "dist/dep.txt": "a" });
    putFiles(root, { ".gitignore": "dist/\n" });
    commitAll(root);
    return root;
  }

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
        ...(withGit ? ["added ../beside diff"] : []),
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
    assert.deepEqual(await since(target, earlier), ["modified inner/a diff"]);
    assert.equal(String(await earlierContent(target, earlier, "inner/a")), "a");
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
    assert.deepEqual(await since(target, earlier), ["modified f"]);
    assert.equal(await earlierContent(target, earlier, "f"), undefined, "the commit has only what the filter made");
    assert.equal(String(await earlierContent(target, { ...earlier, marks: [] }, "f")), "a");
    assert.equal(await standingOf(root, "f"), "uncommitted");
    assert.ok(!existsSync(join(root, ".git/ran")));
  });

  it("covers the whole repository from a subfolder, through commits and checkouts", async () => {
    const outer = makeProject({
      "a/app/f": "a",
      "lib/dep": "a",
      "lib/dirty": "a",
      "lib/.env": "a",
      ".gitignore": "out",
    });
    const target = makeTarget(join(outer, "a/app"));
    putFiles(outer, { "lib/dirty": "b" });
    const earlier = await take(target);
    putFiles(outer, { "lib/out": "a" });
    touch(outer, "lib/dirty");
    assert.deepEqual(await since(target, earlier), []);

    putFiles(outer, { "lib/dep": "b", "lib/.env": "b", "a/new": "a" });
    const changes = ["modified ../../lib/.env", "modified ../../lib/dep diff", "added ../new diff"];
    assert.deepEqual(await since(target, earlier), changes);
    assert.equal(String(await earlierContent(target, earlier, "../../lib/dep")), "a");
    commitAll(outer);
    assert.deepEqual(await since(target, earlier), changes);
    git(outer, "checkout", "HEAD~");
    assert.deepEqual(await since(target, earlier), ["modified ../../lib/dirty"]);
  });

  it("covers a repository before its first commit, and after it", async () => {
    const outer = makeProject({ "app/f": "a", dep: "a" }, { git: false });
    git(outer, "init");
    const target = makeTarget(join(outer, "app"));
    const earlier = await take(target);
    putFiles(outer, { dep: "b", new: "a" });
    commitAll(outer);
    assert.deepEqual(await since(target, earlier), ["modified ../dep", "added ../new diff"]);
  });

  it("stays in a folder that the repository around it ignores", async () => {
    const outer = makeProject({ ".gitignore": "app/\n", "app/f": "a", dep: "a" });
    const target = makeTarget(join(outer, "app"));
    const earlier = await take(target);
    putFiles(outer, { dep: "b", "app/f": "b" });
    assert.deepEqual(await since(target, earlier), ["modified f"]);
  });

  it("compares a survey that lists no repositories only where it looked", async () => {
    const outer = makeProject({ "app/f": "a", dep: "a" });
    addSubmodule(outer, library(), "app/inner");
    commitAll(outer);
    putFiles(outer, { dep: "changed before the survey", "app/inner/.gitignore": "dist/\n" });
    const target = makeTarget(join(outer, "app"));
    const marks = [["inner/.gitignore", createHash("sha256").update("dist/\n").digest("hex")]];
    const earlier = surveySchema.parse({ head: git(outer, "rev-parse", "HEAD").trim(), marks });
    assert.deepEqual(await since(target, earlier), []);
    putFiles(target.root, { f: "b", "inner/new": "a" });
    assert.deepEqual(await since(target, earlier), ["modified f diff", "added inner/new diff"]);
    assert.equal(String(await earlierContent(target, earlier, "f")), "a");
  });

  const nest = (root) => renameSync(library(), join(root, "inner"));
  for (const [kind, withGit, add] of [
    ["a submodule", true, (root) => [addSubmodule(root, library(), "inner"), commitAll(root)]],
    ["a nested repository", true, nest],
    ["a repository that was added without .gitmodules", true, (root) => [nest(root), commitAll(root)]],
    ["a repository in a plain folder", false, nest],
  ]) {
    it(`sees a file that ${kind} tracks and ignores`, async () => {
      const target = makeTarget(makeProject({ f: "a" }, { git: withGit }));
      const inner = join(target.root, "inner");
      add(target.root);
      const earlier = await take(target);
      const paths = async () => (await changedSince(target, earlier)).map(({ path }) => path);
      putFiles(inner, { "dist/dep.txt": "b", "dist/built": "a" });
      assert.deepEqual(await paths(), ["inner/dist/dep.txt"]);
      commitAll(inner);
      assert.deepEqual(await paths(), ["inner/dist/dep.txt"]);
      putFiles(inner, { "dist/dep.txt": "a" });
      assert.deepEqual(await paths(), []);
      rmSync(inner, { recursive: true });
      assert.deepEqual(await since(target, earlier), ["deleted inner"]);
    });
  }

  it("takes no touch of a filtered file for a change, and runs no filter, in a submodule either", async () => {
    const root = makeProject();
    addSubmodule(root, makeProject(), "inner");
    const folders = [join(root, "inner"), root];
    for (const [at, folder] of folders.entries()) {
      git(folder, "config", `filter.x${at}.clean`, "touch ran; tr a-z A-Z");
      putFiles(folder, { ".gitattributes": `*.bin filter=x${at}\n`, ".gitignore": "ran\n", "f.bin": "a" });
      commitAll(folder);
      // With an old time in the index, git trusts the entry and reports nothing at the survey.
      utimesSync(join(folder, "f.bin"), 500, 500);
      git(folder, "add", "f.bin");
    }
    for (const folder of folders) rmSync(join(folder, "ran"));
    const target = makeTarget(root);
    const earlier = await take(target);
    for (const folder of folders) touch(folder, "f.bin");
    assert.deepEqual(await since(target, earlier), []);
    for (const folder of folders) putFiles(folder, { "f.bin": "A" });
    assert.deepEqual(await since(target, earlier), ["modified f.bin", "modified inner/f.bin"]);
    assert.ok(!folders.some((folder) => existsSync(join(folder, "ran"))));
  });

  it("compares a file with its LFS pointer where the survey has no hash for it", async () => {
    const oid = createHash("sha256").update("large").digest("hex");
    const root = makeProject({ f: `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 5\n` });
    const target = makeTarget(root);
    const earlier = await take(target);
    putFiles(root, { f: "large" });
    assert.deepEqual(await changedSince(target, earlier), []);
    putFiles(root, { f: "LARGE" });
    assert.equal((await changedSince(target, earlier))[0].path, "f");
  });

  it("knows a file that was committed with CRLF under autocrlf", async () => {
    const root = makeProject({ f: "a\r\n" });
    git(root, "config", "core.autocrlf", "true");
    const target = makeTarget(root);
    const earlier = await take(target);
    touch(root, "f");
    assert.deepEqual(await since(target, earlier), []);
    putFiles(root, { f: "longer\r\n" });
    git(root, "add", "f");
    assert.deepEqual(await since(target, earlier), ["modified f diff"]);
    putFiles(root, { f: "a\r\n" });
    assert.deepEqual(await since(target, earlier), []);
  });
});
