import { tickedFiles } from "../../contract/revision.ts";
import { inForce, shownRevision, type Task, titleOf } from "../../task/state.ts";
import { printedFields } from "../../tcaf/print.ts";
import { instruction } from "./contract.ts";

/** The contract as the body of a page. Everything in it is escaped, so the page has no link and loads nothing. */
export function contractHtml(task: Task): string {
  const revision = shownRevision(task);
  if (!revision) return "<p>This task has no contract.</p>";
  const files = [
    ...tickedFiles(revision).map(
      (file) => `<li><code>${escaped(file.path)}</code><p>${inline(instruction(file))}</p></li>`,
    ),
    ...revision.unresolved.map(({ text, reason }) => `<li>${inline(text)}<p>Unresolved. ${inline(reason)}</p></li>`),
  ];
  const fields = printedFields(revision)
    .filter(({ value }) => value && value !== titleOf(task))
    .map(({ name, value }) =>
      name === "Modify" ? `<h2>Files</h2><ol>${files.join("")}</ol>` : `<h2>${escaped(name)}</h2>${block(value)}`,
    );
  const standing = inForce(task) ? "This contract is approved." : "Approve or change this contract in the sidebar.";
  return `<h1>${inline(titleOf(task))}</h1><p class="aside">${standing}</p>${block(revision.prose ?? "")}${fields.join("")}`;
}

const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const inline = (text: string) => escaped(text).replace(/`([^`\n]+)`/g, "<code>$1</code>");

function block(text: string): string {
  const lines = text.trim().split(/\r?\n/);
  if (!lines.every((line) => line.startsWith("- "))) return `<p>${inline(text.trim())}</p>`;
  return `<ul>${lines.map((line) => `<li>${inline(line.slice(2))}</li>`).join("")}</ul>`;
}
