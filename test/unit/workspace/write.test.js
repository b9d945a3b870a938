import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { limits } from "../../../src/limits.ts";
import { clearLeftovers } from "../../../src/workspace/files/prepare.ts";
import { assertWritable, fingerprint, hashOf, snapshot } from "../../../src/workspace/files/snapshot.ts";
import { makeProject } from "../../support/target.js";
import { writeOne } from "../../support/write-one.js";

const posix = process.platform === "win32" ? it.skip : it;
const writer = fileURLToPath(new URL("../../support/writer.js", import.meta.url));

describe("writing a project file", () => {
  let root;
  const at = (path) => join(root, path);
  const read = (path) => fs.readFileSync(at(path), "utf8");
  const tree = () => fs.readdirSync(root, { recursive: true }).sort();
  const write = async (path, content, more = {}) =>
    writeOne({
      root,
      path,
      expected: "expected" in more ? more.expected : await fingerprint(root, path),
      bytes: content === null ? null : Buffer.from(content),
      isUnsaved: () => false,
      ...more,
    });
  /** Acts once the new bytes are staged, just before they would land. */
  const late = (act) => () => tree().some((name) => name.endsWith(".new")) && act() === true;

  beforeEach(() => {
    root = makeProject({ "f.txt": "a\n" }, { git: false });
  });

  it("replaces, empties, fills and deletes, leaving nothing else", async () => {
    for (const content of ["b\n", "", "c"]) {
      await write("f.txt", content);
      assert.equal(read("f.txt"), content);
      assert.deepEqual(tree(), ["f.txt"]);
    }
    await write("f.txt", null);
    assert.deepEqual(tree(), []);
  });

  for (const path of ["new/deep/big.txt", "文档/a b#1%.md", "app/[id]/(shop)/-x.tsx", `long/${"n".repeat(255)}`]) {
    it(`creates and undoes ${path.slice(0, 30)}`, async () => {
      const before = await snapshot(root, path);
      assert.deepEqual(before, { hash: null, bytes: null, missingDirectory: path.split("/")[0] });
      await write(path, "x".repeat(300_000));
      assert.equal(read(path).length, 300_000);
      assert.equal(fs.statSync(at(path)).nlink, 1);
      await write(path, null, { prune: before.missingDirectory });
      assert.deepEqual(tree(), ["f.txt"]);
    });
  }

  it("prunes only folders that it made and that are empty", async () => {
    fs.mkdirSync(at("mine"));
    await write("mine/a/b/x", "x");
    await write("mine/a/b/x", null, { prune: "mine/a" });
    assert.deepEqual(tree(), ["f.txt", "mine"]);
    await write("mine/a/x", "x");
    fs.writeFileSync(at("mine/a/later"), "work");
    await write("mine/a/x", null, { prune: "mine/a" });
    assert.equal(read("mine/a/later"), "work");
  });

  it("refuses a file that changed, appeared or vanished", async () => {
    const expected = await hashOf(Buffer.from("other"));
    await assert.rejects(write("f.txt", "b", { expected }), /has changed/);
    await assert.rejects(write("f.txt", null, { expected }), /has changed/);
    await assert.rejects(write("f.txt", "b", { expected: null }), /has changed/);
    await assert.rejects(write("gone.txt", "b", { expected }), /has changed/);
    assert.deepEqual([tree(), read("f.txt")], [["f.txt"], "a\n"]);
  });

  it("keeps a save that lands while the new bytes are being staged", async () => {
    for (const path of ["f.txt", "new.txt"]) {
      const isUnsaved = late(() => fs.writeFileSync(at(path), "z\n"));
      await assert.rejects(write(path, "b\n", { isUnsaved }), /has changed/);
      assert.equal(read(path), "z\n");
    }
    assert.deepEqual(tree(), ["f.txt", "new.txt"]);
  });

  it("refuses an unsaved buffer, even one typed in at the last moment", async () => {
    await assert.rejects(write("f.txt", null, { isUnsaved: (path) => path === at("f.txt") }), /unsaved changes/);
    await assert.rejects(write("f.txt", "b", { isUnsaved: late(() => true) }), /unsaved changes/);
    await assert.rejects(write("new/x", "b", { isUnsaved: late(() => true) }), /unsaved changes/);
    assert.deepEqual([tree(), read("f.txt")], [["f.txt"], "a\n"]);
  });

  it("refuses a read-only file, a directory and a size past the limit", async () => {
    fs.mkdirSync(at("dir"));
    await assert.rejects(write("dir", "b"), /is a directory/);
    await assert.rejects(write("f.txt/x", "b"), /f.txt is a file/);
    await assert.rejects(write("f.txt", Buffer.alloc(limits.fileBytes + 1)), /over the limit/);
    fs.chmodSync(at("f.txt"), 0o444);
    await assert.rejects(assertWritable(root, "f.txt"), /read-only/);
    await assert.rejects(write("f.txt", "b"), /read-only/);
    await assert.rejects(write("f.txt", null), /read-only/);
    assert.equal(read("f.txt"), "a\n");
  });

  for (const path of [
    ...["../x", ".git/config", ".GIT/config", "sub/.git/hooks/x", ".git", ".git./x", ".git /x", "GIT~1/x"],
    ...[".git::$INDEX_ALLOCATION/x", ".g\u200cit/x", "sub\\.git\\x", "a\nb", "a\0b", "a\u001b[0m", "a\u202etxt.exe"],
  ]) {
    it(`never writes ${encodeURI(path)}`, async () => {
      await assert.rejects(write(path, "x", { expected: null }), /outside the target|git's own|control character/);
      assert.deepEqual(tree(), ["f.txt"]);
    });
  }

  it("never writes a repository that is kept under another name", async () => {
    fs.mkdirSync(at("meta"));
    fs.writeFileSync(at(".git"), "gitdir: meta\n");
    await assert.rejects(write("meta/config", "x", { expected: null }), /git's own/);
  });

  posix("refuses a path that has come to lead elsewhere", async () => {
    const outside = makeProject({ "x.txt": "a\n" }, { git: false });
    const expected = await fingerprint(root, "f.txt");
    fs.symlinkSync("f.txt", at("link"));
    fs.symlinkSync(outside, at("out"));
    fs.symlinkSync(join(outside, "absent"), at("dangling"));
    await assert.rejects(write("link", "b", { expected }), /now leads to f.txt/);
    await assert.rejects(write("out/x.txt", "b", { expected }), /outside the target/);
    await assert.rejects(write("dangling", "b", { expected: null }), /outside the target/);
    const isUnsaved = late(() => fs.symlinkSync(outside, at("new")));
    await assert.rejects(write("new/y.txt", "b", { isUnsaved }), /outside the target/);
    assert.deepEqual([fs.readdirSync(outside), read("out/x.txt"), read("f.txt")], [["x.txt"], "a\n", "a\n"]);
  });

  posix("keeps mode, owner and symbolic links, and restores a deleted file's mode", async () => {
    if (process.getuid() === 0) fs.chownSync(at("f.txt"), 1234, 4321);
    fs.chmodSync(at("f.txt"), 0o2775);
    fs.symlinkSync("f.txt", at("link"));
    const identity = () => ["mode", "uid", "gid"].map((key) => fs.statSync(at("f.txt"))[key]);
    const before = identity();
    await write("f.txt", "b\n");
    assert.deepEqual([identity(), read("link"), fs.readlinkSync(at("link"))], [before, "b\n", "f.txt"]);
    const { mode } = await snapshot(root, "f.txt");
    await write("f.txt", null);
    await write("f.txt", "b\n", { mode });
    assert.equal(identity()[0], before[0]);
  });

  it("keeps hard links", async () => {
    fs.linkSync(at("f.txt"), at("twin"));
    for (const content of ["longer than before\n", "b"]) {
      await write("f.txt", content);
      assert.deepEqual([read("f.txt"), read("twin"), tree()], [content, content, ["f.txt", "twin"]]);
      assert.equal(fs.statSync(at("f.txt")).nlink, 2);
    }
  });

  posix("loses nothing when no more can be written", () => {
    for (const path of ["f.txt", "new/deep/x"]) {
      const args = ["-c", 'ulimit -f 16; exec "$@"', "sh", process.execPath, writer, root, path, "300000"];
      assert.match(spawnSync("/bin/sh", args, { encoding: "utf8" }).stdout, /could not be written: .*size/);
      assert.deepEqual([tree(), read("f.txt")], [["f.txt"], "a\n"]);
    }
  });

  if (process.platform === "linux" && process.getuid() === 0) {
    it("loses nothing on a full disk, hard links included", async function () {
      // Where mounting is not allowed, the size limit above stands in for a full disk.
      if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=64k", "tmpfs", root]).status !== 0) return this.skip();
      try {
        fs.writeFileSync(at("f.txt"), "a\n");
        await assert.rejects(write("f.txt", "x".repeat(100_000)), /disk is full/);
        await assert.rejects(write("new/deep/x", "x".repeat(100_000)), /disk is full/);
        fs.linkSync(at("f.txt"), at("twin"));
        await assert.rejects(write("f.txt", "x".repeat(40_000)), /disk is full/);
        assert.deepEqual([tree(), read("f.txt"), read("twin")], [["f.txt", "twin"], "a\n", "a\n"]);
        assert.equal(fs.statSync(at("f.txt")).nlink, 2);
      } finally {
        spawnSync("umount", [root]);
      }
    });
  }

  for (const kind of ["plain", "hard-linked", "group-writable", "new"]) {
    it(`leaves a ${kind} file whole when killed at any step`, async () => {
      const path = kind === "new" ? "new/x" : "f.txt";
      const seen = new Set();
      for (let step = 1; ; step++) {
        root = makeProject({ "f.txt": "a\n" }, { git: false });
        if (kind === "hard-linked") fs.linkSync(at("f.txt"), at("twin"));
        // Without the system's programs the access cannot be copied, so the file is overwritten in place.
        const env = kind === "group-writable" ? { PATH: root } : process.env;
        fs.chmodSync(at("f.txt"), 0o660);
        const { mode } = fs.statSync(at("f.txt"));
        const { stdout } = spawnSync(process.execPath, [writer, root, path, "8", String(step)], {
          encoding: "utf8",
          env,
        });
        if (stdout === "written") break;
        assert.equal(stdout, "");
        const content = () => (fs.existsSync(at(path)) ? read(path) : null);
        const found = content();
        seen.add(found);
        await clearLeftovers(root, path);
        assert.deepEqual([content(), fs.statSync(at("f.txt")).mode], [found, mode]);
        assert.ok(!tree().some((name) => name.includes(".task-contract")));
        if (kind === "hard-linked") assert.deepEqual([read("twin"), fs.statSync(at("twin")).nlink], [found, 2]);
      }
      assert.deepEqual([...seen], [kind === "new" ? null : "a\n", "xxxxxxxx"]);
    });
  }

  it("fingerprints what a snapshot hashes, and notices a change that keeps size and time", async () => {
    fs.utimesSync(at("f.txt"), 1000, 1000);
    const first = await fingerprint(root, "f.txt");
    assert.equal(first, (await snapshot(root, "f.txt")).hash);
    fs.writeFileSync(at("f.txt"), "b\n");
    fs.utimesSync(at("f.txt"), 1000, 1000);
    assert.notEqual(await fingerprint(root, "f.txt"), first);
    fs.mkdirSync(at("dir"));
    assert.deepEqual([await fingerprint(root, "dir"), await fingerprint(root, "absent")], ["directory", null]);
    fs.truncateSync(at("f.txt"), limits.fileBytes + 1);
    await assert.rejects(snapshot(root, "f.txt"), /over the limit of 20 MB/);
  });

  posix("forgets a remembered hash when the file changes, or its folder becomes a link", async () => {
    fs.mkdirSync(at("dir"));
    fs.writeFileSync(at("dir/g.txt"), "a\n");
    const both = () => Promise.all(["f.txt", "dir/g.txt"].map((path) => fingerprint(root, path)));
    // Only a file that has rested this long is remembered.
    await new Promise((resolve) => setTimeout(resolve, 2100));
    assert.deepEqual(await both(), await both());
    fs.writeFileSync(at("f.txt"), "b\n");
    fs.renameSync(at("dir"), at("moved"));
    fs.symlinkSync("moved", at("dir"));
    assert.deepEqual(await both(), [await hashOf(Buffer.from("b\n")), "link"]);
  });
});
