import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { copySample } from "../../test/support/demo.js";
import { obtainVsix } from "../package/vsix.js";
import { useBubblewrap } from "../setup/bubblewrap.js";
import { scratchDirectory } from "../setup/cleanup.js";
import { findEditor } from "../setup/editor.js";
import { cache, root, typedPath } from "../setup/paths.js";
import { createProfile, installExtension, quietSettings, writeSettings } from "../setup/profile.js";
import { startDemo } from "./demo.js";
import { openEditor } from "./open.js";

const usage = "Usage: npm start [-- [FOLDER] [--demo]]";

export async function main(args) {
  const { chosen, isDemo } = readArguments(args);
  const vsix = await obtainVsix();
  const editor = await findEditor({ preferInstalled: true });

  // The developer's checks must find their own Node and tools, not this checkout's.
  const isOurs = (directory) => directory.startsWith(join(root, "node_modules"));
  process.env.PATH = process.env.PATH.split(delimiter)
    .filter((directory) => !isOurs(directory))
    .join(delimiter);

  // Without the sandbox, a rehearsal runs in a copy.
  await useBubblewrap().catch((error) => console.error(error.message));

  // The lasting profile keeps the developer's model and key, so the demo's settings get one of their own.
  const profile = createProfile(editor, isDemo ? scratchDirectory("demo") : join(cache, `profile-${editor.kind}`));
  const demo = isDemo ? await startDemo() : undefined;
  if (!existsSync(join(profile.data, "User/settings.json"))) {
    writeSettings(profile, { ...quietSettings, ...demo?.settings }, demo?.settings ?? {});
  }
  await installExtension(profile, vsix);

  const folder = chosen ?? copySample(join(scratchDirectory("sample"), "tiny-todo"));
  const { greeting, ended } = await openEditor(profile, folder, { isSample: !chosen, isDemo });
  const paragraphs = [
    greeting,
    chosen
      ? `Folder: ${folder}\nThe extension stays off until you trust the folder.`
      : `Folder: ${folder}\nThis copy of the sample project is removed at the end.`,
    demo?.greeting,
    "Task Contract is in the activity bar. Press Ctrl+C here to stop.",
  ];
  console.log(`\n${paragraphs.filter(Boolean).join("\n\n")}`);
  return ended;
}

function readArguments(args) {
  const { values, positionals } = parseArgs({ args, strict: false });
  const unknown = Object.keys(values).find((name) => name !== "demo");
  if (unknown) throw new Error(`There is no option "${unknown}".\n${usage}`);
  if (positionals.length > 1) throw new Error(`Give one folder, in quotes if its name has spaces.\n${usage}`);
  const chosen = positionals[0] && typedPath(positionals[0]);
  if (chosen && !statSync(chosen, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`There is no folder at ${chosen}.\n${usage}`);
  }
  // Typed without the `--` before it, the option is taken by npm and arrives in the environment.
  return { chosen, isDemo: Boolean(values.demo || process.env.npm_config_demo) };
}
