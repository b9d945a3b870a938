import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import type { ReadOnlyTask } from "../../controller/open/disk.ts";
import type { Draft } from "../../task/state.ts";
import { withEndings } from "../../text/lines.ts";
import { fileUri } from "../ports/buffers.ts";
import { textToShow } from "./stored.ts";
import { queryOf, schemes, serveTexts, textUri } from "./text-files.ts";

/** Any path but the file's own would show as a rename. */
export const proposalUri = (root: string, { path, step }: Draft) =>
  textUri(schemes.proposal, fileUri(root, path).path, { step, path });

export const stepOf = (uri: vscode.Uri) => queryOf(uri).get("step") ?? "";

const discarding = new Set<string>();

/** The editable side of a proposal's diff. Saving it records the developer's version, and writes nothing. */
export function serveProposals(controller: Controller): vscode.Disposable {
  function stored(uri: vscode.Uri) {
    const { open } = controller;
    // The old path of a move shares its step with the new one.
    const waiting = open?.task.drafts.find(
      ({ step, path }) => step === stepOf(uri) && path === queryOf(uri).get("path"),
    );
    const { origin, proposal } = waiting ?? open?.task.steps.find(({ id }) => id === stepOf(uri)) ?? {};
    return open && origin && proposal ? { open, origin, proposal } : undefined;
  }
  return serveTexts(schemes.proposal, {
    stat: (uri) =>
      stored(uri)?.proposal.after === null || stored(uri)?.origin.opaque
        ? { permissions: vscode.FilePermission.Readonly }
        : {},
    async read(uri) {
      const found = stored(uri);
      return found ? textToShow(found.open.contents, found.proposal.after, found.origin.encoding) : "";
    },
    async write(uri, text) {
      if (discarding.has(stepOf(uri))) return;
      const refusal = await controller.dispatch({ type: "editProposal", step: stepOf(uri), text });
      if (refusal) throw new Error(refusal.text);
    },
  });
}

export function unsavedProposal(step: string): string | undefined {
  const document = documentOf(step);
  return document?.isDirty ? document.getText() : undefined;
}

/** Lets the tabs of proposals close without a question, where the task has stored what they hold. */
export async function releaseProposals(open: ReadOnlyTask | undefined): Promise<void> {
  for (const { id, origin, proposal } of open?.task.steps ?? []) {
    const document = proposal && documentOf(id);
    if (!document?.isDirty || !open || !origin || !proposal) continue;
    const kept = await open.contents.text(proposal.after, origin.encoding);
    if (withEndings(kept, "\n") !== withEndings(document.getText(), "\n")) continue;
    discarding.add(id);
    await Promise.resolve(document.save()).finally(() => discarding.delete(id));
  }
}

const documentOf = (step: string) =>
  vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === schemes.proposal && stepOf(uri) === step);
