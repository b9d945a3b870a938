import { files } from "./demo.js";

/** The one comment that the script can act on. Its second opinion asks for the same. */
export const comment = "Give an example of a date in this message.";
export const answer = "Done. The message now shows 2030-05-01 in place of the pattern.";
export const [before, after] = ["Not a date in the form YYYY-MM-DD", "Not a date such as 2030-05-01"];

const [{ path, after: draft }] = files;
export const line = draft.split("\n").findIndex((text) => text.includes(before)) + 1;

const cannot = `The scripted demo can act on one comment only, on line ${line} of ${path}: "${comment}"`;
const calling = (name, input) => ({ calls: [{ name, input }] });

/** The reply to comments, to a request for a change, or for a second opinion. Undefined at any other step. */
export function respondInReview({ marker, system, prompt }) {
  const isDone = system.includes(after);
  if (system.includes("This step: VALIDATE")) {
    const isOpen = !isDone && system.includes("drafts that are not applied yet");
    const finding = isOpen ? `${path}:${line} — The message would be clearer with an example of a date.\n\n` : "";
    return `1. MET — \`createTask\` keeps a due date that is on the calendar, and \`formatTask\` shows it.\n\n${finding}Verdict: PASS`;
  }
  if (system.includes("now says what they want")) {
    const isKnown = !isDone && /give an example/i.test(`${system}\n${prompt}`);
    return calling("request_changes", {
      reason: isKnown ? `That message is in ${path}.` : cannot,
      files: isKnown ? [{ path, change: comment }] : [],
    });
  }
  const [, listed] = /Act on these comments.*\n([\s\S]*)\nCall propose_write/.exec(system) ?? [];
  if (!listed) return undefined;
  const mayEdit = marker === `WRITE ${path}` && !isDone && system.includes(before);
  const comments = listed.split(/^\d+\. (?=On |Withdrawn)/m).slice(1);
  const answers = comments.map((text) => (mayEdit && /example/i.test(text) ? answer : cannot));
  const edits = [{ old_text: before, new_text: after }];
  return calling("propose_write", { answers, ...(answers.includes(answer) && { edits, summary: "Show a date." }) });
}
