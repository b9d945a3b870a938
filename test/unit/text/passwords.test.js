// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the cases are source code
import assert from "node:assert/strict";
import fc from "fast-check";
import { wholeWords } from "../../../src/text/cutting.ts";
import { columnsInLong } from "../../../src/text/keys/columns.ts";
import { hiddenIn, restoreKeys } from "../../../src/text/keys/placeholders.ts";
import { plainTitle } from "../../../src/text/title.ts";
import { hideKeys, token } from "./fake-keys.js";

const starred = async (text) => (await hideKeys(text)).replace(/\[hidden-key:[\w.]+\]/g, "§");
const strong = "Xk9#mP2$vL7qR4wZ";

describe("passwords in text", () => {
  // biome-ignore format: several cases for each line
  const anyPassword = [
    'password = "§"', "const dbPassword: string = '§';", '{"user": "ada", "password": "§"}', "'password' => '§',",
    'password := []byte("§")', 'var password string = "§"', 'const PASSWORD: &str = "§";', 'char password[] = "§";',
    'connect(user="ada", passwd="§")', 'conf["PASSWORD"] = "§"', 'if (password === "§") {', 'PASSWORD = (\n    "§"\n)',
    'os.getenv("DB_PASSWORD", "§")', 'env("DB_PASSWORD", default="§")', 'process.env.DB_PASS ?? "§"',
    "define('DB_PASSWORD', '§');", 'source.setPassword("§");', '  storePassword "§"', '#define WIFI_PASSWORD "§"',
    "CREATE USER ada IDENTIFIED BY '§';", "ALTER ROLE ada WITH PASSWORD '§';", '{\\"password\\":\\"§\\"}',
    "<password>§</password>", '<property name="password" value="§"/>', "- name: DB_PASSWORD\n  value: §\n",
    "db:\r\n  user: ada\r\n  password: § # live\r\n", "password: §", "environment:\n  - POSTGRES_PASSWORD=§\n",
    "spring.datasource.password=§\n", "[db]\nuser = ada\npassword = §\n", "export DB_PASSWORD=§", "ENV DB_PASSWORD=§",
    "password: ${DB_PASSWORD:-§}", "SECRET_KEY = '§'", 'File "local_settings.py", line 3\n    DB_PASSWORD = "§\n    ^',
    "user=ada\npassword=§\n", "db.url = jdbc:h2:mem:a\ndb.password = §\n", "[db] ; live\nquick\n  password = §\n",
    "default: &default\n  password: §\n", "db:\n  # password: §\n", "db:\n  password: >-\n    §\n", "\uFEFFpassword: §",
    "docker run -e DB_PASSWORD=§ app", '  - "DB_PASSWORD=§"', "# DB_PASSWORD=§", "DB_PASSWORD ?= §\n",
    'string Password { get; set; } = "§";', 'getenv("DB_PASSWORD") ?: "§"', 'var("DB_PASSWORD").unwrap_or("§".into())',
    'env.getOrDefault("DB_PASSWORD", "§")', 'flag.String("password", "§", "")', 'add_argument("--password", default="§")',
    'password: str = Field(default="§")', 'variable "db_password" {\n  type    = string\n  default = "§"\n}',
    '<property name="hibernate.connection.password">§</property>', '<entry key="db.password">§</entry>',
    '<property name="password"><value>§</value></property>', "<key>password</key>\n<string>§</string>",
    "CREATE USER ada PASSWORD '§';", "CREATE LOGIN ada WITH PASSWORD = N'§';", '{"key": "password", "value": "§"}',
    "ansible_become_pass: §", 'connect("dbname=shop user=ada password=§")', "mysql -u root -p§ shop",
    "mysqldump -uroot \\\n  -p'§' shop", 'curl -s -u "ada:§" localhost', "sshpass -p § ssh a", "redis-cli -a § ping",
    "docker login -u ada -p §", 'ConvertTo-SecureString "§" -AsPlainText', "jdbc:oracle:thin:ada/§@db:1521:xe",
    'getConnection(url, "ada", "§")', 'get(url, auth=("ada", "§"))',
    'user, password = "ada", "§"  # live', 'const [user, password] = [names(1, 2), "§"];', 'password, user := "§", "a,b"',
    "list($user, $password) = ['ada', '§'];", "user,password\r\nada,§\r\nbob,§", '\uFEFF"id";"Password"\n1;"§"\n',
    "user\tpassword\trole\n\t§\tadmin\n", "INSERT INTO users (name, password) VALUES ('O''Hara, (A)', '§');",
    "insert into `users` (\n  `made`,\n  `password`\n) values\n  (now(), '§'),\n  (null, '§');",
    'network={\n  ssid="home"\n  psk="§"\n}', "[wifi-security]\npsk=§\n", "binddn cn=ada\nbindpw §\n", "rootpw\t§",
    "requirepass §", 'CREATE USER ada IDENTIFIED BY "§";', "create user ada identified by §;",
    "db:\n  password:\n    §\n", 'db:\n  password:\n    "§"\n', '{"password":\n  "§"}',
    "12:00 INFO login user=ada password=§ status=ok", "GET /login?user=ada&password=§ HTTP/1.1",
    "user,password\nbob\nada,§\n", 'note,password\n"two\nlines",§\nada,§\n',
    "INSERT INTO users (name, password) VALUES ('O\\'Hara', '§'), ('ada', '§');",
  ];
  // biome-ignore format: several cases for each line
  const withDigits = [
    "mysql --password=§ app", "PGPASSWORD=§ psql", "The password is §.", "login: password=§ failed",
    "- **Password:** §", '<string name="api_password">§</string>', "| Password | § |",
    "| User | Password |\n|---|---|\n| ada | § |\n| bob | `§` |", " id | password\n----+----------\n  1 | §\n(1 row)",
  ];
  for (const [forms, passwords] of [
    [anyPassword, [strong, "Tr0ub4dor-horse-91", "sunflower", "Summer2024!", "correct-horse-battery"]],
    [withDigits, [strong, "Tr0ub4dor-horse-91", "hunter2", "Summer2024"]],
    [["SECRET_KEY = '§'"], ["django-insecure-7$(k=a%z^b*0_x+q#w(3)!e@r&t-y", "super-secret-value"]],
    [
      ['password = "§"'],
      ["correct horse battery staple", 'a\\"b9!cd', "48151623", "P@ssw0rd", "pässwörd12", "hunter2"],
    ],
    [['token = "§"', "pwd: §", 'credential = "§"', 'PASSWORD_FOR_ADA = "§"'], [strong]],
    [
      ['auth: { user: "ada", pass: "§" }', "$pwd = '§';"],
      ["Summer2024!", "hunter22", "qwhz kcpd mfrt xbnv"],
    ],
    [["Authorization: Basic §"], [btoa("ada:sunflower")]],
    [['password = "§"\nlogin("ada", "§")'], [strong]],
  ])
    for (const form of forms)
      it(`hides the password alone, and puts it back, in ${JSON.stringify(form)}`, async () => {
        for (const password of passwords) {
          const text = form.replaceAll("§", () => password);
          const hidden = await hiddenIn(text);
          assert.equal(await starred(text), form, text);
          assert.equal(await hideKeys(hidden.text), hidden.text);
          assert.equal(await restoreKeys(hidden, `${hidden.text}\n# edited`), `${text}\n# edited`);
        }
      });

  // biome-ignore format: several cases for each line
  for (const code of [
    "password = form.password", "password = getpass()", "self.password = password1", "password = new_password2",
    'password = os.environ["DB_PASSWORD"]', "password = sha256(salt+x1)", "password = user1.pass2", "password = base64",
    "class Login:\n    password: custom\n", "const a = {\n  password: typed\n};", "  password: string;", "password: str",
    "connect(\n    password=typed,\n)", "password = typed", "password = hashedValue2", "$password = $row1['pw'];",
    'password: "Password"', '"password": "Enter your password"', 'password: "Mot de passe"', 'password: "密码"',
    'password: "Contraseña"', "de:\n  password: Passwort", 'password: "must be at least 8 characters"',
    'passwordLabel = "Choose one"', 'PASSWORD_FIELD = "user_password"', 'PASSWORD_RESET_URL = "/reset/v2"',
    'RESET_PASSWORD = "auth/RESET_PASSWORD"', 'ENV_PASSWORD = "SHOP_DB_PASSWORD"', 'clientSecret: "client_secret"',
    'password: "current-password"', "'password' => 'required|min:8'", 'password: "#password"', 'password: "input[name=pw]"',
    'PASSWORD_PATTERN = "^(?=.*[A-Z])[A-Za-z0-9]{8,}$"', 'PASSWORD_HASHER = "PBKDF2PasswordHasher"',
    'type={shown ? "password" : "search"}', 'fields = ["password", "nickname"]', 'typeof password === "string"',
    "password: ${DB_PASSWORD}", "<password>${db-plugin.password}</password>",
    "password: ${{ secrets.DB_PASSWORD }}", "password: <%= ENV['DB_PASSWORD'] %>",
    'password: "{{ vault_db1 }}"', "password: *default", "password: !vault |", "DB_PASSWORD=$(pass show db1)",
    'password = f"{prefix}-1"', 'log("password=%s", x)', 'print("Password: " + typed + "!")', 'input("Password: ")',
    "POSTGRES_PASSWORD: postgres", 'password = ""', 'token = "identifier"', 'bypass = "cache2024"', "passes = 100000",
    "The password is required.", "Hash the password with argon2id", "the row identified by `selector`", "PWD=/home/ada1",
    'errors.password = "mismatch"', 'showPassword: "show"', "auth:\n  existingSecret: shop-auth", "password=args.pw",
    "with settings(SECRET_KEY=other):", "update(\n    SECRET_KEY=other,\n)", "DB_PASSWORD := $(PASS)", 'pass: "round1"',
    'pass: "bg-green-500"', '<string name="password">wachtwoordje</string>', "Basic authentication", "mysql -u root -p shop",
    "mysql -p$$ROOT_PASSWORD", "docker run --name mysql -p3306:3306 mysql", "find /var/lib/mysql -user mysql -print",
    "curl -u client_id:client_secret localhost", "curl -u ada:$TOKEN localhost", 'get(url, auth=("user", "pass"))',
    'password, user = typed, "ada1234"', 'user, password = line.split(":", "sunflower")', 'user, password = split("a", "b1234")',
    'def login(\n    user, password="", host="db1234",\n):', 'name, password = "Name", "Password"', "user,password\n\nada,other",
    "INSERT INTO users (name, password) VALUES ('ada1234', :password);", "INSERT INTO users (name, password) VALUES ($1, $2)",
    "| Field | Password |\n|---|---|\n| Length | unlimited |", "| password | The account's password |", "| password | base64 |",
    "db:\n  password:\n    type: string\n", "db:\n  password:\n    secretKeyRef:\n", '  password:\n    "minimum": 8',
    "if not password:\n    return\n", "const a = {\n  password:\n    typed\n};", 'class Secret:\n    "documented"',
    "Each user is identified by email", "CREATE USER ada IDENTIFIED BY RANDOM PASSWORD;", "psk = derive(secret)",
    "connect(user=name, password=typed)",
  ])
    it(`leaves ${JSON.stringify(code)} as it is`, async () => assert.equal(await hideKeys(code), code));

  it("hides a column to its end, however long the table or a row is", async () => {
    const rows = `${"ada ".repeat(100)},§\n`.repeat(1500);
    const insert = `INSERT INTO users (note, password) VALUES ('${"a".repeat(5000)}', '§'), ('ada', '§');`;
    for (const form of [`user,password\n${rows}`, insert])
      assert.ok((await starred(form.replaceAll("§", "sunflower"))) === form, form.slice(0, 20));
  });

  it("finds no column in one line of many megabytes", async () => {
    for (const text of ["a,".repeat(8e6), `insert into a (password) values ('${"\\a".repeat(8e6)}`])
      assert.deepEqual(await columnsInLong(text), []);
  });

  it("hides every key that Django could generate", async () => {
    const unit = fc.noBias(fc.constantFrom(..."abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)"));
    for (const key of fc.sample(fc.array(unit, { minLength: 50, maxLength: 50 }), { seed: 1, numRuns: 500 }))
      assert.equal(await starred(`SECRET_KEY = "${key.join("")}"`), 'SECRET_KEY = "§"');
  });

  it("gives back any text exactly", () => {
    const unit = fc.constantFrom("password", "DB_PASSWORD", strong, "sunflower", " = ", ": ", ..."=\"'\\\n ,(");
    const isKept = async (text) => {
      const hidden = await hiddenIn(text);
      return (await restoreKeys(hidden, hidden.text)) === text;
    };
    return fc.assert(fc.asyncProperty(fc.string({ unit, maxLength: 20 }), isKept), { seed: 1, numRuns: 1000 });
  });
});

describe("a text that is cut", () => {
  const key = token();

  it("has no piece of a key in its title", () => {
    assert.equal(plainTitle(`${"a ".repeat(95)}${key}\nmore`), `${"a ".repeat(95)}[hidden]`);
    assert.equal(plainTitle(`Set password = "${strong}"`), 'Set password = "[hidden]"');
    assert.equal(plainTitle("Use [hidden-key:0123456789ab]"), "Use [hidden]");
  });

  it("loses the whole word that the cut would split", () => {
    assert.deepEqual(
      [wholeWords(`use ${key}`, 20), wholeWords("use it", 6), wholeWords("添加文档", 2)],
      ["use …", "use it", "添加…"],
    );
  });
});
