import assert from "node:assert/strict";
import { parseReply } from "../../../src/tcaf/reply.ts";
import { contractWith, fixture } from "./fixtures.js";

describe("a reply", () => {
  const kinds = [
    [contractWith(), "contract"],
    [contractWith({ modify: "Modify: none" }), "contract"],
    [contractWith({ modify: "Modify: src/a.ts\nOpen decisions:\n- BLOCKED — is a status that we show" }), "contract"],
    [`Blocked users can't log in, so:\n\n${contractWith()}`, "contract"],
    [`CORRECTION — here it is again\n${contractWith()}`, "contract"],
    [`BLOCKED — a draft, but I need an answer\n${contractWith()}`, "blocked"],
    ["I looked around.\n\n## ⛔ **BLOCKED** - no such module", "blocked"],
    ["Status: BLOCKED", "blocked"],
    ["```txt\nAMENDMENT REQUIRED — one more file\n```", "amendment"],
    ["Task Contract — Amendment 1\nContract fields changed: Modify", "amendment"],
    ["**SEPARATE TASK — that is about the login page**", "separate"],
    ["CLARIFICATION: dates are local", "clarification"],
    ["CORRECTION — the test was wrong\nModify: unchanged", "clarification"],
    ["Local adaptation – renamed a variable", "clarification"],
    ["Needed decision:\n- Which store?", "blocked"],
    ["Proposed steps:\n- Store it\n- Show it", "decomposition"],
    ["READY — all done!", "unknown"],
    ["Sure. I would modify src/a.ts.", "unknown"],
    ["Modify: whatever you like", "unknown"],
    ["", "unknown"],
  ];
  for (const [text, kind] of kinds) {
    it(`is ${kind}: ${JSON.stringify(text.slice(0, 50))}`, () => assert.equal(parseReply(text, "task").kind, kind));
  }

  it("lists what blocks it and what to decide", () => {
    const text =
      "BLOCKED — Two stores exist.\n**Blocked:**\n- `a.ts` and\n  `b.ts` both save\n\nNeeded decision:\n1. Which one?\n2. Migrate?\nNo task contract generated.";
    assert.deepEqual(parseReply(text, "task"), {
      kind: "blocked",
      headline: "Two stores exist.",
      reasons: ["`a.ts` and `b.ts` both save"],
      decisions: ["Which one?", "Migrate?"],
    });
  });

  for (const [advice, recommended] of [
    ["\n- 2", 1],
    [" 2. Show it", 1],
    ["\n2. Do this one first", 1],
    [" Start with step 1, as it is small", 0],
    ["\n- Show the date in the list.", 1],
    ["\n- Something else entirely", undefined],
    ["\n- 7", undefined],
  ]) {
    it(`finds the recommended step in ${JSON.stringify(advice)}`, () => {
      const steps = "1. Store a due date\n   Modify: src/a.ts\n2. **Show** the date in the list";
      const text = `DECOMPOSITION REQUIRED — Too much.\nProposed steps:\n${steps}\n\nRecommended first step:${advice}`;
      const reply = parseReply(text, "task");
      assert.deepEqual(reply.steps, ["Store a due date Modify: src/a.ts", "Show the date in the list"]);
      assert.equal(reply.recommended, recommended);
    });
  }

  for (const operation of ["plan", "task"]) {
    it(`takes a plan for no contract, in the operation ${operation}`, () => {
      const { kind, steps } = parseReply(fixture("plan.md"), operation);
      assert.equal(kind, "plan");
      assert.deepEqual(steps, ["REM-1 — Store a reminder time Feature: REM", "REM-2 — Show a notification"]);
    });
  }
});

describe("the files of an adopt report", () => {
  const report = fixture("adopt.md");
  const expected = ["docs/method/project-rules.md", "handbook/task-naming.md", "AGENTS.md"];
  const withSection = (body) => report.replace(/(?<=file set\n)[^#]*/, `${body}\n\n`);
  const forms = {
    "under headings": report,
    "under numbers": report.replaceAll("## ", ""),
    "under bold titles": report.replace(/^## (.*)$/gm, "**$1**"),
    "in a table": withSection(
      "| Evidence | File | Kind |\n|-|-|-|\n| `package.json` | project-rules.md | new |\n| `a.md` | task-naming.md | new |\n| - | AGENTS.md | update |",
    ),
    "under a subheading each": withSection(
      "### 8.1 `project-rules.md`\n- `package.json`\n### New file: task-naming.md\nEvidence: a.md\n### AGENTS.md",
    ),
    "as a paragraph each": withSection(
      "**project-rules.md** (new)\n- `package.json`\n\n**task-naming.md**\n- Evidence:\n  - a.md\n\n`AGENTS.md`",
    ),
    "in groups": withSection(
      "New files:\n- project-rules.md\n- task-naming.md\n\nAdditive updates:\n- AGENTS.md\n\nNot needed:\n- backlog.md",
    ),
  };
  const remarks = ["Action: new file", "Reason: nothing records it", "Evidence: `package.json`, src/index.js"];
  const titles = {
    bare: (path) => path,
    spans: (path) => `\`${path}\``,
    bullets: (path) => `- ${path}`,
    numbers: (path, at) => `${at + 1}. **${path}**`,
    headings: (path) => `### ${path}`,
    labels: (path) => `File: ${path}`,
  };
  const bodies = {
    lines: remarks.map((remark) => `   ${remark}`),
    "flush lines": remarks,
    "bold items": remarks.map((remark) => `   - **${remark.replace(":", ":**")}`),
    "a list of evidence": [...remarks.slice(0, 2), "Evidence:", "- `package.json`", "- src/index.js"].map(
      (line) => `   ${line}`,
    ),
  };
  for (const [title, titleOf] of Object.entries(titles)) {
    for (const [body, lines] of Object.entries(bodies)) {
      for (const gap of ["\n", "\n\n"]) {
        forms[`as ${title} with remarks as ${body}, ${gap.length > 1 ? "spaced" : "tight"}`] = withSection(
          expected.map((path, at) => [titleOf(path, at), ...lines].join("\n")).join(gap),
        );
      }
    }
  }
  for (const [form, text] of Object.entries(forms)) {
    it(`are its candidates, in full, ${form}`, () => assert.deepEqual(parseReply(text, "adopt").paths, expected));
  }

  it("are none when it proposes none", () => {
    assert.deepEqual(parseReply(withSection("None: `README.md` covers it."), "adopt").paths, []);
  });
});

describe("the files of a bootstrap reply", () => {
  const reply = fixture("bootstrap.md");
  const drafted = ["docs/project-brief.md", "docs/architecture-overview.md"];

  it("are those that it lists, and none that its drafts mention", () => {
    assert.deepEqual(parseReply(reply, "bootstrap"), {
      kind: "files",
      headline: "Three documents are drafted for the recipe app.",
      paths: [...drafted, "docs/method/project-rules.md"],
    });
  });

  const unlisted = reply.replace(/\*\*Generated files[^#]*/, "");
  const forms = {
    fenced: unlisted,
    unfenced: unlisted.replace(/```\w*/g, ""),
    "under Generated files": unlisted.replace("###", "## Generated files\n\n###"),
    "unfenced under Generated files": unlisted.replace("###", "## Generated files\n\n###").replace(/```\w*/g, ""),
  };
  for (const [form, text] of Object.entries(forms)) {
    it(`are the titles of its drafts, ${form}`, () => assert.deepEqual(parseReply(text, "bootstrap").paths, drafted));
  }

  it("may stand on the line of their title", () => {
    const text = "READY FOR REVIEW — Two.\n**Generated files:** project-brief.md, docs/architecture-overview.md";
    assert.deepEqual(parseReply(text, "bootstrap").paths, drafted);
  });

  it("may follow the headline with no title", () => {
    const text = "READY FOR REVIEW — Two documents.\n\n- docs/project-brief.md\n- architecture-overview.md";
    assert.deepEqual(parseReply(text, "bootstrap").paths, drafted);
  });
});
