// A task has a `request`, a `contract` without its files, and `files`. A file is an entry of the contract, with its
// `edits` or its `content`, and perhaps the `lines` that are enough to read of it. A `slip` is the edit that Prettier
// would make. `mustSee` lists what the planner or a writer cannot do without: a `text`, or the passage of `path` that
// goes `from` one text `until` another.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const call = (name, input) => ({ name, input });

/** Plays our side of a task. Each reply depends only on its request, so the script fits any version of the prompts. */
export function replyTo(asked, task, root) {
  const shown = [asked.system, ...asked.prompts, ...asked.toolResults].join("\n");
  const file = task.files.find(({ path }) => asked.marker === `WRITE ${path}`);
  const propose = (input) => call("propose_write", { ...input, summary: file.change.split(/[.:] /)[0] });

  function onceSeen(passages, answer) {
    const isShown = (passage) => linesOf(passage, root).every((line) => shown.includes(line));
    const unseen = pathsOf(passages.filter((passage) => !isShown(passage)));
    if (unseen.length === 0) return { calls: [answer] };
    assert.equal(asked.toolResults.length, 0, `${asked.marker} has read ${unseen}, and still lacks what it needs.`);
    return { calls: [call("read_files", { files: unseen.map((path) => rangeOf(task, path)) })] };
  }

  if (asked.marker === "INSPECT") return onceSeen(task.mustSee, call("submit_contract", contractFor(asked, task)));
  if (isForComments(asked)) {
    const own = task.comments.filter(({ path }) => path === file.path);
    const lines = own.map(({ path, on }) => ({ path, text: on }));
    return onceSeen(lines, call("propose_write", { answers: own.map(() => "It is meant so.") }));
  }
  if (!isForSlip(asked)) {
    const { content, edits } = file;
    return onceSeen(neededFor(file), propose(edits ? { edits } : { content }));
  }
  const { path, ...edit } = task.slip;
  if (file) return onceSeen(neededFor({ path, edits: [edit] }), propose({ edits: [edit] }));
  const change = "Break the last return statement over three lines.";
  return {
    calls: [call("request_changes", { reason: "A line is too long for Prettier.", files: [{ path, change }] })],
  };
}

export const isForComments = ({ system }) => system.includes("Act on these comments");

export const isForSlip = ({ system, prompts }) =>
  /Code style issues found|A line is too long for Prettier/.test([system, ...prompts].join("\n"));

/**
 * A default Cline session at its best. It guesses every path and reads all at once. Its next reply has every edit,
 * the formatter and the checks, and its last one is the report.
 */
export function shortestWay(task, root) {
  const { format, checks } = task.contract;
  const read = pathsOf([...task.mustSee, ...task.files.filter(({ edits }) => edits)]);
  const edits = task.files.flatMap(({ path, content, edits = [{ new_text: content }] }) =>
    edits.map((edit) => call("editor", { path: join(root, path), ...edit })),
  );
  const commands = [[format, ...checks.map(({ command }) => command)].filter(Boolean).join(" && ")];
  return [
    {
      calls: [call("read_files", { files: read.map((path) => ({ ...rangeOf(task, path), path: join(root, path) })) })],
    },
    { calls: [...edits, call("run_commands", { commands })] },
    "Done.",
  ];
}

/** The planner uses only the fields that the tool's schema offers. */
function contractFor({ body }, { contract, files }) {
  const schema = body.tools.find((tool) => tool.function.name === "submit_contract").function.parameters;
  const offered = (value, { properties }) =>
    Object.fromEntries(Object.entries(value).filter(([field]) => field in properties));
  const entries = files.map(({ path, content, change, needs, read }) =>
    offered({ path, action: content ? "create" : "edit", change, needs, read }, schema.properties.files.items),
  );
  return offered({ ...contract, files: entries }, schema);
}

const neededFor = ({ path, mustSee = [], edits = [] }) => [
  ...mustSee,
  ...edits.map(({ old_text }) => ({ path, text: old_text })),
];

const pathsOf = (passages) => [...new Set(passages.map(({ path }) => path))];

const rangeOf = ({ files }, path) => ({ path, ...files.find((file) => file.path === path)?.lines });

/** Line by line, since a prompt may put a number or a diff's sign before each. */
function linesOf({ path, text, from, until }, root) {
  if (text) return text.split("\n").map((line) => line.trim());
  const whole = readFileSync(join(root, path), "utf8");
  const start = whole.indexOf(from);
  assert.notEqual(start, -1, `${path} does not have ${from}`);
  return linesOf({ text: whole.slice(start, whole.indexOf(until, start)) });
}
