export const contractOn = (paths, checks = "`node -v`") =>
  `Task ID: T-1\nGoal: Change a file\nModify: ${paths.map((path) => `\`${path}\``).join(", ")}\nChecks: ${checks}\n`;

export const proposing = (input) => ({ calls: [{ name: "propose_write", input }] });

export const editing = (old_text, new_text) => proposing({ edits: [{ old_text, new_text }] });
