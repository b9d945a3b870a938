import { definedIn, definitionsIn } from "../../text/definitions.ts";
import { spliced, type Unit } from "../../text/passages.ts";

const countLines = (text: string) => text.split("\n").filter((line) => line.trim()).length;
const squeezed = (text: string) => text.replace(/\s/g, "");

/**
 * The file with a model's rewrite of one passage. Throws what to tell the model, which ends in `remedy`. A rewrite that
 * seems to be only a part is taken once the model `insists`, and the developer is then warned of what it drops.
 */
export function withRewrite(file: string, unit: Unit, rewrite: string, insists: boolean, remedy: string): string {
  const [inFile, inUnit] = [definitionsIn(file), definitionsIn(unit.text)];
  const given = [...definitionsIn(rewrite)];
  const elsewhere = given.filter((name) => inFile.has(name) && !inUnit.has(name));
  if (elsewhere.length) throw new Error(`The file has ${elsewhere.join(", ")} elsewhere, so leave that out. ${remedy}`);

  const timesDefined = (text: string) =>
    text.split("\n").filter((line) => unit.name && definedIn(line) === unit.name).length;
  if (timesDefined(rewrite) > Math.max(1, timesDefined(unit.text)))
    throw new Error(`That has ${unit.name} twice. Give only the new version. ${remedy}`);

  // Asked to add a function beside the one shown, a model gives only the new one. A rename changes nothing but the name.
  const [fresh] = given.filter((name) => !inFile.has(name));
  if (fresh && unit.name && !given.includes(unit.name)) {
    const isRename = squeezed(unit.text).endsWith(squeezed(rewrite).replaceAll(fresh, unit.name));
    return spliced(file, unit, rewrite, isRename ? "instead" : "after");
  }
  if (countLines(rewrite) * 2 < countLines(unit.text) && !insists)
    throw new Error(`That leaves out a part of the code shown. ${remedy}`);
  return spliced(file, unit, rewrite, "instead");
}
