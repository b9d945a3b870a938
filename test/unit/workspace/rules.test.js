import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { projectRules } from "../../../src/workspace/reading/rules.ts";
import { visibilityOf } from "../../../src/workspace/reading/visibility.ts";
import { makeProject, makeTarget, putFiles } from "../../support/target.js";
import { token } from "../text/fake-keys.js";

const posix = process.platform === "win32" ? it.skip : it;
const project = (files, options = { git: false }) => makeTarget(makeProject(files, options));
const named = (paths) => Object.fromEntries(paths.map((path) => [path, `Text of ${path}`]));
const sent = async (target, paths) => (await projectRules(target, undefined, paths)).map(({ path }) => path);
const scoped = async (target, paths) =>
  (await projectRules(target, undefined, paths)).map(({ path, isScoped }) => [path, isScoped]);

function link({ root }, path, destination) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(destination, join(root, path));
}

const CLAUDE = ".claude/rules/r.md";
const CLINE = ".clinerules/r.md";
const CURSOR = ".cursor/rules/r.mdc";
const COPILOT = ".github/instructions/r.instructions.md";

describe("rules: places", () => {
  const ALWAYS = '---\nalwaysApply: true\napplyTo: "**"\n---\n';
  const atRoot = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/x/r.md", "CLAUDE.local.md", CLINE];
  atRoot.push(".cline/rules/r.txt", ".cursorrules", CURSOR, ".github/copilot-instructions.md", COPILOT);
  const nested = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", CLAUDE, "CLAUDE.local.md", CURSOR].map(
    (p) => `a/${p}`,
  );
  const beside = [".claude/settings.local.json", ".claude/commands/c.md", ".claude/rules/run.sh", ".cursor/mcp.json"];
  beside.push(".cursor/rules/r.md", ".cline/skills/s.md", ".github/instructions/r.md", "a/.claude/notes.md");
  beside.push(`a/${CLINE}`, "a/.cursorrules", "lib/CLAUDE.md", `lib/${CURSOR}`, ".claude/worktrees/w/CLAUDE.md");
  const files = Object.fromEntries([...atRoot, ...nested, ...beside, "b/CLAUDE.md"].map((p) => [p, ALWAYS + p]));

  it("sends the root's rules, then those on the way to the files, without front matter", async () => {
    assert.deepEqual(await projectRules(project(files), undefined, ["./a/deep/x.ts", "../b/x.ts", "/b/x.ts"]), [
      ...atRoot.map((path) => ({ path, text: path, isScoped: false })),
      ...nested.map((path) => ({ path, text: path, isScoped: true })),
    ]);
  });

  it("sends them where git ignores them, and opens nothing beside them", async () => {
    const ignored = { ".gitignore": ".c*\n.github\n*.md\nlib\n", ".claude/.gitignore": "!settings.local.json" };
    const target = project({ ...files, ...ignored }, { git: true });
    assert.deepEqual(await sent(target, ["a/x", "lib/x"]), [...atRoot, ...nested]);
    const visibility = await visibilityOf(target);
    for (const path of beside) assert.equal(await visibility.verdictOf(path), "ignored", path);
  });

  it("sends none that .clineignore names", async () => {
    assert.deepEqual(await sent(project({ ...files, ".clineignore": ".c*\n.github\n*.md" }), ["a/x"]), []);
  });

  it("loads no ignore rules in a project without rules", async () => {
    const target = project({ "a/x.ts": "" });
    Object.defineProperty(target, "readable", { get: () => assert.fail("The visibility was made") });
    assert.deepEqual(await sent(target, ["a/x.ts"]), []);
  });

  it("takes all of a large folder that apply", async () => {
    const many = (name, start) =>
      Array.from({ length: 55 }, (_, index) => [`.clinerules/${name}${index}.md`, `${start}${name}${index}`]);
    const paths = await sent(project(Object.fromEntries([...many("a", "---\npaths: [x]\n---\n"), ...many("b", "")])));
    assert.deepEqual([paths.length, paths[0]], [55, ".clinerules/b0.md"]);
  });

  it("gives room to the main files first", async () => {
    const main = `@big.md ${"a".repeat(792)}`;
    const target = project({ "CLAUDE.md": main, "big.md": "b".repeat(5000), ".cursorrules": "c".repeat(5000) });
    const lengths = (await projectRules(target, 1000)).map(({ text }) => text.length);
    assert.deepEqual(lengths, [800, 100, 100]);
  });

  posix("follows linked folders, once each", async () => {
    const target = project(named(["shared/a.md", "more/b.md"]));
    link(target, ".claude/rules", "../shared");
    link(target, "shared/more", "../more");
    for (const name of ["back", "again"]) link(target, `more/${name}`, "../shared");
    for (const name of ["self", "same"]) link(target, `shared/${name}`, ".");
    putFiles(target.root, named(["more/x/y/z/w/v/u/t/c.md"]));
    assert.deepEqual(
      await sent(target),
      ["a.md", "more/b.md", "more/x/y/z/w/v/u/t/c.md"].map((path) => `.claude/rules/${path}`),
    );
  });

  posix("stops in a linked tree after 100 folders", async () => {
    const filler = Array.from({ length: 100 }, (_, index) => `tree/${index}/x`);
    const target = project(named([...filler, "tree/a.md", "tree/0/deep/b.md"]));
    link(target, ".claude/rules/tree", "../../tree");
    assert.deepEqual(await sent(target), [".claude/rules/tree/a.md"]);
  });

  posix("follows no link to what is hidden or outside", async () => {
    const hidden = named([".ssh/a.md", "private/a.md", "mine/a.md", ".env"]);
    const target = project({ ...hidden, ...named([CLAUDE]), ".gitignore": "private", ".clineignore": "mine" });
    for (const name of [".ssh", "private", "mine"]) link(target, `.claude/rules/to${name}`, `../../${name}`);
    link(target, ".claude/rules/env.md", "../../.env");
    link(target, ".claude/rules/out", project(named(["a.md"])).root);
    link(target, ".cline/rules", "../private");
    assert.deepEqual(await sent(target), [CLAUDE]);
  });
});

describe("rules: scopes", () => {
  // The rule, its front matter, files that it is for, and files that it is not for.
  const cases = [
    [CLINE, 'paths: ["**/*.py"]', ["a.py", ".x/a.py"], ["a.js"]],
    [CLINE, "paths:\n  - **/*.py # Python\n  - 'docs/'", ["a/b.py", "docs/a/b.md"], ["a.js"]],
    [".cline/rules/r.md", "paths: [*.py, src/*.{c,h}]", ["a.py", "src/a.h"], ["x/a.py", "src/x/a.c"]],
    [CLAUDE, 'paths:\n- "src/**"\n- "!src/made/**"', ["src/a.ts"], ["src/made/a.ts", "a.ts"]],
    [CLAUDE, "paths: {src,lib}/**/*.ts, /top.js", ["lib/a.ts", "top.js"], ["x/a.ts"]],
    [CLAUDE, 'paths: ["app/(auth)/[id]/*"]', ["app/(auth)/[id]/a.ts"], ["app/auth/[id]/a.ts"]],
    [CLAUDE, `paths: ["!", "[", "${"x".repeat(70_000)}", a.ts]`, ["a.ts"], ["b.ts"]],
    [CURSOR, "description: A: b\nglobs: **/*.ts, **/*.{js,jsx}\nalwaysApply: false", ["a.ts", "x/a.jsx"], ["a.py"]],
    [CURSOR, 'globs: "*.ts", "src/*.c"', ["x/a.ts", "src/a.c"], ["x/src/a.c"]],
    [CURSOR, "globs: !*.md", ["a.ts"], ["x/a.md"]],
    [`p/${CURSOR}`, "globs: src/*.c, p/lib/*.c, *.h", ["p/src/a.c", "p/lib/a.c"], ["src/a.c", "a.h", "p/a.c"]],
    [COPILOT, 'applyTo: "src/*.ts,*.py"', ["src/a.ts", "p/src/a.ts", "x/a.py"], ["a.ts"]],
  ];
  for (const [path, matter, inside, outside] of cases) {
    it(`reads ${JSON.stringify(matter.slice(0, 70))} in ${path}`, async () => {
      const text = `---\n${matter}\n---\n\nRule\n`;
      for (const content of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
        const target = project({ [path]: content });
        for (const file of inside) {
          const rules = await projectRules(target, undefined, [...outside, file]);
          assert.deepEqual(rules, [{ path, text: "Rule\n", isScoped: true }], file);
        }
        assert.deepEqual([await sent(target, outside), await sent(target)], [[], []]);
      }
    });
  }

  const OFFER = (path) => `# Title\n[This rule is for some tasks only. If it bears on yours, read ${path}.]`;
  const WHOLE = "# Title\nRule";
  for (const [path, matter, text] of [
    [CLINE, "author: me", WHOLE],
    [CLINE, "paths:", WHOLE],
    [CLINE, "paths: []"],
    [CLINE, "disabled: true"],
    [CLINE, "enabled: false"],
    [CLAUDE, "", WHOLE],
    [CURSOR, "globs: *.py\nalwaysApply: true", WHOLE],
    [CURSOR, "description: >\n  For migrations\nglobs:\nalwaysApply: false", OFFER(CURSOR)],
    [CURSOR, "description:\nglobs:\nalwaysApply: false"],
    [COPILOT, "applyTo: *", WHOLE],
    [COPILOT, "description: For migrations", OFFER(COPILOT)],
    [COPILOT, "name: By hand"],
  ]) {
    it(`${text ? "sends" : "leaves out"} ${path} with ${JSON.stringify(matter)}, whatever the files`, async () => {
      const target = project({ [path]: `---\n${matter}\n---\n${WHOLE}` });
      for (const paths of [[], ["a.ts"]])
        assert.deepEqual(await projectRules(target, undefined, paths), text ? [{ path, text, isScoped: false }] : []);
    });
  }

  it("keeps prose that stands between horizontal rules", async () => {
    for (const text of ["---\n# Title\n---\nRule", "---\nNote: one\nand two.\n---\nRule", "---\nkey: never closed"])
      assert.equal((await projectRules(project({ "AGENTS.md": text })))[0].text, text);
  });

  it("does not call a text scoped if another rule always sends it", async () => {
    const target = project({ [CLAUDE]: "---\npaths: [a.ts]\n---\nRule", ".cursorrules": "Rule" });
    assert.deepEqual(await scoped(target, ["a.ts"]), [[".cursorrules", false]]);
  });
});

describe("rules: imports", () => {
  it("start from the importing file, go four hops deep, and end a circle", async () => {
    const target = project({
      "CLAUDE.md": "@d/1.md",
      "d/1.md": "@2.md @../CLAUDE.md @1.md",
      "d/2.md": "@e/3.md",
      "d/e/3.md": "@../4.md",
      "d/4.md": "@5.md",
      ...named(["d/5.md", "2.md"]),
    });
    assert.deepEqual(await sent(target), ["CLAUDE.md", "d/1.md", "d/2.md", "d/e/3.md", "d/4.md"]);
  });

  it("count the hops of the shortest way to a file", async () => {
    const files = { "CLAUDE.md": "@a @b", a: "@b", b: "@c", c: "@d", d: "@e", e: "End" };
    assert.deepEqual(await sent(project(files)), Object.keys(files));
  });

  it("are found in prose, but not in code, comments or addresses", async () => {
    const wanted = ["README", "a b.md", "__c__.md", "d.md", "e.md", "f.md", "g.md"];
    const target = project(named([...wanted, "no.md"]));
    const lines = [
      "See @README, @a\\ b.md and (@__c__.md). Ask me@no.md or @nobody. `x @no.md y` <!-- @no.md -->",
      "- list\n    - **@d.md#part**\n\n      ~~~\n      @no.md\n      ~~~",
      "```\n@no.md\n```\n\n    @no.md\n\n<!--\n\n@no.md\n-->",
      `<important>\n@e.md \`x @no.md y\`\n</important>\n\n> @./f.md\n\n@${join(target.root, "g.md").replaceAll(" ", "\\ ")}`,
    ];
    putFiles(target.root, { "CLAUDE.md": lines.join("\n\n") });
    assert.deepEqual(await sent(target), ["CLAUDE.md", ...wanted]);
  });

  it("bring in other files as they are, and look for no imports there", async () => {
    const text = "---\na: 1\n---\n# \nb: see @no.md\n";
    const rules = await projectRules(project({ "AGENTS.md": "@ci.yml", "ci.yml": text, "no.md": "no" }));
    assert.deepEqual(rules.slice(1), [{ path: "ci.yml", text, isScoped: false }]);
  });

  it("share the scope of their rule", async () => {
    const target = project({ [CLAUDE]: "---\npaths: [a.ts]\n---\n@../../d.md", "d.md": "Doc" });
    assert.deepEqual(await sent(target, ["b.ts"]), []);
    assert.deepEqual((await scoped(target, ["a.ts"]))[1], ["d.md", true]);
  });

  it("go one hop from a rule of Cursor's, and none from one of Cline's", async () => {
    const files = {
      [CURSOR]: "---\nalwaysApply: true\n---\n@d.md",
      "d.md": "See @e.md",
      [CLINE]: "@e.md",
      "e.md": "E",
    };
    assert.deepEqual(await sent(project(files)), [CLINE, CURSOR, "d.md"]);
  });

  it("stop at 50 files", async () => {
    const paths = Array.from({ length: 60 }, (_, index) => `${index}.md`);
    const target = project({ ...named(paths), "CLAUDE.md": paths.map((path) => `@${path}`).join("\n") });
    assert.deepEqual(await sent(target), ["CLAUDE.md", ...paths.slice(0, 50)]);
  });

  it("bring in nothing hidden or outside, and no key", async () => {
    const outside = project(named(["a.md"])).root;
    const hidden = [".env", "ignored.md", "mine.md"];
    const mentions = [...hidden, ".git/config", join(outside, "a.md"), `../${basename(outside)}/a.md`, "key.md"];
    const key = token();
    const files = { ...named(hidden), ".gitignore": "ignored.md", ".clineignore": "mine.md", "key.md": `Use ${key}` };
    const target = project({ ...files, "CLAUDE.md": mentions.map((path) => `@${path}`).join("\n") }, { git: true });
    const rules = await projectRules({ ...target, chosen: hidden });
    assert.deepEqual(
      rules.map(({ path }) => path),
      ["CLAUDE.md", "key.md"],
    );
    assert.match(rules[1].text, /^Use \[hidden-key/);
  });

  posix("start from the destination of a linked rule, and follow no link to a secret", async () => {
    const target = project({ "ai/main.md": "@style.md @env.md", ...named(["ai/style.md", ".env"]) });
    link(target, "CLAUDE.md", "ai/main.md");
    link(target, "ai/env.md", "../.env");
    assert.deepEqual(await sent(target), ["CLAUDE.md", "ai/style.md"]);
  });
});
