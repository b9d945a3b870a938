import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Editor } from "../../controller/ports.ts";
import { type CommandResult, runCommand } from "../../workspace/programs/command.ts";
import { fileUri, pathFrom } from "./buffers.ts";

/** The editor reports a terminal that fails any sooner as one that failed to launch. */
const LAUNCH_MS = 700;

type CheckTerminal = vscode.Pseudoterminal & { onDidClose: vscode.Event<number> };

/** Runs a check as an editor task. We own the process, so its exit code and output need no shell integration. */
export const runInTerminal: Editor["runCheck"] = async (command, cwd, { signal, env, readsTests }) => {
  const { promise, resolve, reject } = Promise.withResolvers<CommandResult>();
  const interrupted = new AbortController();
  const written = new vscode.EventEmitter<string>();
  const closed = new vscode.EventEmitter<number>();
  const onOutput = (text: string) => written.fire(text.replace(/\r?\n/g, "\r\n"));
  let running: Promise<CommandResult> | undefined;
  const finish = () => resolve(running ?? { exitCode: null, durationMs: 0, output: "", stopped: true });

  const terminal: CheckTerminal = {
    onDidWrite: written.event,
    onDidClose: closed.event,
    open() {
      onOutput(`$ ${command}\n`);
      // A mapped drive's real path is a UNC one, in which cmd.exe, and so every npm script, cannot run.
      const folder = cwd.startsWith("\\\\") ? fileUri(cwd, "").fsPath : cwd;
      const stop = AbortSignal.any([signal, interrupted.signal]);
      const encoding = vscode.workspace.getConfiguration("files", fileUri(cwd, "")).get<string>("encoding");
      running = runCommand(command, folder, {
        signal: stop,
        env,
        readsTests,
        encoding,
        shell: vscode.env.shell,
        onOutput,
      });
      const launched = sleep(LAUNCH_MS);
      void running
        .then(async ({ exitCode, stopped }) => {
          onOutput(`\n${stopped ? "Stopped." : `Exit code ${exitCode}.`}\n\n`);
          if (exitCode !== 0) await launched;
          return exitCode;
        }, reject)
        .then((exitCode) => closed.fire(exitCode ?? 1));
    },
    close: () => interrupted.abort(),
    handleInput: (keys) => keys.includes("\x03") && interrupted.abort(),
  };

  signal.addEventListener("abort", finish);
  // The editor saves every unsaved document before it starts a task, and those are the developer's to save.
  const host = vscode.workspace.textDocuments.some(({ isDirty }) => isDirty)
    ? inPlainTerminal(terminal, cwd, finish)
    : asTask(terminal, cwd, finish, reject);
  const saved: string[] = [];
  const saves = vscode.workspace.onDidSaveTextDocument(({ uri }) => saved.push(pathFrom(cwd, uri.fsPath)));
  return { ...(await promise.finally(() => vscode.Disposable.from(host, saves).dispose())), saved };
};

function asTask(terminal: vscode.Pseudoterminal, cwd: string, onEnd: () => void, onFault: (error: unknown) => void) {
  const run = randomUUID();
  const scope = vscode.workspace.getWorkspaceFolder(fileUri(cwd, "")) ?? vscode.TaskScope.Workspace;
  const execution = new vscode.CustomExecution(async () => terminal);
  // The editor expands `${…}` in a task's properties, so the command is not among them.
  const task = new vscode.Task({ type: "taskContract", run }, scope, "Check", "Task Contract", execution, []);
  task.presentationOptions = { echo: false, focus: false, showReuseMessage: false };
  vscode.tasks.executeTask(task).then(undefined, onFault);
  // The next check can reuse the terminal only once the editor has seen this one end.
  return vscode.tasks.onDidEndTask((event) => event.execution.task.definition.run === run && onEnd());
}

interface PlainTerminal {
  terminal: vscode.Terminal;
  written: vscode.EventEmitter<string>;
  opened: Promise<void>;
  /** The check that runs there, or ran last. */
  check?: vscode.Pseudoterminal;
}

/** A folder's checks share one. If we closed it, the editor would close the panel and move the focus into a file. */
const plainTerminals = new Map<string, PlainTerminal>();

function inPlainTerminal(check: CheckTerminal, cwd: string, onEnd: () => void) {
  const plain = plainTerminals.get(cwd) ?? openPlainTerminal(cwd);
  plain.check = check;
  plain.terminal.show(true);
  void plain.opened.then(() => check.open(undefined));
  const output = check.onDidWrite((text) => plain.written.fire(text));
  return vscode.Disposable.from(output, check.onDidClose(onEnd));
}

function openPlainTerminal(cwd: string): PlainTerminal {
  const { promise: opened, resolve } = Promise.withResolvers<void>();
  const written = new vscode.EventEmitter<string>();
  const pty: vscode.Pseudoterminal = {
    onDidWrite: written.event,
    open: () => resolve(),
    close() {
      plainTerminals.delete(cwd);
      plain.check?.close();
      resolve();
    },
    handleInput: (keys) => plain.check?.handleInput?.(keys),
  };
  const terminal = vscode.window.createTerminal({ name: "Check", pty, isTransient: true });
  const plain: PlainTerminal = { terminal, written, opened };
  plainTerminals.set(cwd, plain);
  return plain;
}
