export interface ShellLine {
  /** The words of each simple command, without their quotes. Those in substitutions are here too. */
  commands: string[][];
  /** False if the line does more than run those words: it substitutes, or redirects to or from a file. */
  isPlain: boolean;
}

const hereDocument = /(?<!<)<<-? ?\\?(['"]?)(\w+)\1(.*)\n(?:.*\n)*?\t*\2$/gm;
const token =
  /(?<harmless>(?:\d?>&[\d-]|[\d&]?>>? ?\/dev\/null)(?=$|[\s;&|)])|\\\n)|'(?<single>[^']*)'|"(?<double>(?:[^"\\]|\\[^])*)"|\\(?<escaped>[^])|(?<end>\$\(|[;&|\n()`])|(?<gap>[ \t<>])|[^]/g;

/** Reads as much of the shell's grammar as it takes to see which programs a line names. */
export function readShellLine(line: string): ShellLine {
  const text = line.replace(hereDocument, '<$3');
  const commands: string[][] = [];
  let words: string[] = [];
  let word: string | undefined;
  let isPlain = true;
  for (const match of `${text} \n`.matchAll(token)) {
    const { harmless, single, double, escaped, end, gap } = match.groups ?? {};
    if (/^(?:\$\(|[(`<>'"#])$/.test(match[0]) || (single !== undefined && word?.endsWith('$')))
      isPlain = false;
    const substitution = double?.search(/\$\(|`/) ?? -1;
    if (double !== undefined && substitution >= 0) {
      isPlain = false;
      commands.push(...readShellLine(double.slice(substitution)).commands);
    }
    if ((harmless ?? end ?? gap) === undefined) {
      word = (word ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? match[0]);
      continue;
    }
    if (word !== undefined) words.push(word);
    word = undefined;
    if (end === undefined || words.length === 0) continue;
    commands.push(words);
    words = [];
  }
  return { commands, isPlain };
}
