import { basename, join } from "node:path";
import * as vscode from "vscode";
import { admitted } from "../../controller/contract/attachments.ts";
import type { Ports } from "../../controller/ports.ts";
import { problemLines } from "../../controller/prompts/problems.ts";
import type { Pointer } from "../../sidebar/protocol.ts";
import type { Attachment } from "../../task/events.ts";
import { refuse } from "../../task/refusal.ts";
import { plainTail } from "../../workspace/programs/command.ts";
import { visibilityOf } from "../../workspace/reading/visibility.ts";
import { openFolders, placeOf, problemsIn } from "../ports/buffers.ts";

// From what the developer points at to an attachment. Its path is absolute, since a request may have no folder yet.

const lastOutput = new WeakMap<vscode.Terminal, string>();

/** The editor tells a terminal's output only as it comes, or through the clipboard, which is the developer's. */
export const followTerminals = () =>
  vscode.window.onDidStartTerminalShellExecution(async ({ terminal, execution }) => {
    // The editor drops output that arrives together with the start. An earlier command's must not pass for it.
    lastOutput.delete(terminal);
    let tail = "";
    for await (const text of execution.read()) {
      tail = (tail + text).slice(-64_000);
      lastOutput.set(terminal, `$ ${execution.commandLine.value}\n${tail}`);
    }
  });

/** Throws why it cannot be attached. */
export async function attachmentAt(pointer: Pointer, target: Ports["target"]): Promise<Attachment> {
  const attachment = await lookUp(pointer, target);
  const { name, path, text } = attachment;
  if (text?.includes("\0")) refuse(`${name} is neither text nor a PNG, JPEG, GIF or WebP picture.`);
  const root = path === undefined ? openFolders()[0] : placeOf(vscode.Uri.file(path)).folder;
  const project = target(root ?? refuse(`${name} is in no open folder, so it cannot be attached.`));
  // A file that is dropped from outside the editor comes with only its name.
  if (path === undefined && (await (await visibilityOf(project)).verdictOf(name)) === "secret")
    refuse(`${name} may hold secrets, so it cannot be attached.`);
  await admitted(project, [attachment]);
  return attachment;
}

async function lookUp(pointer: Pointer, target: Ports["target"]): Promise<Attachment> {
  if (typeof pointer === "object")
    return "uri" in pointer ? fileAt(vscode.Uri.file(vscode.Uri.parse(pointer.uri).fsPath)) : pointer;
  if (pointer === "terminal") {
    const output = vscode.window.activeTerminal && lastOutput.get(vscode.window.activeTerminal);
    return {
      name: "the terminal's output",
      text: plainTail(
        output ?? refuse("The editor has no output of the active terminal's last command. Paste it instead."),
      ),
    };
  }
  if (pointer === "problems") {
    const lists = await Promise.all(openFolders().map((root) => problemLines(target(root), problemsIn(root))));
    return {
      name: "the Problems view",
      text: lists.filter(Boolean).join("\n") || refuse("The Problems view has no error or warning."),
    };
  }
  const { document, selection } = vscode.window.activeTextEditor ?? refuse("No file is open in an editor.");
  if (pointer === "file") return fileAt(document.uri);
  if (selection.isEmpty) refuse("Select some text in an editor first.");
  const last = selection.end.line + (selection.end.character ? 1 : 0);
  const { name, path } = await fileAt(document.uri, false);
  const lines: Attachment["lines"] = [selection.start.line + 1, last];
  // Saved lines are read from the file, where a key is known by all that is around it.
  const text = document.uri.scheme === "file" && !document.isDirty ? undefined : document.getText(selection);
  return { name: `${name}:${lines.join("-")}`, path: document.isUntitled ? undefined : path, lines, text };
}

async function fileAt(uri: vscode.Uri, asPicture = true): Promise<Attachment> {
  const { folder, path } = placeOf(vscode.Uri.file(uri.fsPath));
  const attachment = { name: path || basename(uri.fsPath), path: folder ? join(folder, path ?? "") : uri.fsPath };
  const type = asPicture && /\.(png|jpe?g|gif|webp)$/i.exec(uri.path)?.[1]?.toLowerCase().replace("jpg", "jpeg");
  if (!type) return attachment;
  const data = Buffer.from(await vscode.workspace.fs.readFile(uri)).toString("base64");
  return { ...attachment, picture: { mediaType: `image/${type as "png"}`, data } };
}
