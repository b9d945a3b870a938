#!/usr/bin/env node
// Stands in for the desktop executable: takes the arguments of @vscode/test-electron, and runs the tests on code-server.
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { driveCodeServer } from "../../test/support/editor/code-server.js";
import { findEditor } from "../setup/editor.js";
import { run } from "../setup/processes.js";
import { createProfile } from "../setup/profile.js";

const limitMinutes = 15;
// The workbench's own log arrives mixed with the tests' output.
const chatter =
  /^(Resolv\w+ connection token|Creating a socket|Creation of workbench|Ignoring fetching|Updating additional|\[(reconnection|Service Worker|AgentHost|AccountPolicy))/;
const { values, positionals } = parseArgs({ strict: false });
const profile = createProfile(await findEditor(), dirname(values["user-data-dir"]));
// The releases that have this option run no tests without it, and the others refuse it.
const [node, entry] = profile.editor.cli;
const help = await run(node, [entry, ...profile.args, "--help"], { quiet: true });
const flags = help.includes("--vscode-option") ? ["--vscode-option=enable-smoke-test-driver"] : [];
const driver = await driveCodeServer(profile, { viewport: { width: 1280, height: 800 }, flags });

const ended = Promise.withResolvers();
const giveUp = (reason) => {
  console.error(reason);
  ended.resolve(1);
};
setTimeout(giveUp, limitMinutes * 60_000, `The editor's tests did not end within ${limitMinutes} minutes.`);
await driver.context.exposeFunction("codeAutomationLog", (_level, args) => {
  if (!chatter.test(args[0])) console.log(...args);
});
await driver.context.exposeFunction("codeAutomationExit", ended.resolve);

const remote = (path) => `vscode-remote://${new URL(driver.origin).host}${encodeURI(path)}`;
const payload = ["extensionDevelopmentPath", "extensionTestsPath"].map((name) => [name, remote(values[name])]);
const page = await driver.open(positionals[0], { query: `&payload=${encodeURIComponent(JSON.stringify(payload))}` });
const onLost = () => giveUp("The editor's page was lost.");
page.on("crash", onLost).on("close", onLost);

const code = await ended.promise;
page.off("close", onLost);
await driver.stop();
process.exit(code);
