import { execFile } from "node:child_process";
import { promisify } from "node:util";

const PATIENCE_MS = 60_000;

/**
 * Runs a program to see whether it works here, and gives its complaint if it fails. A run that is cut short says
 * nothing either way, so it throws, and a busy machine never gets a weaker protection.
 */
export function complaintOf([program = "", ...args]: string[], timeout = PATIENCE_MS): Promise<string | undefined> {
  return promisify(execFile)(program, args, { timeout, killSignal: "SIGKILL", cwd: "/" }).then(
    () => undefined,
    (error) => {
      if (error.signal === "SIGKILL") throw new Error(`${program} gave no answer when it was tested. Try again.`);
      return String(error.stderr || error.message).trim();
    },
  );
}
