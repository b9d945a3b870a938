import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeProject } from "../../test/support/target.js";

/** Few enough that a search's answer is not cut, which would end it early. */
export const matches = 50;

/** A repository of 100,000 files, some of which call `rareName`. */
export function makeTree() {
  const root = makeProject();
  writeFileSync(join(root, ".gitignore"), "node_modules/\ndist/\n*.log\n");
  const body = "export function ordinary(value) {\n  return value + 1;\n}\n".repeat(20);
  for (let folder = 0; folder < 5000; folder++) {
    const directory = join(root, `package-${folder % 97}`, "src", `part-${folder}`);
    mkdirSync(directory, { recursive: true });
    for (let file = 0; file < 20; file++) {
      const isMatch = file === 0 && folder % (5000 / matches) === 0;
      writeFileSync(join(directory, `file-${file}.js`), isMatch ? `${body}rareName();\n` : body);
    }
  }
  return root;
}
