import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, readdirSync, statSync } from "node:fs";
import { editOf, useRig } from "../../support/task-rig.js";

const python = (code, ...args) =>
  execFileSync("python3", ["-c", `import os, sys\n${code}`, ...args], { encoding: "utf8" });
const linux = process.platform === "linux" && spawnSync("python3", ["-c", ""]).status === 0 ? describe : describe.skip;

/** Gives one more user access, and the group none. The entries are owner, that user, group, mask and others. */
function share(path, user, kind = "access") {
  const entries = `(1, 7, -1), (2, 6, ${user}), (4, 0, -1), (16, 6, -1), (32, 0, -1)`;
  python(
    `import struct
os.setxattr(sys.argv[1], "system.posix_acl_${kind}", struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *e) for e in [${entries}]))
os.setxattr(sys.argv[1], "user.note", b"${user}")`,
    path,
  );
  if (process.getuid() === 0) chownSync(path, user + 1, user + 2);
}

function accessOf(path) {
  const { mode, uid, gid } = statSync(path);
  const attributes = python("print(sorted((n, os.getxattr(sys.argv[1], n)) for n in os.listxattr(sys.argv[1])))", path);
  return { mode, uid, gid, attributes };
}

linux("task: who may read a file does not change", () => {
  const rig = useRig();
  const move = (from, path, change = "") => ({ path, action: "move", from, change });
  const files = { a: "a\n", b: "b\n", "dir/c": "c\n", "dir/plain": "p\n" };

  async function drafted(entries, ...contents) {
    const w = await rig.project({ files });
    await w.agree(entries);
    await w.draft(...contents);
    for (const [at, path] of ["a", "b", "dir/c"].entries()) share(w.at(path), 1000 + 10 * at);
    chmodSync(w.at("dir/plain"), 0o640);
    share(w.at("dir"), 2000, "default");
    return w;
  }
  const access = (w, paths) => paths.map((path) => accessOf(w.at(path)));
  const deletion = (path) => ({ path, action: "delete", change: "" });

  for (const [what, entries, contents, places] of [
    ["an edit", [editOf("a"), editOf("dir/plain")], ["A\n", "P\n"], { a: "a", "dir/plain": "dir/plain" }],
    ["a deletion", [deletion("a"), deletion("dir/plain")], [], {}],
    [
      "a move",
      [move("a", "dir/new", "Shout"), move("dir/plain", "out")],
      ["A\n"],
      { a: "dir/new", "dir/plain": "out" },
    ],
    ["a swap", [move("a", "b"), move("b", "a")], [], { a: "b", b: "a" }],
    ["a move that empties a folder", [move("dir/c", "c"), move("dir/plain", "p")], [], { "dir/c": "c" }],
  ]) {
    it(`after ${what}, a restart and Undo`, async () => {
      const w = await drafted(entries, ...contents);
      const all = ["dir", ...Object.keys(files)];
      const [before, moved] = [access(w, all), access(w, Object.keys(places))];
      await w.act("applyAll");
      assert.deepEqual(access(w, Object.values(places)), moved);
      await (await w.restart()).act("undoTask");
      assert.deepEqual([access(w, all), w.read("a")], [before, "a\n"]);
    });
  }

  it("when the mode changes after a move is drafted, or after it is applied", async () => {
    const w = await rig.project({ files });
    await w.agree([move("a", "new")]);
    await w.draft();
    chmodSync(w.at("a"), 0o600);
    await w.act("applyAll");
    assert.equal(statSync(w.at("new")).mode & 0o777, 0o600);
    chmodSync(w.at("new"), 0o700);
    await w.act("undo");
    assert.equal(statSync(w.at("a")).mode & 0o777, 0o700);
  });

  it("in the temporary file, nor when a batch is taken back halfway", async () => {
    const w = await drafted([editOf("dir/plain"), editOf("a")], "P\n", "A\n");
    const before = accessOf(w.at("dir/plain"));
    const temporary = [];
    w.editor.unsaved.has = (path) => {
      for (const name of readdirSync(w.at("dir")))
        if (name.startsWith(".")) temporary.push(accessOf(w.at(`dir/${name}`)));
      return path === w.at("a") && w.read("dir/plain") === "P\n";
    };
    await w.refuses(/unsaved changes/, "applyAll");
    assert.deepEqual([w.read("dir/plain"), temporary.length > 0], ["p\n", true]);
    for (const each of [...temporary, accessOf(w.at("dir/plain"))]) assert.deepEqual(each, before);
  });

  it("after an edit on a system with no program to copy an ACL", async () => {
    const w = await drafted([editOf("a")], "A\n");
    const [before, { PATH }] = [accessOf(w.at("a")), process.env];
    process.env.PATH = w.root;
    await w.act("applyAll").finally(() => Object.assign(process.env, { PATH }));
    assert.deepEqual([w.read("a"), accessOf(w.at("a"))], ["A\n", before]);
  });
});
