import * as vscode from "vscode";
import type { Controller } from "../controller/controller.ts";
import type { Authorization } from "../task/state.ts";
import { queryOf, schemes, type TextSource, textUri } from "./text-files.ts";

export const proposalUri = ({ path, step }: Authorization) => textUri(schemes.proposal, path, { step });

export const stepOf = (uri: vscode.Uri) => queryOf(uri).get("step") ?? "";

/** The unsaved text that Apply took from a tab. */
const taken = new WeakMap<vscode.TextDocument, string>();
const discarding = new Set<string>();

/** The editable side of a proposal's diff. Saving it records the developer's version, and writes nothing. */
export function proposalTexts(controller: Controller): TextSource {
  function waiting(uri: vscode.Uri) {
    const { open } = controller;
    const { step, origin, proposal } = open?.task.authorization ?? {};
    return open && origin && proposal && step === stepOf(uri) ? { open, origin, proposal } : undefined;
  }
  return {
    async stat(uri) {
      return waiting(uri)?.proposal.after === null ? { permissions: vscode.FilePermission.Readonly } : {};
    },
    async read(uri) {
      const found = waiting(uri);
      return found ? found.open.text(found.proposal.after, found.origin.encoding) : "";
    },
    async write(uri, text) {
      if (discarding.has(stepOf(uri))) return;
      const refusal = await controller.dispatch({ type: "editProposal", step: stepOf(uri), text });
      if (refusal) throw new Error(refusal.text);
    },
  };
}

export function unsavedProposal(step: string): string | undefined {
  const document = documentOf(step);
  if (!document?.isDirty) return undefined;
  taken.set(document, document.getText());
  return taken.get(document);
}

/** Lets the tab of an applied proposal close without a question. Edits that were never applied stay unsaved. */
export async function releaseProposal(step: string): Promise<void> {
  const document = documentOf(step);
  if (!document?.isDirty || taken.get(document) !== document.getText()) return;
  discarding.add(step);
  try {
    await document.save();
  } finally {
    discarding.delete(step);
  }
}

const documentOf = (step: string) =>
  vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === schemes.proposal && stepOf(uri) === step);
