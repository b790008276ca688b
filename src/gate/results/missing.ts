// How programs say that they cannot find a file, a module or another program.

const quoted = String.raw`["'‘“\x60]([^"'’”\x60\n]{1,200})["'’”\x60]`;
const bare = String.raw`([^\s:"']{1,200})`;

/** How programs say that they cannot find a file, a module or another program. */
const wordings = [
  // JavaScript, its bundlers and TypeScript
  `(?:Cannot find (?:module|package)|Failed to resolve import|Can't resolve|Could not resolve|Module not found) ${quoted}`,
  `ENOENT: no such file or directory, \\w+ ${quoted}`,
  `spawn(?:Sync)? ${bare} ENOENT`,
  `Failed to load url ${bare}`,
  // Python
  `(?:No module named|No such file or directory:|can't open file|cannot find the (?:file|path) specified:|library stub for module named) ${quoted}`,
  `(?:No module named|file or directory not found:) ${bare}`,
  // Ruby, Perl, Lua, R and Elixir
  `(?:cannot load such file --|No such file or directory (?:@ \\w+ )?-) ${bare}`,
  `Can't locate ${bare} in @INC`,
  `(?:module|Class) ${quoted} not found`,
  `there is no package called ${quoted}`,
  // Go and Rust
  `(?:no required module provides package|cannot find module providing package) ([^\\s:;]{1,200})`,
  `(?:replacement directory|package) ${bare} (?:does not exist|is not in (?:std|GOROOT))`,
  `(?:can't find crate for|file not found for module) ${quoted}`,
  // Java and .NET
  `(?:FileNotFoundException|NoSuchFileException|ClassNotFoundException|NoClassDefFoundError): (?!Could not )${bare}`,
  `Could not (?:find file|find a part of the path|load file or assembly) ${quoted}`,
  // PHP
  `Failed opening (?:required )?${quoted}`,
  `\\(([^()\\n]{1,200})\\): Failed to open stream: No such file`,
  // C, shells, and whatever passes on the system's own words
  `${quoted}: no such file or directory`,
  `(?<![^\\s:])${bare}: (?:no such file or directory|command not found|cannot open shared object file|The system cannot find the)`,
  `sh: (?:\\d+: )?${bare}: not found`,
  `(?:cannot open|can't cd to) ${bare}(?:: No such file|$)`,
  `Missing script: ${quoted}`,
].map((source) => new RegExp(source, 'im'));

/** Some messages, such as Rust's, do not name the missing file. */
const nameless = /\bkind: NotFound\b|\bNo such file or directory \(os error 2\)|\bFileNotFoundError: /;

/** If the text says that a file, module or program is missing, returns the words that complete "cannot find …". */
export function missingIn(text: string): string | undefined {
  for (const wording of wordings) {
    const name = wording.exec(text)?.[1];
    if (name !== undefined) return `"${name}"`;
  }
  return nameless.test(text) ? 'a file' : undefined;
}
