import assert from "node:assert/strict";
import fc from "fast-check";
import { hiddenIn, restoreKeys } from "../../../src/text/keys/placeholders.ts";
import { settingsIn } from "../../../src/text/keys/settings.ts";
import { isSecretVariable, secretsAmong } from "../../../src/text/keys/values.ts";
import { bodyOf, hideKeys, privateKey, token } from "./fake-keys.js";

const knownFrom = (file, content) => secretsAmong(settingsIn(file, content));
const starred = async (text, known) => (await hideKeys(text, known)).replace(/\[hidden-key:[\w.]+\]/g, "*");
const base64 = (text) => Buffer.from(text).toString("base64");

describe("the values of a secret file", () => {
  const password = "Tr0ub4dor-horse-91";
  const pem = privateKey();

  // biome-ignore format: one case for each line
  for (const [file, content, secret = password] of [
    [".env", `DB_PASSWORD=${password}`],
    [".env", `A=1\r\nexport DB_PASSWORD="${password}" # live\r\nB=2\r\n`],
    [".env", `DB_PASSWORD = '${password}'`],
    [".env", `DB_PASSWORD=${password}\nDB_PASSWORD=other`],
    [".env", `A=1\n# DB_PASSWORD=${password}`],
    [".env", `GREETING=${password}`],
    [".env", `APP_NAME=${password}`],
    [".env", "PHRASE=correct-horse-battery-staple", "correct-horse-battery-staple"],
    [".env", "DB_PASSWORD=sunflower", "sunflower"],
    [".env", "DB_PASSWORD=abc#def-ghi", "abc#def-ghi"],
    [".env", 'DB_PASSWORD="say \\"friend\\" twice"', 'say "friend" twice'],
    [".env", "AWS_SECRET_ACCESS_KEY=/k3J9xQ/7bTzP0aLm2Vw8RcYe5Hn1Ud", "/k3J9xQ/7bTzP0aLm2Vw8RcYe5Hn1Ud"],
    [".env", "TENANT=123e4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000"],
    [".env", `SECRET="first line\n${password}"`],
    [".env", `SIGNER="${pem}"`, bodyOf(pem)[3]],
    [".env", `SIGNER=${pem.replaceAll("\n", "\\n")}`, bodyOf(pem)[3]],
    [".env", `ACCOUNT='{"user":"ada","password":"${password}"}'`],
    [".env", `DATABASE_URL=postgres://app:${password}@db/app_test`],
    [".env", "DATABASE_URL=postgres://app:p%40ss-horse@db/app_test", "p@ss-horse"],
    [".env", `CONNECTION=Server=db;Database=app;Password=${password};`],
    [".env", "HOOK_URL=https://chat.example.com/hooks/9fK2mQ7xLp4Zt8Wv", "9fK2mQ7xLp4Zt8Wv"],
    [".env", `AUTHORIZATION="Bearer ${password}"`],
    [".envrc", `use flake\nexport DB_PASSWORD=\${DB_PASSWORD:-${password}}`],
    ["secrets.json", JSON.stringify({ db: [{ password }] })],
    ["secrets.json", '{"passwords": {"admin": "sunflower"}}', "sunflower"],
    ["secrets.json", `{\n  // Local\n  "Db:Password": "${password}",\n}`],
    ["secrets.yml", `db:\n  password: >-\n    ${password}\n`],
    ["secrets.yml", `a: 1\n---\ndata: {password: ${base64(password)}}\n`],
    ["secrets.yml", `a: [\npassword: ${password}\n`],
    ["secrets.toml", `[db]\nlogin = { user = "ada", password = "${password}" }`],
    ["secrets.toml", `tokens = [\n  "${password}",\n]\nb = """\nx\n"""`],
    ["credentials", `[default]\naws_secret_access_key = ${password} ; live`],
    ["secrets.properties", "db.password: horse\\:battery", "horse:battery"],
    ["secrets.properties", "a=1\ndb.password sunflower", "sunflower"],
    ["secrets.xml", '<r><string name="db_password">horse&amp;battery</string></r>', "horse&battery"],
    ["credentials.csv", `User name,Password\nada,${password}`],
    [".npmrc", `@a:registry=https://npm.example.com\n//npm.example.com:4873/:_authToken=${password}`],
    [".npmrc", `_auth=${base64(`ada:${password}`)}\nfund=false`],
    [".netrc", `machine example.com login ada password ${password}`],
    [".pgpass", "db:5432:*:ada:horse\\:battery", "horse:battery"],
    [".git-credentials", `https://ada:${password}@example.com\n`],
    [".vault-token", "sunflower\n", "sunflower"],
    ["master.key", `${base64(`${password}!`)}\n`, base64(`${password}!`)],
    ["server.key", pem, bodyOf(pem)[3]],
  ]) {
    it(`hides the secret of ${file} with ${JSON.stringify(content.replace(/KEY-----.*/s, "").slice(0, 60))}`, async () => {
      assert.equal(await starred(`got ${secret} there`, knownFrom(file, content)), "got * there");
    });
  }

  for (const line of [
    ...["DB_NAME=app_test", "DB_USER=postgres", "APP_NAME=storefront", "NODE_ENV=development", "WHERE=localhost"],
    ...["MAX=100000000", "AWS_REGION=ap-southeast-2", "MODEL=claude-3-5-sonnet-20241022", "TZ=America/New_York"],
    ...["API=https://api.example.com/v1/orders?page=2", "REDIS=redis://cache:6379/0", "SMTP=smtp.example.com:587"],
    ...["SENDER=noreply@example.com", "TLS_KEY=/etc/ssl/private/server.key", "UPLOADS=./storage/uploads"],
    ...["OUT=C:\\Users\\ada\\out", "TEST_DSN=:memory:", "BIND=127.0.0.1:8080", "CACHE=memcached", "DIALECT=postgresql"],
    ...[
      "NODE_OPTIONS=--max-old-space-size=4096",
      "DJANGO_SETTINGS_MODULE=shop.settings.local",
      "CACHE_KEY=build-cache",
    ],
    ...["TOKEN_HEADER=Authorization", "DB_PASSWORD=postgres", "DB_PASSWORD=password", "API_KEY=your-api-key-here"],
    ...["DB_PASSWORD=$POSTGRES_PASSWORD", "LANG=en_US.UTF-8", "SHOP=StoreFront", "SCHEMA_AT=prisma/schema.prisma"],
  ]) {
    it(`leaves the value of ${line} visible`, async () => {
      const text = `use("${line.replace(/.*?=/, "")}")`;
      assert.equal(await hideKeys(text, knownFrom(".env", line)), text);
    });
  }

  it("hides a random value under any name", () => {
    const unit = fc.noBias(fc.constantFrom(..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"));
    const values = fc.sample(
      fc.array(unit, { minLength: 20, maxLength: 40 }).map((all) => all.join("")),
      { seed: 1, numRuns: 500 },
    );
    for (const name of ["COLOUR", "APP_NAME"])
      for (const value of values) assert.ok(knownFrom(".env", `${name}=${value}`).includes(value), value);
  });

  it("leaves the rest of an address, and a certificate, visible", async () => {
    const known = knownFrom(".env", `URL=postgres://app:${password}@db/app_test`);
    assert.equal(await starred(`postgres://app:${password}@db/app_test`, known), "postgres://app:*@db/app_test");
    assert.deepEqual(knownFrom("ca.pem", pem.replaceAll("PRIVATE KEY", "CERTIFICATE")), []);
  });

  it("hides a short or common password only beside its name", async () => {
    const known = knownFrom(".env", "DB_PASSWORD=test\nDB_USER=storefront\nADMIN_PASS=storefront\npassword=password");
    const text = 'DB_PASSWORD=$1 {"DB_PASSWORD": "$1"} env.DB_PASSWORD ?? "$1" ADMIN_PASS: $2';
    const rest = " test storefront DB_PASSWORD=testing password: password";
    const filled = text.replaceAll("$1", "test").replace("$2", "storefront");
    assert.equal(await starred(filled + rest, known), text.replace(/\$\d/g, "*") + rest);
    assert.equal(await starred("db:5432:*:ada:pw1", knownFrom(".pgpass", "db:5432:*:ada:pw1")), "db:5432:*:ada:*");
  });

  it("leaves a placeholder as it is, whatever the password", async () => {
    const known = knownFrom(".env", "PASSWORD=hidden");
    const once = await hideKeys("PASSWORD=hidden", known);
    assert.equal(await hideKeys(once, known), once);
  });

  it("hides a value as JSON and addresses spell it", async () => {
    const value = 'pä"ss/w rd&(1)';
    const known = knownFrom(".env", `PASSWORD='${value}'`);
    const json = ['pä\\"ss/w rd&(1)', 'p\\u00e4\\"ss/w rd&(1)', 'pä\\"ss\\/w rd&(1)', 'pä\\"ss/w rd\\u0026(1)'];
    for (const spelling of [...json, encodeURIComponent(value), "p%C3%A4%22ss%2Fw+rd%26%281%29"])
      assert.equal(await starred(spelling, known), "*");
  });

  it("hides all of two values that overlap", async () => {
    assert.equal(await starred("a first-shared-second b", ["first-shared", "shared-second"]), "a ** b");
  });

  it("puts the values back after an edit", async () => {
    const text = `connect("${password}")\nPIN = 4711\nretries = 1\n`;
    const hidden = await hiddenIn(text, knownFrom(".env", `DB_PASSWORD=${password}\nPIN=4711`));
    assert.equal(hidden.parts.size, 2);
    assert.equal(await restoreKeys(hidden, hidden.text.replace("s = 1", "s = 2")), text.replace("s = 1", "s = 2"));
  });

  it("reads any text without failing", () => {
    const unit = fc.constantFrom(..."a1=:\"'\\\n #[]{}<>$%&*-,", "password", "://", "\ud800");
    const files = fc.constantFrom(".env", "secrets.yml", "secrets.xml", "secrets.csv", ".pgpass", ".netrc", "a.key");
    const reads = (file, text) => hideKeys(text, knownFrom(file, text)).then(() => true);
    return fc.assert(fc.asyncProperty(files, fc.string({ unit, maxLength: 40 }), reads), { seed: 1, numRuns: 500 });
  });
});

describe("a variable", () => {
  for (const [expected, lines] of [
    [true, ["NPM_TOKEN=abc", "PGPASSWORD=postgres", "MYSQL_PWD=horse", "STRIPE_KEY=9fK2mQ7xLp4Zt8Wv"]],
    [true, ["DATABASE_URL=postgres://app:password@db/app", "SENTRY_DSN=https://9fK2mQ7xLp4Zt8Wv@example.com/1"]],
    [true, [`ANYTHING=${token()}`, "SECRET_KEY_BASE=sunflower"]],
    [false, ["PATH=/opt/sk-9fK2mQ7xLp4Zt8Wv9fK2mQ7xLp4Zt8Wv/bin:/usr/bin", "PWD=/home/ada", "TEST_DSN=:memory:"]],
    [false, ["SSH_KEY=~/.ssh/id_rsa", "TEST_DSN=postgres://db/app_test", "MAX_TOKENS=4096", "USE_TOKEN=true"]],
    [false, ["CACHE_KEY=build-cache", "COMMIT=9f2c7e41b8d03a65", "API_TOKEN=", "TOKENIZERS_PARALLELISM=fork"]],
  ])
    for (const line of lines) {
      const [, name, value] = /(.*?)=(.*)/.exec(line);
      it(`${name} ${expected ? "holds a" : "holds no"} secret`, () =>
        assert.equal(isSecretVariable(name, value), expected));
    }
});
