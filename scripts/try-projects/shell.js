import { run } from "../setup/processes.js";

/** Runs a command line, and gives its output. It throws if the command fails. */
export const shell = (command, cwd) => run("sh", ["-c", command], { cwd, quiet: true, name: `\`${command}\`` });

/** Runs a check on the real project. */
export const runForReal = (command, cwd) =>
  shell(command, cwd).then(
    (output) => ({ passed: true, output }),
    (error) => ({ passed: false, output: error.message }),
  );
