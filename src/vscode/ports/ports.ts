import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { createAgent } from "../../agent/client.ts";
import type { Ports } from "../../controller/ports.ts";
import type { Log } from "../../errors.ts";
import { messageOf } from "../../errors.ts";
import { runSession } from "../../model/session.ts";
import { findRunner } from "../../workspace/programs/runner.ts";
import { listSetting, rehearsalSettings, runSettings, withKnownSecrets } from "../models/settings.ts";
import { hasUnsavedContract } from "../tabs/contract.ts";
import { unsavedProposal } from "../tabs/proposal.ts";
import { isUnsaved, openFilesIn, openFolders, problemsIn } from "./buffers.ts";
import { runInTerminal } from "./check-terminal.ts";
import { editorCodec } from "./codec.ts";
import { ownKeys } from "./own-keys.ts";
import { usesOf } from "./symbols.ts";

export function createPorts(context: vscode.ExtensionContext, channel: vscode.LogOutputChannel): Ports {
  const storage = context.globalStorageUri.fsPath;
  const log: Log = (what) => void channel.info(messageOf(what));
  const forSteps = withKnownSecrets(context);
  const settingsFor = (root: string) => runSettings(forSteps, root);
  const keysFor = ownKeys(context, settingsFor);
  const agent = createAgent({
    workerPath: context.asAbsolutePath("dist/worker.cjs"),
    stateDir: join(storage, "cline"),
    log,
  });
  let ripgrep: string | undefined;
  return {
    storage,
    landlock: context.asAbsolutePath(`dist/landlock-${process.arch}`),
    log,
    agent,
    askModel: (request) => runSession(agent, request),
    editor: {
      isUnsaved,
      unsavedProposal,
      hasUnsavedContract,
      problems: problemsIn,
      openFiles: openFilesIn,
      usesOf,
      copy: async (text) => vscode.env.clipboard.writeText(text),
      runCheck: runInTerminal,
    },
    folders: async () => openFolders(),
    target(root) {
      ripgrep ??= findRipgrep();
      return {
        root,
        ripgrep,
        codec: editorCodec,
        ownKeys: () => keysFor(root),
        // A faulty setting must stop a read, and not the opening of a task or its Stop.
        get readable() {
          return listSetting("readablePaths");
        },
      };
    },
    runSettings: settingsFor,
    rehearsalSettings,
    runner: async () => findRunner(listSetting("runner.command")),
  };
}

/**
 * The editor ships one, in a place that is no public API and has moved between releases. Its search API is only a
 * proposed one, and a ripgrep of our own would need a package for each platform, twice the size of this one.
 */
function findRipgrep(): string {
  const { appRoot } = vscode.env;
  const program = process.platform === "win32" ? "rg.exe" : "rg";
  const folders = ["ripgrep/bin", `ripgrep-universal/bin/${process.platform}-${process.arch}`];
  const places = ["node_modules", "node_modules.asar.unpacked"].flatMap((modules) =>
    folders.map((folder) => join(appRoot, modules, "@vscode", folder, program)),
  );
  return places.find(existsSync) ?? "rg";
}
