// Runs in the sandbox. It carries out tool calls with the SDK's own executors, one line of JSON each way.
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import { CommandExitError, createDefaultExecutors } from "@cline/sdk";
import { changedBetween, contents } from "./contents.js";

const start = contents(".");

/** Path: the bytes in base64, or null for a file that is gone. */
function changes() {
  const now = contents(".");
  return Object.fromEntries(changedBetween(start, now).map((path) => [path, now[path]?.toString("base64") ?? null]));
}

const tools = { ...createDefaultExecutors(), changes };
const replies = new Socket({ fd: 3, readable: false });
const reply = (message) => replies.write(`${JSON.stringify(message)}\n`);

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, tool, input } = JSON.parse(line);
  try {
    reply({ id, answer: await tools[tool](...input) });
  } catch (error) {
    reply({ id, error: error.message, exit: error instanceof CommandExitError && [error.exitCode, error.output] });
  }
});
