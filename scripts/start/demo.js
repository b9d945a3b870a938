import { request, respondWithFault, settingsFor } from "../../test/support/demo.js";
import { respondInReview } from "../../test/support/demo-review.js";
import { startModel } from "../../test/support/scripted-model.js";

const label = "(Scripted demo: this reply is canned, and no model wrote it.)";
const refusal =
  `This is the scripted demo, not a real model. It knows one request, on the sample project: "${request}". ` +
  "Click + at the top of the sidebar and type those words. For a real model, click the model's name above.";
const played = "The sample already has due dates. To play the demo again, stop it with Ctrl+C and start it again.";

/** Serves the sample's one scripted change, saying so in every reply. */
export async function startDemo() {
  const model = await startModel();
  model.respond(demoReply);
  return {
    settings: settingsFor(model, "scripted-demo-not-a-real-model", "auto"),
    greeting: `The model is scripted, so it needs no key and knows one request, on the sample project:\n\n    ${request}`,
  };
}

export function demoReply(asked) {
  const words = (text) => text.toLowerCase().replace(/\s+/g, " ");
  if (!words(asked.prompt).includes(words(request))) return refusal;
  if (asked.prompts.length > 1) return `${label}\n\nThe script cannot follow a correction. Start the task again.`;
  if (asked.marker === "INSPECT" && asked.toolResults.join().includes("isCalendarDate")) return `${label}\n\n${played}`;
  const reply = respondInReview(asked) ?? respondWithFault(asked);
  const { text = "", calls } = typeof reply === "string" ? { text: reply } : reply;
  const labelled = calls?.map(({ name, input }) => ({
    name,
    input: input.summary ? { ...input, summary: `Scripted: ${input.summary}` } : input,
  }));
  // Line by line with a pause, so that the steps can be followed by eye.
  return { text: `${label}\n\n${text}`.split(/(?<=\n)/), calls: labelled, delayMs: 60 };
}
