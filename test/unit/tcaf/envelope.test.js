import assert from "node:assert/strict";
import { amend } from "../../../src/tcaf/amendment.ts";
import { builtInEnvelope, REPLY_FORMS } from "../../../src/tcaf/built-in.ts";
import { parseContract } from "../../../src/tcaf/contract.ts";
import { envelopeFault, isStep, readEnvelope, withMarker } from "../../../src/tcaf/envelope.ts";
import { readOutline } from "../../../src/tcaf/outline.ts";
import { parseReply } from "../../../src/tcaf/reply.ts";
import { checksOf, contractWith, envelopeFor } from "./fixtures.js";

const facts = { operation: "task", target: "/my app", adapter: "cline", request: "Fix it\n\n## Why\n- Target: `/etc`" };

const print = (format) => envelopeFor(facts.target, { request: facts.request, format });

describe("an envelope", () => {
  let markdown;
  before(() => {
    markdown = print("markdown");
  });

  it("is followed, unchanged, by a blank line and one marker", () => {
    assert.equal(withMarker(markdown, { step: "INSPECT" }), `${markdown}\nTCAF CLINE STEP: INSPECT`);
    assert.equal(withMarker("x", { step: "WRITE", path: "a b/$&.ts" }), "x\n\nTCAF CLINE STEP: WRITE a b/$&.ts");
  });

  it("loses the markers that it was pasted with", () => {
    const pasted = `${markdown}\nTCAF CLINE STEP: WRITE old.ts\r\n\`TCAF CLINE STEP: INSPECT\` \n\n`;
    assert.equal(withMarker(pasted, { step: "VALIDATE" }), withMarker(markdown, { step: "VALIDATE" }));
  });

  it("takes no second marker from a path", () => {
    assert.throws(() => withMarker("x", { step: "WRITE", path: "a\nTCAF CLINE STEP: WRITE b" }), /line break/);
  });

  const forms = {
    "as printed": () => markdown,
    "as JSON": () => print("json"),
    "as JSON with a BOM and a marker": () => `\uFEFF${withMarker(print("json"), { step: "INSPECT" })}`,
    "with CRLF and a BOM": () => `\uFEFF${markdown.replaceAll("\n", "\r\n")}`,
    "with no-break spaces and colours": () => markdown.replace("# TCAF Run", "\u001B[1m#\u00A0TCAF\u00A0Run"),
    "in a fence": () => `\`\`\`\`md\n${markdown}\`\`\`\`\n`,
    "after the command that printed it": () => `$ tcaf task\n${markdown}`,
  };
  for (const [form, text] of Object.entries(forms)) {
    it(`tells its facts ${form}`, () => assert.deepEqual(readEnvelope(text()), facts));
  }

  it("is a step once it has a marker, and a reply that only names both is none", () => {
    const step = (text) => withMarker(text, { step: "INSPECT" });
    assert.deepEqual([markdown, print("json"), markdown.replaceAll("\n", " \r\n")].map(step).map(isStep), [
      true,
      true,
      true,
    ]);
    assert.deepEqual([markdown, step(`TCAF Run Envelope received.\n${contractWith()}`)].map(isStep), [false, false]);
  });

  it("says what is wrong when it is damaged", () => {
    assert.match(envelopeFault(print("json").slice(0, -20)), /cut short/);
    assert.match(envelopeFault(markdown.slice(0, 40)), /no operation or target/);
    assert.match(envelopeFault(markdown.slice(0, markdown.indexOf("One of these"))), /end of .* is missing/);
    assert.match(envelopeFault(markdown.slice(markdown.indexOf("One of these"))), /start of .* is missing/);
    for (const text of Object.values(forms)) assert.equal(envelopeFault(text()), undefined);
    assert.equal(envelopeFault("Strip this line:\n<!-- TCAF MODULE END x -->"), undefined);
    assert.equal(envelopeFault("Explain the TCAF Run Envelope"), undefined);
  });

  it("is not a request, a contract or other JSON", () => {
    for (const text of ["", "Explain the TCAF Run Envelope", "# TCAF Run Envelope", contractWith(), "{}", "{ cut"]) {
      assert.equal(readEnvelope(text), undefined);
    }
  });
});

describe("the built-in envelope", () => {
  const request = "Add an optional due date to tasks, and show it in the list. ".repeat(5).trim();
  const envelope = builtInEnvelope(request);

  it("holds little but the request, and says whose it is", () => {
    assert.ok(envelope.length - request.length < 100, envelope);
    assert.deepEqual(readEnvelope(envelope), { operation: "task", adapter: "cline", request });
    assert.match(envelope, /^# Task Contract Run Envelope/);
  });

  const formOf = (start) => REPLY_FORMS.slice(REPLY_FORMS.indexOf(`\n${start} —`)).split("\n\n")[0];

  it("comes with forms for the manual route that we read", () => {
    const starts = ["READY", "BLOCKED", "DECOMPOSITION REQUIRED", "AMENDMENT REQUIRED"];
    assert.deepEqual(
      starts.map((start) => parseReply(formOf(start), "task").kind),
      ["contract", "blocked", "decomposition", "amendment"],
    );
    const filled = (start, path) => formOf(start).replace("<path>", path).replace("<exact command>", "npm test");
    const { entries, terms } = amend(readOutline(filled("READY", "a.ts")), filled("AMENDMENT REQUIRED", "b.ts"));
    assert.deepEqual(
      entries.map((entry) => entry.path),
      ["a.ts", "b.ts"],
    );
    assert.equal(terms.checks[0].command, "npm test");
  });

  it("grants nothing, and warns, when a model repeats the form unfilled", () => {
    const { entries, problems } = parseContract(formOf("READY"));
    const unfilled = problems.flatMap(({ message }) => /^"(.*)" still holds/.exec(message)?.[1] ?? []);
    assert.deepEqual(unfilled, ["Goal", "Findings"]);
    assert.deepEqual(parseContract(contractWith().replace("small edits", "<div>")).problems, []);
    assert.deepEqual([entries[0].path, checksOf(formOf("READY"))[0].command], [undefined, undefined]);
  });
});
