// Finds the errors and warnings of linters, compilers and formatters in a check's output. The gate compares
// them with the base's, so that an old error does not block a change.
import { clip } from '../../support/text.ts';
import { copyString, type Diagnostic } from './cases.ts';
import type { ResultCollector } from './collector.ts';

type Fields = Partial<Record<'path' | 'line' | 'level' | 'message' | 'rule', string>>;

const maxMessageLength = 500;
const unformatted = 'The file is not formatted.';

const path = String.raw`(?<path>(?:[A-Za-z]:)?[^\s:][^:]{0,500}?)`;
const format = (pattern: string) => new RegExp(`^${pattern.replace('PATH', path)}$`);

/** The formats that take one line. A format without `message` is a formatter's list of files. */
const oneLineFormats = [
  // tsc
  String.raw`PATH\((?<line>\d+),\d+\): (?<level>error|warning) (?<message>.+)`,
  // tsc --pretty and pyright
  String.raw` *PATH:(?<line>\d+):\d+ - (?<level>error|warning|information):? (?<message>.+)`,
  // eslint's compact and unix
  String.raw`PATH: line (?<line>\d+), col \d+, (?<level>Error|Warning) - (?<message>.+)`,
  String.raw`PATH:(?<line>\d+):\d+: (?<message>.+) \[(?<level>Error|Warning)(?:/(?<rule>\S+))?\]`,
  // prettier and black, for a file that does not parse
  String.raw`(?:\[error\]|error: cannot format) PATH: (?<message>.+)`,
  // prettier, black, ruff format, rustfmt, isort and gofmt -l
  String.raw`(?:\[warn\]|[Ww]ould reformat:?) PATH`,
  String.raw`Diff in PATH(?::| at line )(?<line>\d+):`,
  String.raw`ERROR: PATH (?<message>Imports are incorrectly sorted.*)`,
  String.raw`(?<path>\S+\.go)`,
  // Nearly everything else. pytest's tracebacks look the same, but end in `in name` or an exception's name.
  String.raw`(?:vet: )?PATH:(?<line>\d+)(?::\d+){0,3}: (?!in \S+$|\w*(?:Error|Exception|Failed)$)` +
    String.raw`(?:(?<level>error|warning|note|help)(?:\[(?<rule>\S+)\])?: )?(?<message>.+)`,
].map(format);

/** A cheap filter, so that most lines are not tried against every format above. */
const mayBeDiagnostic = /:\d+(?:: | - |:$)|\d\): |: line |^(?:\[[we]|[Ww]ould|error:|ERROR:|Diff)|\.go$/;

const eslintEntry = /^ +(?<line>\d+):\d+ +(?<level>error|warning|✖|⚠) +(?<message>\S.*)$/;
const biomeHeading = format(String.raw`PATH(?::(?<line>\d+):\d+)? (?<rule>[\w/]+) +(?:FIXABLE +)?━+`);
const biomeMessage = /^ {2}(?<level>[×✖!⚠iℹ]) (?<message>.+)$/;
/** rustc, clippy and ruff print the message first, and its file on the next line. */
const leadingMessage =
  /^(?:(?<level>error|warning)(?:\[(?<rule>\S+)\])?: |(?=[A-Z]+\d+ |[a-z]+(?:-[a-z]+)+: |unformatted: ))(?<message>.+)$/;
const arrowLocation = format(String.raw` *--> PATH:(?<line>\d+):\d+`);

/** Each stream needs its own reader, because some formats spread one error over several lines. */
export function createDiagnosticReader(collector: ResultCollector, report: (found: Diagnostic) => void) {
  let previous = '';
  let heading = '';
  let biome: Fields | undefined;

  function emit({ path = '', line, level = 'error', message = unformatted, rule }: Fields): boolean {
    const file = collector.resolve(path);
    if (!file) return false;
    if (/^(?:note|help|information|i|ℹ)$/.test(level)) return true;
    report({
      file,
      ...(Number(line) > 0 && { line: Number(line) }),
      message: withoutPositions(collector.paths.relative(rule ? `${message} (${rule})` : message)),
      severity: /^(?:warning|!|⚠)$/i.test(level) ? 'warning' : 'error',
    });
    return true;
  }

  function read(text: string): void {
    if (text.startsWith(' ')) {
      const entry = eslintEntry.exec(text)?.groups;
      if (entry) return void emit({ ...entry, path: heading });
      const biomeFields = biome && biomeMessage.exec(text)?.groups;
      if (biomeFields) emit({ ...biome, ...biomeFields });
      if (biomeFields) biome = undefined;
    } else if (text !== '') heading = text;

    const place = arrowLocation.exec(text)?.groups;
    const leading = place && leadingMessage.exec(previous)?.groups;
    if (leading) emit({ ...leading, ...place });
    else if (text.endsWith('━')) biome = biomeHeading.exec(text)?.groups;
    else if (mayBeDiagnostic.test(text)) {
      oneLineFormats.some((pattern) => {
        const fields = pattern.exec(text)?.groups;
        return fields !== undefined && emit(fields);
      });
    }
  }

  return (text: string) => {
    read(text);
    previous = text;
  };
}

/** Removes line and column numbers, so that a message stays the same when its code moves. */
function withoutPositions(message: string): string {
  const stable = clip(message, maxMessageLength)
    .replace(/ ?\(\d+:\d+\)/g, '')
    .replace(/(\.\w+)(?::\d+)+/g, '$1')
    .replace(/\b(lines?|col(?:umn)?) \d+(?::\d+)?/gi, '$1')
    .replace(/\b\d+:\d+\b:?/g, '')
    .replace(/\[\*\] /, '')
    .replace(/\s+/g, ' ');
  return copyString(stable.trim());
}
