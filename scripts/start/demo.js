import { request, respondWithFault, settingsFor } from "../../test/support/demo.js";
import { startModel } from "../../test/support/scripted-model.js";

const label = "(Scripted demo: this reply is canned, and no model wrote it.)";
const refusal =
  `This is the scripted demo, not a real model. It knows one request, on the sample project: "${request}". ` +
  "Start a new task with those words, or choose a real model.";

/** Serves the sample's one scripted change, saying so in every reply. */
export async function startDemo() {
  const model = await startModel();
  model.respond(answer);
  return {
    settings: settingsFor(model, "scripted-demo-not-a-real-model", "auto"),
    greeting: `The model is scripted, so it needs no key and knows one request, on the sample project:\n\n    ${request}`,
  };
}

function answer(asked) {
  const words = (text) => text.toLowerCase().replace(/\s+/g, " ");
  if (!words(asked.prompt).includes(words(request))) return refusal;
  if (asked.prompts.length > 1) return `${label}\n\nThe script cannot follow a correction. Start the task again.`;
  const reply = respondWithFault(asked);
  const { text = "", calls } = typeof reply === "string" ? { text: reply } : reply;
  const labelled = calls?.map(({ name, input }) => ({
    name,
    input: input.summary ? { ...input, summary: `Scripted: ${input.summary}` } : input,
  }));
  // Line by line with a pause, so that the steps can be followed by eye.
  return { text: `${label}\n\n${text}`.split(/(?<=\n)/), calls: labelled, delayMs: 60 };
}
