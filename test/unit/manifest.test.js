import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const root = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(root, path), "utf8");
const { contributes, icon } = JSON.parse(read("package.json"));
const short = (id) => id.replace("taskContract.", "");
const commands = contributes.commands.map(({ command }) => short(command));
const settings = Object.entries(contributes.configuration.properties);

/** The first cells of a page's first table. */
const documented = (page) =>
  [.../^\|[\s\S]*?\n\n/m.exec(read(page))[0].matchAll(/^\| `([\w.]+)`/gm)].map((match) => match[1]).sort();

describe("the manifest", () => {
  it("has the commands and settings of the docs", () => {
    assert.deepEqual(documented("docs/commands.md"), commands.toSorted());
    assert.deepEqual(documented("docs/settings.md"), settings.map(([id]) => short(id)).sort());
  });

  it("has the commands of the command table", () => {
    const table = /^ {2}return \{\n {4}new:[\s\S]*/m.exec(read("src/vscode/commands/commands.ts"))[0];
    const names = [...table.matchAll(/^ {4}(?:async )?(\w+)[:(]/gm)].map((match) => match[1]);
    assert.deepEqual(names, commands);
  });

  it("names only its own commands in menus, keys and links", () => {
    const used = [...JSON.stringify(contributes).matchAll(/command(?:":"|:)taskContract\.([\w.]+)/g)].map(
      (match) => match[1],
    );
    assert.deepEqual(
      [...new Set(used)].filter((name) => !commands.includes(name)),
      ["sidebar.focus"],
    );
  });

  it("describes every setting, and lets a repository set only the instructions", () => {
    assert.deepEqual(
      settings.filter(([, setting]) => !setting.markdownDescription || !setting.type),
      [],
    );
    assert.deepEqual(
      settings.filter(([, { scope }]) => scope !== "machine").map(([id]) => short(id)),
      ["instructions"],
    );
  });

  it("names files that exist, as the docs do", () => {
    const pages = ["README.md", ...globSync("docs/*.md", { cwd: root })];
    const links = pages.flatMap((page) =>
      [...read(page).matchAll(/\]\(([\w./-]+)[#)]/g)].map((match) => join(dirname(page), match[1])),
    );
    const media = contributes.walkthroughs.flatMap(({ steps }) => steps.map((step) => step.media.markdown));
    assert.deepEqual(
      [icon, ...media, ...links].filter((path) => !existsSync(join(root, path))),
      [],
    );
  });
});
