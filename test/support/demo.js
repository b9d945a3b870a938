// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the edits are JavaScript source.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const sample = fileURLToPath(new URL("../fixtures/sample", import.meta.url));

export const request = "Add an optional due date to tasks";

export const contract = `READY — tasks get an optional due date, in three files

Task ID: TODO-DUE-DATE
Type: CODE_FEATURE
Goal: Let a task carry an optional due date, and show it in the list.
Inspect: \`src/task.js\`, \`src/format.js\`, \`src/list.js\`, \`test/todo.test.js\`
Modify:
- \`src/task.js\`
- \`src/format.js\`
- \`test/todo.test.js\`
Allowed: A \`due\` option, its validation and display, and tests for them.
Forbidden: New dependencies; any change to tasks that have no due date.
Acceptance criteria:
- A task keeps a \`due\` date given as YYYY-MM-DD.
- A date that is not on the calendar is refused.
- The list shows the date after the title.
Check mode: DEVELOPER_RUN
Checks:
- \`npm test\`
- \`npm run check\`
Stop: After each file, for review.
`;

export const checks = ["npm test", "npm run check"];

/** In the contract's order: `{path, summary, edits, before, after}`, the last two being the file's whole text. */
export const files = [
  change("src/task.js", "Accept and validate a due date.", [
    ['  const { priority = "normal" } = options;', '  const { priority = "normal", due } = options;'],
    [
      "  return { id, title: title.trim(), priority, done: false };\n}",
      `  if (due !== undefined && !isCalendarDate(due)) {
    throw new Error(\`Not a date in the form YYYY-MM-DD: \${due}\`);
  }
  const task = { id, title: title.trim(), priority, done: false };
  return due === undefined ? task : { ...task, due };
}

function isCalendarDate(text) {
  // Date rolls 30 February over into March, so compare what comes back.
  return new Date(text).toJSON()?.slice(0, 10) === text;
}`,
    ],
  ]),
  change("src/format.js", "Show the due date after the title.", [
    [
      "  return `${box} ${task.id}. ${task.title}${flag}`;",
      '  const due = task.due ? ` (due ${task.due})` : "";\n  return `${box} ${task.id}. ${task.title}${due}${flag}`;',
    ],
  ]),
  change("test/todo.test.js", "Test that due dates are kept, shown and validated.", [
    [
      'test("a list shows one task a line", () => {',
      `test("a due date is kept and shown", () => {
  const list = addTask([], "Pay rent", { due: "2030-05-01" });
  assert.equal(list[0].due, "2030-05-01");
  assert.equal(formatList(list), "[ ] 1. Pay rent (due 2030-05-01)");
});

test("a due date must be on the calendar", () => {
  assert.throws(() => addTask([], "Pay rent", { due: "2030-02-30" }), /Not a date/);
  assert.throws(() => addTask([], "Pay rent", { due: "soon" }), /Not a date/);
});

test("a list shows one task a line", () => {`,
    ],
  ]),
];

export const review = `1. MET — \`createTask\` stores \`due\` when it is given.
2. MET — \`isCalendarDate\` refuses both 2030-02-30 and "soon".
3. MET — \`formatTask\` puts the date after the title.

Verdict: PASS
`;

const inspection = [
  { text: "I will start with the project's layout.", calls: [{ name: "list_files", input: {} }] },
  { calls: [{ name: "search_codebase", input: { queries: ["createTask", "formatTask"] } }] },
  {
    calls: [
      { name: "read_files", input: { files: [...files, { path: "src/list.js" }].map(({ path }) => ({ path })) } },
    ],
  },
];

/** The scripted model's reply at any step of the change: `model.respond(respond)`. */
export function respond({ marker, toolResults }) {
  if (marker === "INSPECT") return inspection[toolResults.length] ?? contract;
  if (marker === "VALIDATE") return review;
  const file = files.find(({ path }) => marker === `WRITE ${path}`);
  if (!file) return "The script has no change for this file.";
  if (toolResults.length > 0) return "The script's change no longer fits this file.";
  return { calls: [{ name: "propose_write", input: { edits: file.edits, summary: file.summary } }] };
}

const [carefulDate] = / {2}\/\/ Date rolls.*\n.*/.exec(files[0].after);
const carelessDate = "  return !Number.isNaN(Date.parse(text));";
export const cause = "`Date.parse` rolls 30 February over into March, so that date is not refused.";

const plan = {
  goal: "Let a task carry an optional due date, and show it in the list.",
  findings: "`createTask` reads a task's options, and `formatTask` prints its line.",
  files: files.map(({ path, summary }) => ({ path, action: "edit", change: summary })),
  checks: checks.map((command) => ({ command })),
};

/** The same change, but its first draft lets a wrong date through. A diagnosis and a repair put that right. */
export function respondWithFault(asked) {
  const [{ path, summary, edits }] = files;
  const calling = (name, input) => ({ calls: [{ name, input }] });
  if (asked.system.includes("This step: DIAGNOSE"))
    return calling("request_changes", {
      reason: cause,
      files: [{ path, change: "Compare the parsed date with the text." }],
    });
  if (asked.marker === "INSPECT") return inspection[asked.toolResults.length] ?? calling("submit_contract", plan);
  if (asked.marker !== `WRITE ${path}` || asked.toolResults.length > 0) return respond(asked);
  if (asked.system.includes(carelessDate)) {
    const repair = { old_text: carelessDate, new_text: carefulDate };
    return calling("propose_write", { edits: [repair], summary: "Refuse a date that rolls over." });
  }
  const careless = edits.map((edit) => ({ ...edit, new_text: edit.new_text.replace(carefulDate, carelessDate) }));
  return calling("propose_write", { edits: careless, summary });
}

/** The user settings that choose a running scripted model. `rehearsal` is that setting's mode. */
export function settingsFor(model, id = "scripted", rehearsal = "off") {
  return {
    "taskContract.model.provider": "openai-compatible",
    "taskContract.model.id": id,
    "taskContract.model.baseUrl": model.baseUrl,
    "taskContract.rehearsal.mode": rehearsal,
  };
}

/** Copies the sample to `directory` and commits it there. */
export function copySample(directory) {
  cpSync(sample, directory, { recursive: true });
  // Inside a git hook, GIT_DIR and its like would point these commands at the outer repository.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  const git = (...args) => execFileSync("git", args, { cwd: directory, env, stdio: "pipe" });
  git("init", "--initial-branch=main");
  const config = {
    "user.name": "Sample",
    "user.email": "sample@example.invalid",
    "commit.gpgsign": "false",
    "core.autocrlf": "false",
  };
  for (const entry of Object.entries(config)) git("config", ...entry);
  git("add", ".");
  git("commit", "--no-verify", "--message=Start the to-do list library");
  return directory;
}

function change(path, summary, pairs) {
  const before = readFileSync(join(sample, path), "utf8");
  const after = pairs.reduce((text, [from, to]) => text.replace(from, () => to), before);
  return { path, summary, before, after, edits: pairs.map(([old_text, new_text]) => ({ old_text, new_text })) };
}
