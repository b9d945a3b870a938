import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** The sidebar's page, which may load our own bundle and nothing else. */
export function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const url = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name));
  const policy = `default-src 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Task Contract</title>
<link rel="stylesheet" href="${url("sidebar.css")}">
</head>
<body><script nonce="${nonce}" src="${url("sidebar.js")}"></script></body>
</html>`;
}
