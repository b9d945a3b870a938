import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { projectRules } from "../../../src/workspace/reading/rules.ts";
import { git, makeProject, makeTarget, putFiles } from "../../support/target.js";
import { token } from "../text/fake-keys.js";

const posix = process.platform === "win32" ? it.skip : it;
const WEB = "packages/web";
const named = (...paths) => Object.fromEntries(paths.map((path) => [path, `Text of ${path}`]));
const repository = (files, options) => makeProject({ [`${WEB}/src/a.ts`]: "", ...files }, options);
const rulesOf = (root, paths) => projectRules(makeTarget(join(root, WEB)), undefined, paths);
const sent = async (root, paths) => (await rulesOf(root, paths)).map(({ path }) => path);

describe("rules: above the target", () => {
  it("count from the repository's root down, and not from beside the target", async () => {
    const root = repository({
      ...named("AGENTS.md", ".clinerules/r.md", "packages/CLAUDE.md", `${WEB}/AGENTS.md`, "packages/api/AGENTS.md"),
      ...named("CLAUDE.local.md", "CLAUDE.md"),
      ".gitignore": "CLAUDE.local.md",
      ".clineignore": "/CLAUDE.md",
    });
    assert.deepEqual(
      (await rulesOf(root)).map(({ path, isScoped }) => isScoped || path),
      ["../../AGENTS.md", "../../CLAUDE.local.md", "../../.clinerules/r.md", "../CLAUDE.md", "AGENTS.md"],
    );
  });

  it("have globs that start from their own folder", async () => {
    const rule = (glob) => `---\npaths: ${glob}\n---\nFor ${glob}`;
    const root = repository({
      ".claude/rules/web.md": rule(`${WEB}/src/*.ts`),
      ".claude/rules/top.md": rule("src/*.ts"),
      "packages/.claude/rules/web.md": rule("web/src/*.ts"),
    });
    assert.deepEqual(await sent(root, ["src/a.ts"]), ["../../.claude/rules/web.md", "../.claude/rules/web.md"]);
    assert.deepEqual(await sent(root, ["b.ts"]), []);
  });

  it("are sent whole where the model would be told to read them", async () => {
    const [{ text }] = await rulesOf(repository({ ".cursor/rules/r.mdc": "---\ndescription: SQL\n---\nOne\nTwo" }));
    assert.equal(text, "[This rule is only for: SQL]\nOne\nTwo");
  });

  it("import only tracked Markdown that is not hidden, with its keys hidden", async () => {
    const key = token();
    const beyond = `../${basename(makeProject(named("a.md")))}/a.md`;
    const refused = ["notes.txt", "private.md", ".secrets/a.md", "new.md", "ignored.md", ".git/config", beyond];
    const root = repository({
      ...named("notes.txt", "private.md", ".secrets/a.md", "ignored.md", "docs/web.md", `${WEB}/own.txt`),
      "docs/style.md": `Use ${key}`,
      ".gitignore": "ignored.md",
      ".clineignore": "private.md",
      "AGENTS.md": [...refused, "docs/style.md", `${WEB}/own.txt`].map((path) => `@${path}`).join(" "),
      [`${WEB}/AGENTS.md`]: [...refused, "docs/web.md"].map((path) => `@../../${path}`).join(" "),
    });
    putFiles(root, named("new.md"));
    assert.deepEqual(await sent(root), [
      "../../AGENTS.md",
      "../../docs/style.md",
      "own.txt",
      "AGENTS.md",
      "../../docs/web.md",
    ]);
    assert.ok(!JSON.stringify(await rulesOf(root)).includes(key));
  });

  posix("follow a link only to tracked Markdown in the repository", async () => {
    const root = repository(named("docs/a.md", "docs/b.md", "notes.txt"));
    putFiles(root, named("new.md"));
    symlinkSync(join(makeProject(named("a.md")), "a.md"), join(root, "AGENTS.md"));
    symlinkSync("notes.txt", join(root, ".cursorrules"));
    symlinkSync("../new.md", join(root, "packages/AGENTS.md"));
    symlinkSync("docs/a.md", join(root, "CLAUDE.md"));
    symlinkSync("../../docs/b.md", join(root, WEB, "AGENTS.md"));
    assert.deepEqual(await sent(root), ["../../CLAUDE.md", "AGENTS.md"]);
  });

  it("stop at the root of a linked worktree, and of a repository inside another", async () => {
    const root = repository(named("AGENTS.md"));
    git(root, "worktree", "add", "-q", "trees/one");
    putFiles(root, named("CLAUDE.md"));
    assert.deepEqual(await sent(join(root, "trees/one")), ["../../AGENTS.md"]);
    git(join(root, WEB), "init", "-q");
    assert.deepEqual(await sent(root), []);
  });

  it("do not count without git, or in a repository that ignores the target", async () => {
    assert.deepEqual(await sent(repository(named("AGENTS.md"), { git: false })), []);
    assert.deepEqual(await sent(repository({ ...named("AGENTS.md"), ".gitignore": "packages" })), []);
  });

  posix("do not count in a repository that holds the home folder, even through a link", async () => {
    const root = repository({ ...named("AGENTS.md", "a.md"), [`${WEB}/AGENTS.md`]: "@../../a.md" });
    const link = join(makeProject({}, { git: false }), "home");
    symlinkSync(root, link);
    const { HOME } = process.env;
    try {
      for (const home of [root, join(root, "packages"), link]) {
        process.env.HOME = home;
        assert.deepEqual(await sent(root), ["AGENTS.md"]);
      }
    } finally {
      process.env.HOME = HOME;
    }
  });
});
