import assert from "node:assert/strict";
import fc from "fast-check";
import { hiddenIn, hideKeys, restoreKeys } from "../../../src/text/keys.ts";
import { bodyOf, privateKey, secretOf, token } from "./fake-keys.js";

const starred = async (text) => (await hideKeys(text)).replace(/\[hidden-key:[\w.]+\]/g, "*");

describe("keys in text", () => {
  const pem = privateKey();

  for (const [form, secret] of [
    ['token = "*"', token()],
    ['token = "*" // secretlint-disable-line', token()],
    ['aws_secret_access_key =\n  "*"', secretOf(40)],
    ["slack(*)", `xoxb-${secretOf(12)}-${secretOf(24)}`],
    ['get("https://bob:*@host.test/a");', secretOf(9)],
    ['connect("postgres://bob:*@db.invalid/a");', secretOf(9)],
  ]) {
    it(`hides the key alone, the same each time, in ${JSON.stringify(form)}`, async () => {
      const text = form.replace("*", secret);
      const hidden = await hideKeys(text);
      assert.equal(await starred(text), form);
      assert.deepEqual([await hideKeys(hidden), await hideKeys(`\n${text}`)], [hidden, `\n${hidden}`]);
    });
  }

  for (const [name, spell, key = pem] of [
    ["as it is", (text) => text],
    ["indented, with CRLF", (text) => text.replaceAll("\n", "\r\n    ")],
    ["in JSON", JSON.stringify],
    ["commented out", (text) => text.replaceAll("\n", "\n# ")],
    ["joined from strings", (text) => text.replaceAll("\n", '\\n" +\n  "')],
    ["encrypted", (text) => text, privateKey({ cipher: "aes-128-cbc", passphrase: "word" })],
  ]) {
    it(`hides a private key line by line: ${name}`, async () => {
      const expected = bodyOf(key).reduce((text, line) => text.replace(line, "*"), key);
      assert.equal(await starred(spell(key)), spell(expected));
    });
  }

  it("leaves code that only handles keys", async () => {
    const [begin, end] = pem.match(/-----.+-----/g);
    const code = `const start = "${begin}";\nconst body = text.slice(start.length).trim();\nconst end = "${end}";`;
    assert.equal(await hideKeys(code), code);
  });

  it("finds a key that lies across two pieces of a large text", async () => {
    for (const before of [0, 10, 30, 500]) {
      const padding = " ".repeat(256 * 1024 - before);
      for (const key of [pem, token()]) assert.equal((await hideKeys(padding + key)).trimStart(), await hideKeys(key));
    }
  });

  it("gives back any text exactly, also one that holds placeholders", async () => {
    const key = token();
    const pieces = [key, pem, await hideKeys(key), await hideKeys(pem), "[hidden-key:", "\r", "\n", " ", "$&", "a"];
    await fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...pieces)), async (chosen) => {
        const hidden = await hiddenIn(chosen.join(""));
        assert.equal(await restoreKeys(hidden, hidden.text), chosen.join(""));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  for (const [name, spoil, remedy] of [
    ["another hash", (text) => text.replace(/:\w/, ":f0"), /stands for no key/],
    ["no hash", (text) => text.replace(/:\w+/, ":..."), /stands for no key/],
    ["another word", (text) => text.replace("hidden-key", "secret"), /stands for no key/],
    ["a lost line", (text) => text.replace(/.*\.2\]\n/, ""), /breaks up the key/],
    ["swapped lines", (text) => text.replace(/(.*\.2\]\n)(.*\n)/, "$2$1"), /breaks up the key/],
    ["a copy that would not be hidden again", (text) => text.replace(/\[.*?\]/, "$& x$&"), /breaks up the key/],
  ]) {
    it(`refuses a placeholder with ${name}`, async () => {
      const hidden = await hiddenIn(`${token()}\n${pem}`);
      await assert.rejects(restoreKeys(hidden, spoil(hidden.text)), remedy);
    });
  }
});
