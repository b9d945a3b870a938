import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import iconv from "iconv-lite";

const boms = { utf8bom: [0xef, 0xbb, 0xbf], utf16le: [0xff, 0xfe], utf16be: [0xfe, 0xff] };
let scratch;

export function makeTarget(root, overrides = {}) {
  return { root, ripgrep: rgPath, readable: [], codec: nodeCodec(), ownKeys: async () => [], ...overrides };
}

/** A temporary folder holding `files` (path: text or bytes). It is removed when the process exits. */
export function makeProject(files = {}, { git: withGit = true } = {}) {
  if (!scratch) {
    scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "task-contract-")));
    process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));
  }
  const root = mkdtempSync(join(scratch, "project-"));
  putFiles(root, files);
  if (withGit) {
    git(root, "init", "-q", "-b", "main", "--template=");
    writeFileSync(
      join(root, ".git/config"),
      "[user]\nname = Test\nemail = test@example.invalid\n[commit]\ngpgsign = false\n" +
        "[core]\nautocrlf = false\nhooksPath = .git/hooks\n",
      { flag: "a" },
    );
    for (const folder of ["hooks", "info"]) mkdirSync(join(root, ".git", folder));
    git(root, "add", "-A");
    git(root, "commit", "-q", "--allow-empty", "-m", "Start");
  }
  return root;
}

export function putFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

export const hook = (root, name, script) =>
  writeFileSync(join(root, ".git/hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

export function git(root, ...args) {
  // Under a git hook these variables would point every command at the outer repository.
  const env = { ...process.env, GIT_DIR: undefined, GIT_INDEX_FILE: undefined, GIT_WORK_TREE: undefined };
  return execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" });
}

/** The editor's codec outside the editor: a BOM decides the encoding, otherwise `files.encoding` does. */
export function nodeCodec(defaultEncoding = "utf8") {
  const iconvName = (encoding) => (encoding === "utf8bom" ? "utf8" : encoding);
  return {
    async encodingOf(_path, bytes) {
      const marked = Object.keys(boms).find((name) => boms[name].every((byte, index) => bytes[index] === byte));
      return marked ?? defaultEncoding;
    },
    async view(path, bytes) {
      return this.decode(bytes, await this.encodingOf(path, bytes));
    },
    async decode(bytes, encoding) {
      if (!encoding.startsWith("utf16") && bytes.subarray(0, 512).includes(0)) throw new Error("The file is binary");
      return iconv.decode(bytes, iconvName(encoding));
    },
    async encode(text, encoding) {
      return iconv.encode(text, iconvName(encoding), { addBOM: encoding in boms });
    },
  };
}
