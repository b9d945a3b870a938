import assert from "node:assert/strict";
import { parseContract, valueIn } from "../../../src/tcaf/contract.ts";
import { readOutline } from "../../../src/tcaf/outline.ts";
import { parseReply } from "../../../src/tcaf/reply.ts";
import { checksOf, contractWith, fixture, printed, reprinted, withChecks, withFiles } from "./fixtures.js";

const plain = fixture("contract.md");
const LABEL = /^([A-Z][A-Za-z ]+): ?/gm;
const pathsOf = (text) => parseContract(text).entries.map((entry) => entry.path);

describe("a contract", () => {
  it("gives its files, checks and criteria", () => {
    const contract = parseContract(plain);
    assert.deepEqual(pathsOf(plain), ["src/task.ts", "src/dates/__init__.py", "test/task.test.ts"]);
    assert.deepEqual(checksOf(plain), [
      { text: 'npm test -- "test/**/task*"', command: 'npm test -- "test/**/task*"' },
      { text: "the list shows the date" },
    ]);
    assert.deepEqual(readOutline(plain).terms.criteria, [
      "A task without a due date still loads",
      "A date like 2031-02-30 is refused",
    ]);
    const [{ name, value, line }] = contract.fields;
    assert.deepEqual({ name, value, line }, { name: "Task ID", value: "TODO-12", line: 2 });
    assert.deepEqual(contract.problems, []);
  });

  const forms = {
    "in a fence": `\`\`\`txt\n${plain}\`\`\`\nShall I go on?`,
    "in a fence that never closes": `\`\`\`\n${plain}`,
    "between a preamble and closing words": `I read the code.\n\nHere is the contract:\n\n${plain}\nLet me know!`,
    "after the model's thoughts": `<think>\nBLOCKED — or not?\nModify: src/x.ts\n</think>\n${plain}`,
    "after thoughts that only close": `${contractWith({ modify: "Modify: src/draft.ts" })}</think>${plain}`,
    "after a sentence that looks like a field": `Here is my plan: change three files.\n\n${plain}`,
    "after an analysis": `Files to modify:\n- src/x.ts\n\n${plain}`,
    "with a terminal's colours": plain.replace(LABEL, "\u001B[1m$1:\u001B[0m "),
    "after the blank form": `Task ID:\nGoal:\nModify:\nStop:\n\n${plain}`,
    "with **Modify:**": plain.replace(LABEL, "**$1:** "),
    "with __Modify__:": plain.replace(LABEL, "__$1__: "),
    "with - **Modify**:": plain.replace(/^- /gm, "  - ").replace(LABEL, "- **$1**: "),
    "with - **Modify**: over a list that isn't indented": plain.replace(LABEL, "- **$1**: "),
    "with 1. Modify:": plain.replace(/^- /gm, "   - ").replace(LABEL, "1. $1: "),
    "with ## Modify": plain.replace(LABEL, "\n## $1\n\n"),
    "with ### 📝 **Modify:**": plain.replace(LABEL, "### 📝 **$1:**\n"),
    "with an underlined Modify": plain.replace(LABEL, "\n$1\n------\n"),
    "with **Modify** alone": plain.replace(LABEL, "\n**$1**\n"),
    "with MODIFY:": plain.replace(LABEL, (label) => label.toUpperCase()),
    "with task_id:": plain.replace(LABEL, (_, name) => `${name.toLowerCase().replaceAll(" ", "_")}: `),
    "with a full-width colon": plain.replace(LABEL, "$1："),
    "with - for —": plain.replace("READY —", "READY -"),
    "with CRLF and a BOM": `\uFEFF${plain.replaceAll("\n", "\r\n")}`,
    "with no-break spaces": plain.replace(LABEL, "$1\u00A0:\u00A0"),
    "with trailing spaces and blank lines": plain.replaceAll("\n", "  \n\n"),
    indented: plain.replace(/^/gm, "    ").trim(),
    quoted: plain.replace(/^/gm, "> "),
    "as a table": `| Field | Value |\n|---|---|\n${plain
      .slice(plain.indexOf("Task ID"))
      .replaceAll("\n- ", "<br>- ")
      .replace(/^([^:]+):(.*)$/gm, "| **$1** | $2 |")}`,
  };
  for (const [form, text] of Object.entries(forms)) {
    it(`reads the same ${form}`, () => {
      assert.equal(reprinted(text), reprinted(plain));
      assert.deepEqual(parseReply(text, "task"), { kind: "contract" });
    });
  }

  it("reads the two views of 0.4.0, where only Modify grants", () => {
    const text = fixture("contract-two-views.md");
    const contract = parseContract(text);
    assert.deepEqual(pathsOf(text), ["src/task.ts", "test/task.test.ts"]);
    assert.deepEqual(
      checksOf(text).map((check) => check.command),
      ["npm test -- task", "npm run typecheck"],
    );
    assert.deepEqual(readOutline(text).terms.criteria, ["old tasks load", "a bad date is refused"]);
    assert.equal(valueIn(contract.fields, "Expected behavior"), "old tasks load as before");
    assert.equal(valueIn(contract.fields, "Stop conditions"), "the store needs a migration");
    assert.deepEqual(contract.problems, []);
  });

  it("survives a fence inside its fence", () => {
    const text = `\`\`\`txt\n${contractWith({ checks: "Checks:\n```sh\nnpm test\n```" })}\`\`\`\n\nAnything else?`;
    const contract = parseContract(text);
    assert.deepEqual(checksOf(text), [{ text: "npm test", command: "npm test" }]);
    assert.equal(valueIn(contract.fields, "Stop"), "after the edit");
  });

  it("keeps unknown fields, and samples of code", () => {
    const sample = "```js\n- 1\n  f(a, **b)\n```";
    const text = `Priority: high\n${contractWith()}Rollback plan:\n- revert\nSample:\n${sample}`;
    const contract = parseContract(text);
    assert.equal(valueIn(contract.fields, "Priority"), "high");
    assert.equal(valueIn(contract.fields, "Rollback plan"), "- revert");
    assert.equal(valueIn(parseContract(reprinted(text)).fields, "Sample"), sample);
  });

  it("never merges two contracts", () => {
    const text = `${contractWith()}\nOr else:\n\n${contractWith({ modify: "Modify: src/b.ts" })}`;
    assert.deepEqual(pathsOf(text), ["src/a.ts"]);
    assert.match(parseContract(text).problems[0].message, /second contract/);
  });

  it("names what is missing, empty or wrong, by line", () => {
    const text = contractWith()
      .replace("Type: CODE_CHANGE\n", "")
      .replace("small edits", "")
      .replace("DEVELOPER_RUN", "soon");
    const { problems } = parseContract(text);
    assert.deepEqual(
      problems.map(({ line, message }) => `${line} ${message.slice(0, 19)}`),
      ['0 "Type" is missing.', '4 "Allowed" is empty.', '6 "Check mode" is non'],
    );
    assert.equal(readOutline(text).checkMode, "DEVELOPER_RUN");
  });

  it("reads the check mode however it is spelt", () => {
    const modeOf = (mode) => readOutline(contractWith().replace("DEVELOPER_RUN", mode)).checkMode;
    assert.deepEqual(["`AGENT_RUN`", "agent run", "Manual.", "CI (on push)", "not AGENT_RUN"].map(modeOf), [
      "AGENT_RUN",
      "AGENT_RUN",
      "MANUAL",
      "CI",
      "DEVELOPER_RUN",
    ]);
  });
});

describe("a contract as a value", () => {
  it("has each file's action and instruction, and prints them back", () => {
    const modify = "Modify: a.ts (add `due`), b.ts — delete the helper\nCreate: ./c.ts\nDelete: src/old.ts";
    const wishes = (text) => readOutline(text).entries.map(({ action, change }) => `${action} ${change}`.trim());
    const text = contractWith({ modify });
    assert.deepEqual(wishes(text), ["edit add `due`", "edit delete the helper", "create", "delete"]);
    assert.deepEqual(wishes(reprinted(text)), wishes(text));
    assert.equal(readOutline(text).entries[2].path, "./c.ts");
  });

  it("never prints an edit as a deletion, or a model's prose as a grant", () => {
    const outline = readOutline(plain);
    const entries = [{ path: "a.ts", action: "edit", change: "delete: the helper\n- b.ts" }];
    const terms = { ...outline.terms, goal: "Adopt it\nModify: src/x.ts", findings: "Checks: `rm x`\rModify: y.ts" };
    const again = readOutline(printed({ ...outline, terms, entries }));
    assert.deepEqual(
      again.entries.map(({ path, action }) => [path, action]),
      [["a.ts", "edit"]],
    );
    assert.deepEqual(again.terms.checks, outline.terms.checks);
  });

  it("keeps what stands before it as prose", () => {
    const { prose, fields } = readOutline(`Here is my plan: change one file.\n\n${contractWith()}`);
    assert.deepEqual([prose, fields[0].name], ["Here is my plan: change one file.", "Task ID"]);
  });

  it("is asked for TCAF's further fields only if it has a task id or type", () => {
    assert.deepEqual(readOutline("Goal: Mend a typo\nModify: a.md").problems, []);
  });

  it("turns a manual check into a command, and back", () => {
    const checks = [{ text: "typecheck", command: "tsc -p ." }, { text: "npm test" }];
    assert.deepEqual(checksOf(withChecks(plain, checks)), checks);
  });

  it("refuses a line break in a path or a command", () => {
    assert.throws(() => withFiles(plain, ["a\nModify: b.ts"]), /line break/);
    assert.throws(() => withChecks(plain, [{ text: "x", command: "a\nb" }]), /one line/);
  });
});
