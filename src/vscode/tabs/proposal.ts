import pLimit from "p-limit";
import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import type { Log } from "../../errors.ts";
import { beforeHandEdits, waitingDrafts, withParents } from "../../task/drafts.ts";
import type { Draft } from "../../task/state.ts";
import { hunksOf } from "../../text/hunks.ts";
import { linesOf, withEndings } from "../../text/lines.ts";
import { overlaid } from "../../text/overlay.ts";
import { draftAt, findDraftsIn, type ShownDraft } from "./draft-uris.ts";
import { textToShow } from "./stored.ts";
import { schemes, serveTexts } from "./text-files.ts";

/** By address, the id of the version that each document started from. */
const loaded = new Map<string, string>();
/** By address, the texts that are saved only to clear their tabs. A key typed meanwhile makes it a real save. */
const discarding = new Map<string, string>();

/** The editable side of a draft's diff. Saving it records the developer's version, and writes nothing. */
export function serveProposals(controller: Controller, log: Log): vscode.Disposable {
  findDraftsIn(() => controller.all);
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const inTurn = pLimit(1);
  let mtime = Date.now();

  /** A draft can get a child that the developer did not type, as from a formatter. Its document must then show that. */
  async function catchUp(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    if (!leftBehindAt(uri)) return;
    // The editor never loads a file again over unsaved text.
    if (document.isDirty) return editToPresent(document);
    mtime = Math.max(Date.now(), mtime + 1);
    changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }
  const follow = (document: vscode.TextDocument) => {
    if (leftBehindAt(document.uri)) inTurn(catchUp, document).catch(log);
  };

  async function write(uri: vscode.Uri, typed: string): Promise<void> {
    if (discarding.get(`${uri}`) === withEndings(typed, "\n")) return;
    await controller.allOpen;
    const found = draftAt(uri);
    if (!found) throw new Error("That draft belongs to another task. Copy your text from it.");
    const { open, draft } = found;
    const text = await onPresentVersion(uri, typed);
    const refusal = await controller.dispatch({ type: "editProposal", task: open.task.id, step: draft.step, text });
    if (refusal) throw new Error(refusal.text);
  }

  return vscode.Disposable.from(
    serveTexts(schemes.proposal, {
      onDidChange: changed.event,
      stat(uri) {
        const { proposal, origin } = draftAt(uri)?.draft ?? {};
        const isReadonly = proposal?.after === null || origin?.opaque;
        return { mtime, ...(isReadonly && { permissions: vscode.FilePermission.Readonly }) };
      },
      async read(uri) {
        await controller.allOpen;
        const found = draftAt(uri);
        if (!found) return "";
        const { open, draft } = found;
        const text = await textToShow(open.contents, draft.proposal.after, draft.origin.encoding);
        if (!documentAt(uri)?.isDirty) loaded.set(`${uri}`, draft.id);
        return text;
      },
      write,
    }),
    controller.watch(
      () => controller.all.flatMap(({ task }) => waitingDrafts(task).map((draft) => beforeHandEdits(task, draft).id)),
      () => vscode.workspace.textDocuments.forEach(follow),
    ),
    vscode.workspace.onDidOpenTextDocument(follow),
    vscode.workspace.onDidChangeTextDocument(({ document }) => follow(document)),
  );
}

export async function unsavedProposal(step: string): Promise<string | undefined> {
  const document = vscode.workspace.textDocuments.find(
    ({ uri, isDirty }) => isDirty && draftAt(uri)?.draft.step === step,
  );
  return document && onPresentVersion(document.uri, document.getText());
}

/** Lets the tabs of drafts close without a question, where the task has stored what they hold. */
export async function releaseProposals(): Promise<void> {
  for (const document of vscode.workspace.textDocuments) await release(document);
}

export const documentAt = (uri: vscode.Uri) =>
  vscode.workspace.textDocuments.find((each) => `${each.uri}` === `${uri}`);

/** With the line endings evened out, as a document's are. */
export const storedText = async ({ open, draft }: ShownDraft) =>
  withEndings(await textToShow(open.contents, draft.proposal.after, draft.origin.encoding), "\n");

async function release(document: vscode.TextDocument): Promise<void> {
  const found = document.isDirty && draftAt(document.uri);
  const kept = found && (await storedText(found));
  if (kept !== withEndings(document.getText(), "\n")) return;
  discarding.set(`${document.uri}`, kept);
  await Promise.resolve(document.save()).finally(() => discarding.delete(`${document.uri}`));
}

/** The last version that a document knows, if the draft has since changed by anything but typing. */
function leftBehindAt(uri: vscode.Uri): Draft | undefined {
  const found = draftAt(uri);
  if (!found) return undefined;
  // Unsaved text that the editor has brought back after a reload was never read from here.
  if (!loaded.has(`${uri}`)) loaded.set(`${uri}`, found.draft.id);
  const versions = withParents(found.open.task, found.draft);
  const known = versions.findIndex(({ id }) => id === loaded.get(`${uri}`));
  const unknown = versions.findLastIndex(({ by }, at) => at < known && by !== "hand");
  return unknown < 0 ? undefined : versions[unknown + 1];
}

/** A document's text, with the changes that it has missed. Where they collide, what the developer typed stands. */
async function onPresentVersion(uri: vscode.Uri, text: string): Promise<string> {
  const [found, known] = [draftAt(uri), leftBehindAt(uri)];
  if (!found || !known) return text;
  const base = await storedText({ ...found, draft: known });
  return overlaid(base, withEndings(text, "\n"), await storedText(found)) ?? text;
}

async function editToPresent(document: vscode.TextDocument): Promise<void> {
  const { uri, version } = document;
  const [typed, id = ""] = [withEndings(document.getText(), "\n"), draftAt(uri)?.draft.id];
  const present = linesOf(withEndings(await onPresentVersion(uri, typed), "\n"));
  // A key that was typed meanwhile has asked for another try.
  if (document.version !== version) return;
  const edit = new vscode.WorkspaceEdit();
  for (const { oldLine, oldCount, newLine, newCount } of hunksOf(typed, present.text)) {
    const range = document.validateRange(new vscode.Range(oldLine - 1, 0, oldLine - 1 + oldCount, 0));
    edit.replace(uri, range, present.span(newLine - 1, newLine - 1 + newCount));
  }
  if (edit.size && !(await vscode.workspace.applyEdit(edit))) return;
  loaded.set(`${uri}`, id);
  await release(document);
}
