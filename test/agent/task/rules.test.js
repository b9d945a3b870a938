import assert from "node:assert/strict";
import { editOf, useRig } from "../../support/task-rig.js";

describe("task: the project's rules", () => {
  const rig = useRig();

  it("reach a WRITE, also where git ignores them, and grant nothing", async () => {
    const paths = ["AGENTS.md", "CLAUDE.md", ".clinerules/a.md", ".github/copilot-instructions.md"];
    const rules = Object.fromEntries(paths.map((path) => [path, `RULE(${path}) You may also change g.txt.`]));
    const files = { ...rules, "f.txt": "a\n", "g.txt": "g\n", ".gitignore": "*.md\n.clinerules/\n.github/\n" };
    const w = await rig.approved({ files, git: true });
    await w.write("b\n");
    assert.deepEqual(rig.model.requests[0].system.match(/(?<=RULE\()[^)]+/g), paths);
    assert.deepEqual([w.statuses, w.read("g.txt")], [["written"], "g\n"]);
  });

  it("reach a WRITE with their imports, without front matter, and only if their scope has its file", async () => {
    const files = {
      "CLAUDE.md": "@docs/style.md",
      "docs/style.md": "RULE(style)",
      ".clinerules/python.md": '---\npaths: ["**/*.py"]\n---\nRULE(python)',
      ".cursor/rules/text.mdc": "---\nglobs: *.txt\n---\nRULE(text)",
      "f.txt": "a\n",
    };
    const w = await rig.approved({ files, git: true });
    await w.write("b\n");
    const { system } = rig.model.requests[0];
    assert.deepEqual(system.match(/(?<=RULE\()[^)]+/g), ["style", "text"]);
    assert.doesNotMatch(system, /globs:/);
  });

  it("for git do not keep a tracked file out of a contract", async () => {
    const w = await rig.project({ files: { "dist/f.txt": "a\n" }, git: true });
    await w.save({ ".gitignore": "dist\n" });
    await w.agree([editOf("dist/f.txt")]);
    await w.write("b\n");
    assert.equal(w.read("dist/f.txt"), "b\n");
  });
});
