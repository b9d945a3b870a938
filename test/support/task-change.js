import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../../src/workspace/files/snapshot.ts";
import { commitChange } from "../../src/workspace/git/commit.ts";
import { putFiles } from "./target.js";

/** Writes to a project as a task does, and keeps the record of it that a commit is made from. */
export function taskIn(root) {
  const stored = new Map();
  const contentOf = (path) => (existsSync(join(root, path)) ? readFileSync(join(root, path)) : null);
  function keep(bytes) {
    if (bytes === null) return null;
    stored.set(hashOf(bytes), bytes);
    return hashOf(bytes);
  }
  const task = {
    root,
    writes: new Map(),
    whole: [],
    read: async (hash) => stored.get(hash),
    /** `content` is the new text, null to delete, or a pair: what to replace, and with what. */
    write(path, content, more) {
      const before = keep(contentOf(path));
      const text = Array.isArray(content) ? `${contentOf(path)}`.replace(...content) : content;
      if (text === null) rmSync(join(root, path));
      else putFiles(root, { [path]: text });
      task.writes.set(path, [...(task.writes.get(path) ?? []), { before, after: keep(contentOf(path)), ...more }]);
      return task;
    },
    from: (path) => ({ from: { path, hash: keep(contentOf(path)) } }),
    move: (from, to, edit = ["", ""]) =>
      task.write(to, `${contentOf(from)}`.replace(...edit), task.from(from)).write(from, null),
    commit: (signal = new AbortController().signal) => commitChange(task, "key", "Change", signal),
  };
  return task;
}

const installed = (name) => join(import.meta.dirname, "../../node_modules", name);

/** The files of a project whose pre-commit hook has lint-staged run this script on each staged `.txt` file. */
export const lintStaged = (script) => ({
  "lint.cjs": `const fs = require("node:fs"); for (const file of process.argv.slice(2)) { ${script} }`,
  ".lintstagedrc.json": JSON.stringify({ "*.txt": "node lint.cjs" }),
  ".husky/pre-commit": `"${process.execPath}" "${installed("lint-staged/bin/lint-staged.js")}"\n`,
});

export const installHusky = (root) =>
  execFileSync(process.execPath, [installed("husky/bin.js")], { cwd: root, env: { ...process.env, HUSKY: "1" } });
