import assert from "node:assert/strict";
import { parseReply } from "../../../src/tcaf/reply.ts";
import { fixture } from "./fixtures.js";

describe("an adopt report's list of files, in other forms", () => {
  const report = fixture("adopt.md");
  const pathsOf = (text) => parseReply(text, "adopt").paths;
  const withList = (body) => report.replace(/(?<=file set\n)[^#]*/, `${body}\n\n`);
  const fenced = (text) => `\`\`\`text\n${text}\n\`\`\``;

  for (const title of ["Proposed file set", "Minimal file set", "Recommended files", "Candidate documents"]) {
    it(`is found under "${title}"`, () => {
      const paths = pathsOf(report.replace("Minimal candidate file set", title));
      assert.deepEqual(paths, ["docs/method/project-rules.md", "handbook/task-naming.md", "AGENTS.md"]);
    });
  }

  const drawn = [
    "├── notes/",
    "│   ├── how/",
    "│   │   ├── rules.md   # new, from package.json",
    "│   │   └── names.md (new)",
    "│   ├── old.md (existing)",
    "│   └── brief.md  ← new",
    "│",
    "└── AGENTS.md",
  ].join("\n");
  const trees = {
    drawn: fenced(drawn),
    "drawn under a dot": fenced(`.\n${drawn}`),
    "drawn under a word for the project": fenced(`project-root/\n${drawn}`),
    "drawn with no fence": `./\n${drawn}`,
    "drawn with no slashes": fenced(drawn.replaceAll("/", "")),
    "drawn in ASCII": fenced(drawn.replaceAll("├──", "|--").replaceAll("└──", "`--").replaceAll("│", "|")),
    "drawn from a folder": fenced("notes/\n├─ how/\n│  ├─ rules.md\n│  └─ names.md\n└─ brief.md\nAGENTS.md"),
    indented: fenced("notes/\n  how/\n    rules.md\n    names.md\n  brief.md\nAGENTS.md"),
    "of bullets":
      "- `notes/`\n  - **how/**\n    - `rules.md` — new\n      - `package.json`\n    - names.md\n  - brief.md\n- src/ (leave alone)\n  - a.js\n- AGENTS.md",
  };
  for (const [form, tree] of Object.entries(trees)) {
    it(`is read from a tree, ${form}`, () => {
      const expected = ["notes/how/rules.md", "notes/how/names.md", "notes/brief.md", "AGENTS.md"];
      assert.deepEqual(pathsOf(withList(tree)), expected);
    });
  }

  it("is unknown, and not empty, where it cannot be read", () => {
    assert.equal(pathsOf(withList("The usual three, in the usual places.")), undefined);
    assert.equal(pathsOf(report.replace("Minimal candidate file set", "Was zu schreiben ist")), undefined);
  });
});
