export const call = (name, input) => ({ calls: [{ name, input }] });

export const edit = (summary, old_text, new_text) =>
  call("propose_write", { summary, edits: [{ old_text, new_text }] });

/** Adds a test to the sample, above its last one. */
export function addTest(summary, test) {
  const last = 'test("a list shows one task a line"';
  return edit(summary, last, `${test}\n\n${last}`);
}

export const checks = [{ command: "npm test" }, { command: "npm run check" }];
