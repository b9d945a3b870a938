import { readFileSync } from "node:fs";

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
