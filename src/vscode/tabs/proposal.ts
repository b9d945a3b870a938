import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import type { ReadOnlyTask } from "../../project/disk.ts";
import { beforeHandEdits, draftOfStep, waitingDrafts } from "../../task/drafts.ts";
import type { Draft } from "../../task/state.ts";
import { withEndings } from "../../text/lines.ts";
import { fileUri } from "../ports/buffers.ts";
import { textToShow } from "./stored.ts";
import { queryOf, schemes, serveTexts, textUri } from "./text-files.ts";

/** Any path but the file's own would show as a rename. */
export const proposalUri = (root: string, { path, step }: Draft) =>
  textUri(schemes.proposal, fileUri(root, path).path, { step, path });

export const stepIn = (uri: vscode.Uri) => queryOf(uri).get("step") ?? "";

/** The texts, by their step, that are saved only to clear their tabs. A key typed meanwhile makes it a real save. */
const discarding = new Map<string, string>();

/** The editable side of a proposal's diff. Saving it records the developer's version, and writes nothing. */
export function serveProposals(controller: Controller): vscode.Disposable {
  /** Its task need not be the one on screen. */
  function stored(uri: vscode.Uri) {
    // The old path of a move shares its step with the new one.
    const isShown = ({ step, path }: Draft) => step === stepIn(uri) && path === queryOf(uri).get("path");
    const open = controller.all.find(({ task }) => task.drafts.some(isShown));
    const draft = open?.task.drafts.findLast(isShown);
    return open && draft && { open, ...draft };
  }
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  // A draft can get a child that the developer did not type, as when a repair is taken back. Its tab then loads that.
  const reloading = controller.watch(
    () => controller.all.flatMap(({ task }) => waitingDrafts(task).map((draft) => beforeHandEdits(task, draft).id)),
    () => {
      const uris = vscode.workspace.textDocuments
        .map(({ uri }) => uri)
        .filter(({ scheme }) => scheme === schemes.proposal);
      changed.fire(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
    },
  );
  const serving = serveTexts(schemes.proposal, {
    onDidChange: changed.event,
    stat(uri) {
      const found = stored(uri);
      const isReadonly = found?.proposal.after === null || found?.origin.opaque;
      const mtime = found?.open.task.drafts.filter(({ step, by }) => step === found.step && by !== "hand").length;
      return { mtime: mtime ?? 0, ...(isReadonly && { permissions: vscode.FilePermission.Readonly }) };
    },
    async read(uri) {
      await controller.allOpen;
      const found = stored(uri);
      return found ? textToShow(found.open.contents, found.proposal.after, found.origin.encoding) : "";
    },
    async write(uri, text) {
      if (discarding.get(stepIn(uri)) === withEndings(text, "\n")) return;
      await controller.allOpen;
      const task = stored(uri)?.open.task.id;
      const refusal = await controller.dispatch({ type: "editProposal", task, step: stepIn(uri), text });
      if (refusal) throw new Error(refusal.text);
    },
  });
  return vscode.Disposable.from(reloading, serving);
}

export function unsavedProposal(step: string): string | undefined {
  const document = documentOf(step);
  return document?.isDirty ? document.getText() : undefined;
}

/** Lets the tabs of proposals close without a question, where the task has stored what they hold. */
export async function releaseProposals(tasks: ReadOnlyTask[]): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    if (document.uri.scheme !== schemes.proposal || !document.isDirty) continue;
    const step = stepIn(document.uri);
    const open = tasks.find(({ task }) => draftOfStep(task, step));
    const draft = open && draftOfStep(open.task, step);
    if (!open || !draft) continue;
    const kept = withEndings(await open.contents.text(draft.proposal.after, draft.origin.encoding), "\n");
    if (kept !== withEndings(document.getText(), "\n")) continue;
    discarding.set(step, kept);
    await Promise.resolve(document.save()).finally(() => discarding.delete(step));
  }
}

const documentOf = (step: string) =>
  vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === schemes.proposal && stepIn(uri) === step);
