// Windows runs a `.cmd` or `.bat` file through cmd.exe, which parses the arguments a second time, cannot
// pass a line break, and takes only 8,191 characters. A JSON Schema as an argument strains all three.

const maxCommandLength = 8191;

/** Room for cmd.exe's own path and switches. */
const ownLength = 100;

export function isBatchFile(file: string): boolean {
  return /\.(cmd|bat)$/i.test(file);
}

/**
 * What one of npm's shims would start, relative to the shim's folder, so that it can be started without
 * cmd.exe. Undefined for any other batch file, and for a shim that also sets variables or passes options.
 */
export function npmShimTarget(text: string): { file: string; needsNode: boolean } | undefined {
  if (!text.includes('CALL :find_dp0') || /^@SET /m.test(text)) return undefined;
  const script = /& "%_prog%" +"%dp0%\\([^"]+)" %\*/.exec(text)?.[1];
  if (script) return text.includes('SET "_prog=node"') ? { file: script, needsNode: true } : undefined;
  const program = /^"%dp0%\\([^"]+\.exe)" +%\*/im.exec(text)?.[1];
  return program ? { file: program, needsNode: false } : undefined;
}

/** Why cmd.exe could not pass these words on unharmed, if it could not. */
export function batchProblem(words: readonly string[]): string | undefined {
  if (words.some((word) => /[\r\n]/.test(word))) return 'cmd.exe cannot pass it a line break';
  // As execa escapes them: each word is quoted, a quote and the backslashes before it are doubled, and
  // a percent sign becomes eight characters.
  const escaped = words.map((word) => `"${word.replace(/\\*"|\\+$/g, '$&$&').replaceAll('%', '%%cd:~,%')}"`);
  const isTooLong = ownLength + escaped.join(' ').length > maxCommandLength;
  return isTooLong ? 'its arguments are longer than the 8,191 characters that cmd.exe takes' : undefined;
}
