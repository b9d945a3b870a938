import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { namedChecks, storedChecks } from "../../../src/contract/revision.ts";
import { readOutline } from "../../../src/tcaf/outline.ts";
import { printContract } from "../../../src/tcaf/print.ts";

export function fixture(name) {
  return readFileSync(new URL(`../../fixtures/tcaf/${name}`, import.meta.url), "utf8");
}

/** A complete contract, with these lines as its Modify and Checks fields. */
export function contractWith({ modify = "Modify: src/a.ts", checks = "Checks: `npm test`" } = {}) {
  return `Task ID: T-1
Type: CODE_CHANGE
Goal: parse dates
Inspect: src/seen.ts
${modify}
Allowed: small edits
Forbidden: src/never.ts
Check mode: DEVELOPER_RUN
${checks}
Stop: after the edit
`;
}

/** An outline in TCAF's plain form, with each path taken as it is written. */
export function printed({ terms, entries, ...outline }) {
  const files = entries.filter((entry) => entry.path !== undefined);
  const unresolved = entries.filter((entry) => entry.path === undefined);
  const listed = files.map((file) => ({ ...file, path: file.text ? file.path.replace(/^\.\//, "") : file.path }));
  const contract = { ...terms, files: listed };
  return printContract({ ...outline, contract, files: listed.map(({ path }) => path), unresolved });
}

export const checksOf = (text) => namedChecks(readOutline(text).terms);

export const reprinted = (text) => printed(readOutline(text));

export const withFiles = (text, paths) =>
  printed({ ...readOutline(text), entries: paths.map((path) => ({ path, action: "edit", change: "" })) });

export function withChecks(text, checks) {
  const outline = readOutline(text);
  return printed({ ...outline, terms: { ...outline.terms, checks: storedChecks(checks) } });
}

/** The stand-in runner's command. */
export const runnerWith = (...options) => [
  process.execPath,
  fileURLToPath(new URL("../../fixtures/tcaf/runner.js", import.meta.url)),
  ...options,
];

/** What the stand-in runner prints. */
export function envelopeFor(target, { operation = "task", request = "Fix it", adapter = "cline", format = "md" } = {}) {
  const [program, ...args] = runnerWith(operation, "--target", target, `--request=${request}`, "--adapter", adapter);
  return execFileSync(program, [...args, "--format", format], { encoding: "utf8" });
}

export const amendmentAdding = (path) => `AMENDMENT REQUIRED — One more file is needed.
Requested change: keep the two files in step
Contract fields changed:
- Modify: add \`${path}\`
Checks added or repeated: none
`;

export const blocked = `BLOCKED — Two formats are in use.
Blocked:
- Dates are stored both as text and as numbers
Needed decision:
- Which format should win?
`;

export const decompositionInto = (...steps) => `DECOMPOSITION REQUIRED — This is several tasks.
Proposed steps:
${steps.map((step, at) => `${at + 1}. ${step}`).join("\n")}
Recommended first step:
- 2
`;
