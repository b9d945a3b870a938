import assert from "node:assert/strict";
import fc from "fast-check";
import { hiddenIn, restoreKeys } from "../../../src/text/keys/placeholders.ts";
import { bodyOf, hideKeys, privateKey, secretOf, token } from "./fake-keys.js";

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
    ["https://john.doe:*@git.acme.io", "hunter2"],
    ["https://ada@acme.io:*@git.acme.io/a", "p@ss!w0rd#"],
    ["https://ci:*@npm.acme.io/@acme/app", "sesame"],
    ["http://app:*@localhost:8080", "sesame"],
    ["postgresql+psycopg2://app:*@db/app", "a%2Fb/c+d"],
    ["redis://:*@[::1]:6379", "sesame"],
    ['"amqp:\\/\\/app:*@mq"', "sesame"],
    ['sql.Open("mysql", "app:*@tcp(db:3306)/app")', "sesame"],
    ["jdbc:postgresql://db/app?user=app&password=*&ssl=true", "sesame"],
    ["Server=db;User Id=app;Password=*;", "sesame"],
    ["Password=*;User Id=app;Server=db", "sesame"],
    ["host=db user=app password=* dbname=app", "sesame"],
    ...["2024#Winter", "$ecret99", "Xk{9}q7Lm", "1234/abcXYZ", "it's9Xk"].map((each) => ["mysql://app:*@db/a", each]),
    ["https://*@errors.acme.io/1", "0a1b2c3d".repeat(4)],
    ["use(*)", `sk-or-v1-${secretOf(64)}`],
    ["use(*)", `nvapi-${secretOf(30)}_-${secretOf(32)}`],
    ["maps?key=*&v=3", `AIzaSy${secretOf(33)}`],
    ["use(*)", `sk-${secretOf(32)}`],
    ["use(*)", `sk-proj-${"a1B2-c3D".repeat(6)}`],
    ["use(*)", `sk-ant-oat01-${secretOf(95)}`],
    ["use(*)", `xai-${secretOf(80)}`],
    ["use(*)", `ABSK${secretOf(120)}==`],
    ["AccountName=app;AccountKey=*;EndpointSuffix=core", `${secretOf(86)}==`],
    ["MISTRAL_API_KEY=*", "q7Rk2LmZ".repeat(4)],
    ['Client(api_key="*")', "0a1b2c3d".repeat(8)],
    ['{"apiKey": "*"}', "0a1b2c3d-1a2b-3c4d-5e6f-0a1b2c3d4e5f"],
    ["Authorization: Bearer *", "q7Rk2LmZ".repeat(4)],
  ]) {
    it(`hides the key alone, the same each time, in ${JSON.stringify(form)}`, async () => {
      const text = form.replace("*", secret);
      const hidden = await hideKeys(text);
      assert.equal(await starred(text), form);
      assert.deepEqual([await hideKeys(hidden), await hideKeys(`\n${text}`)], [hidden, `\n${hidden}`]);
    });
  }

  const unpadded = pem.replace(/.*(?=\n-----END)/, "0dTkJvea37vr");
  for (const [name, spell, key = pem] of [
    ["as it is", (text) => text],
    ["indented, with CRLF", (text) => text.replaceAll("\n", "\r\n    ")],
    ["in JSON", JSON.stringify],
    ["commented out", (text) => text.replaceAll("\n", "\n# ")],
    ["joined from strings", (text) => text.replaceAll("\n", '\\n" +\n  "')],
    ["without its BEGIN line", (text) => text.replace(/.*\n/, "$ tail key\n")],
    ["without its END line", (text) => text.replace(/-----END.*/, "")],
    ["without its END line, and with a short last line", (text) => text.replace(/-----END.*/, ""), unpadded],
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

  for (const code of [
    '"postgres://"+user+":"+dbPass+"@"+host',
    "'mysql://' . $user . ':' . $dbPass . '@' . $host",
    ...["$dbPass", "$\u007bdbPass}", "{dbPass}", "#{db_pass}", "%s", "%(pass)s", "<password>", "****", "password"].map(
      (password) => `"postgres://app:${password}@db/app"`,
    ),
    "http://localhost:4873/@acme/package",
    "http://localhost:3000?email=ada@acme.io",
    "ssh://git@github.com:22/acme/app.git",
    "postgres://db:5432/app?user=ada@acme.io",
    "uses: docker://alpine:3.19@sha256:0a1b",
    "const apiKey = process.env.S3_E2E_V2_API_KEY_B64;",
    "token = cfg.auth0.m2m.oauth2Token",
    "connect(host=host, password=secret_value)",
    "token = base64UrlEncodeSha256Digest2(secret)",
    'secret: "arn-of-the-production-secret-v2"',
    "const apiKey = process.env.OPENAI_API_KEY_FOR_TESTS;",
    'class="sk-fading-circle-spinner-wrapper-2"',
    "login(user);password=form.value;",
  ]) {
    it(`leaves ${code} as it is`, async () => assert.equal(await hideKeys(code), code));
  }

  it("finds the developer's own keys by their value, and puts them back", async () => {
    const hidden = await hiddenIn("a = open-sesame\n", ["open-sesame"]);
    assert.match(hidden.text, /^a = \[hidden-key:\w+\]\n$/);
    assert.equal(await restoreKeys(hidden, hidden.text.replace("a =", "b =")), "b = open-sesame\n");
  });

  it("gives no piece of a key in any range of a text", async () => {
    const key = token();
    const text = `one ${key} two\n${pem}three\n`;
    const ends = fc.nat(text.length);
    await fc.assert(
      fc.asyncProperty(ends, ends, async (one, other) => {
        const part = (await hiddenIn(text, [], [Math.min(one, other), Math.max(one, other)])).text;
        const words = part.replace(/\[hidden-key:[\w.]+\]/g, " ").match(/\w+/g) ?? [];
        assert.ok(
          words.every((word) => "one two three BEGIN END PRIVATE KEY".includes(word)),
          part,
        );
      }),
      { seed: 1, numRuns: 200 },
    );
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
