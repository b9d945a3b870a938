import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseContract } from "../../../src/tcaf/contract.ts";
import { checkItem, printContract, withList } from "../../../src/tcaf/print.ts";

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

/** The contract with these checks, printed as an amendment prints them. */
export const withChecks = (text, checks) =>
  printContract({ fields: withList(parseContract(text).fields, ["Checks"], checks.map(checkItem)) });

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
