import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import type { ReadOnlyTask } from "../../controller/open/disk.ts";
import type { Authorization } from "../../task/state.ts";
import { withEndings } from "../../text/lines.ts";
import { queryOf, schemes, serveTexts, textUri } from "./text-files.ts";

export const proposalUri = ({ path, step }: Authorization) => textUri(schemes.proposal, path, { step });

export const stepOf = (uri: vscode.Uri) => queryOf(uri).get("step") ?? "";

const discarding = new Set<string>();

/** The editable side of a proposal's diff. Saving it records the developer's version, and writes nothing. */
export function serveProposals(controller: Controller): vscode.Disposable {
  function stored(uri: vscode.Uri) {
    const { open } = controller;
    const { origin, proposal } = open?.task.steps.find(({ id }) => id === stepOf(uri)) ?? {};
    return open && origin && proposal ? { open, origin, proposal } : undefined;
  }
  return serveTexts(schemes.proposal, {
    stat: (uri) => (stored(uri)?.proposal.after === null ? { permissions: vscode.FilePermission.Readonly } : {}),
    async read(uri) {
      const found = stored(uri);
      return found ? found.open.contents.text(found.proposal.after, found.origin.encoding) : "";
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

/** Lets the tab of a proposal that no longer waits close without a question, if the task has stored what it holds. */
export async function releaseProposal(open: ReadOnlyTask | undefined, step: string): Promise<void> {
  const document = documentOf(step);
  const { origin, proposal } = open?.task.steps.find(({ id }) => id === step) ?? {};
  if (!document?.isDirty || !open || !origin || !proposal) return;
  const kept = await open.contents.text(proposal.after, origin.encoding);
  if ((await withEndings(kept, "\n")) !== (await withEndings(document.getText(), "\n"))) return;
  discarding.add(step);
  try {
    await document.save();
  } finally {
    discarding.delete(step);
  }
}

const documentOf = (step: string) =>
  vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === schemes.proposal && stepOf(uri) === step);
