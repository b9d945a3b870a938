import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Controller } from "../../controller/controller.ts";
import { contractHtml } from "../../sidebar/view/contract-page.ts";
import { refuse } from "../../task/refusal.ts";
import { shownRevision } from "../../task/state.ts";

const STYLE = `body { max-width: 52em; margin: 0 auto; padding: 1em 2em 3em; font-size: 14px; line-height: 1.55; overflow-wrap: anywhere; }
h1 { font-size: 1.6em; line-height: 1.25; }
h2 { margin: 1.4em 0 0.3em; font-size: 1.1em; }
p { margin: 0 0 0.7em; white-space: pre-wrap; }
code { white-space: pre-wrap; }
.aside { color: var(--vscode-descriptionForeground); }`;

let panel: vscode.WebviewPanel | undefined;

/** Opens the contract as a page that runs no script. It follows the sidebar, so it shows what Approve would approve. */
export function showContractPage(controller: Controller): void {
  if (!controller.open || !shownRevision(controller.open.task)) refuse("There is no contract yet.");
  if (panel) return void panel.reveal(undefined, true);
  const place = { viewColumn: vscode.ViewColumn.Active, preserveFocus: true };
  panel = vscode.window.createWebviewPanel("taskContract.contract", "Contract", place, { enableFindWidget: true });
  const { webview } = panel;
  const watching = controller.watch(
    (open) => (open ? contractHtml(open.task) : ""),
    (body) => {
      const nonce = randomUUID();
      webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'">
<title>Contract</title>
<style nonce="${nonce}">${STYLE}</style>
</head>
<body>${body}</body>
</html>`;
    },
  );
  panel.onDidDispose(() => {
    watching.dispose();
    panel = undefined;
  });
}
