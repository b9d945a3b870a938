// `password: sunflower` gives a password in YAML, and a variable in JavaScript. The lines around it tell which.

const LOOK_BACK = 2000;
const YAML_PARENT =
  /^(?:- +)?(?!(?:else|try|finally|except|Args|Attributes|Parameters):)[\w.-]+:\s*(?:&[\w-]+\s*)?(?:#.*)?$|^- /;
const YAML_PAIR = /^[\w.-]+:(?: .*[^,;{(])?$|^---$/;
const INI_LINE = /^\s*[\w.-]+ *(?:=|$)/;
const INI_SECTION = /^\[[\w .:"-]+\]\s*(?:[#;].*)?$/;
/** No program has an address without quotes. */
const ADDRESS_PROPERTY = /^[\w.-]+ *= *(?:jdbc:\w|[a-z]+:\/\/)/;

/** Whether the name from `start` to `end` is a setting in YAML, an ini or properties file, or a shell's assignment. */
export function isSettingsLine(text: string, start: number, end: number): boolean {
  const above = text
    .slice(Math.max(0, start - LOOK_BACK), start)
    .replace("\uFEFF", "")
    .split(/\r\n?|\n/);
  const lead = above.pop() ?? "";
  const name = text.slice(start, end);
  const [rest = ""] = text.slice(end, end + 400).split(/[\r\n]/, 1);
  if (/[,;({[]\s*$/.test(rest) || !/^\s*(?:- +|export +|ENV +)?$|^ +# ?$/.test(lead)) return false;
  const lines = above.reverse().filter((line) => !/^\s*(?:[#;]|$)/.test(line));
  if (rest.startsWith(":")) return isInYaml(lead.replace(/# ?$/, "").length, lines);
  if (/^=\S+(?:\s+#|\s*$)/.test(rest) && (/^[A-Z\d_]+$/.test(name) || (!lead && !/^(?:this|self)\./.test(name))))
    return true;
  if (!lead && lines.some((line) => ADDRESS_PROPERTY.test(line))) return true;
  return !lead.trim() && INI_SECTION.test(lines.find((line) => !INI_LINE.test(line)) ?? "");
}

function isInYaml(indent: number, above: string[]): boolean {
  if (!indent) return above.slice(0, 1).every((line) => YAML_PAIR.test(line.trim().replace(/^- /, "")));
  return YAML_PARENT.test(above.find((line) => line.search(/\S/) < indent)?.trim() ?? "");
}
