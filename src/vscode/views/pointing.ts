import { basename, join } from "node:path";
import * as vscode from "vscode";
import { admitted } from "../../controller/contract/attachments.ts";
import { problemList } from "../../controller/open/problem-list.ts";
import type { Ports } from "../../controller/ports.ts";
import { limits } from "../../limits.ts";
import type { Pointer } from "../../sidebar/protocol.ts";
import { refuse } from "../../task/refusal.ts";
import type { Attachment } from "../../task/values.ts";
import type { Sendable } from "../../text/sendable.ts";
import { type GitSubject, gitAttachment } from "../../workspace/history/attachments.ts";
import { short } from "../../workspace/history/refs.ts";
import { abridged, plainOutput } from "../../workspace/programs/command.ts";
import { OutputBuffer } from "../../workspace/programs/output-buffer.ts";
import { sendable } from "../../workspace/reading/door.ts";
import { lookForSecrets } from "../../workspace/reading/secrets.ts";
import type { Target } from "../../workspace/target.ts";
import { openFolders, placeOf, problemsIn } from "../ports/buffers.ts";
import { activeSelection, passageOf } from "./selection.ts";

// From what the developer points at to an attachment. Its path is absolute, since a request may have no folder yet.

const lastOutput = new WeakMap<vscode.Terminal, OutputBuffer>();

/** The editor tells a terminal's output only as it comes, or through the clipboard, which is the developer's. */
export const followTerminals = () =>
  vscode.window.onDidStartTerminalShellExecution(async ({ terminal, execution }) => {
    // The editor drops output that arrives together with the start. An earlier command's must not pass for it.
    lastOutput.delete(terminal);
    const output = new OutputBuffer();
    output.add(`$ ${execution.commandLine.value}\n`);
    for await (const text of execution.read()) {
      output.add(text);
      lastOutput.set(terminal, output);
    }
  });

/** Throws why it cannot be attached. A text is taken now, so that the request holds what the chip stood for. */
export async function attachmentAt(pointer: Pointer, target: Ports["target"]): Promise<Attachment> {
  const attachment = await lookUp(pointer, target);
  const { name, path } = attachment;
  const root = path === undefined ? openFolders()[0] : placeOf(vscode.Uri.file(path)).folder;
  const project = target(root ?? refuse(`${name} is in no open folder, so it cannot be attached.`));
  const [checked] = await admitted(project, [attachment]);
  // The chip is stored, so its text has the keys hidden.
  return { ...attachment, text: checked?.text };
}

async function lookUp(pointer: Pointer, target: Ports["target"]): Promise<Attachment> {
  if (typeof pointer === "object") {
    if ("uri" in pointer) return fileAt(vscode.Uri.parse(pointer.uri));
    if ("git" in pointer) return historyAt(pointer.root, pointer.git, target);
    if (!pointer.path || !pointer.lines) return pointer;
    const document = await vscode.workspace.openTextDocument(pointer.path);
    const range = new vscode.Range(pointer.lines[0] - 1, 0, pointer.lines[1], 0);
    return { ...pointer, text: (await passageOf(target, document, range)).text };
  }
  if (pointer === "terminal") {
    const output =
      (vscode.window.activeTerminal && lastOutput.get(vscode.window.activeTerminal)) ??
      refuse("The editor has no output of the active terminal's last command. Paste it instead.");
    const text = await withoutSecrets(openFolders().map(target), plainOutput(output.text()));
    return { name: "the terminal's output", text: abridged(text) };
  }
  if (pointer === "problems") {
    const roots = openFolders();
    // A placeholder can be longer than the key that it hides.
    const room = (limits.typedBytes * 0.9) / roots.length;
    const lists = await Promise.all(roots.map((root) => problemList(target(root), problemsIn(root), room)));
    const cut = lists.reduce((sum, list) => sum + list.cut, 0);
    return {
      name: `the Problems view${cut ? `, without ${cut} that do not fit` : ""}`,
      text: lists.flatMap(({ text }) => text || []).join("\n") || refuse("The Problems view has no error or warning."),
    };
  }
  if (pointer === "file")
    return fileAt(vscode.window.activeTextEditor?.document.uri ?? refuse("No file is open in an editor."));
  const { document, selection } = activeSelection();
  const { name, path } = fileAt(document.uri);
  const { text, lines } = await passageOf(target, document, selection);
  return { name: `${name}:${lines.join("-")}`, path: document.isUntitled ? undefined : path, lines, text };
}

/** A terminal belongs to no folder, so its command may have printed the secrets of any. */
async function withoutSecrets([first, ...others]: Target[], text: string): Promise<Sendable> {
  if (!first) refuse("No folder is open. Open the project that the task is for.");
  await lookForSecrets(first);
  const hidden = await sendable(first, text);
  return others.length ? withoutSecrets(others, hidden) : hidden;
}

/** `@` types these words, and the chip's name starts with them, so that removing the chip takes them back. */
export function gitLabel(subject: GitSubject): string {
  if (typeof subject === "object") return short(subject.commit);
  return subject === "branch" ? "This branch" : "Uncommitted changes";
}

async function historyAt(root: string, subject: GitSubject, target: Ports["target"]): Promise<Attachment> {
  const folders = openFolders();
  if (!folders.includes(root)) refuse(`${basename(root)} is no longer open, so its changes cannot be attached.`);
  // Without the slash, a folder such as app.env would be refused as a secret file.
  const name = gitLabel(subject) + (folders.length > 1 ? ` in ${basename(root)}/` : "");
  return { name, text: await gitAttachment(target(root), subject) };
}

function fileAt({ fsPath }: vscode.Uri): Attachment {
  const { folder, path } = placeOf(vscode.Uri.file(fsPath));
  return { name: path || basename(fsPath), path: folder ? join(folder, path ?? "") : fsPath };
}
