// Checks a skill's SKILL.md against the format at https://agentskills.io.
import { isMap, isScalar, parseDocument } from 'yaml';
import { oneLine } from '../../support/text.ts';
import { lineFinder, linesOf } from '../lines.ts';
import { skillNameFault } from './name.ts';

export const manifest = 'SKILL.md';

const maxDescriptionLength = 1024;
const bodyLineLimit = 500;

interface Problem {
  line: number;
  problem: string;
}

const fieldValidators: Record<string, (value: string, folder: string) => string | undefined> = {
  name(name, folder) {
    const fault = skillNameFault(name);
    if (fault !== undefined) return `${manifest} has a name that is not allowed. ${fault}`;
    return name === folder
      ? undefined
      : `${manifest} has the name "${name}", which must be the same as its folder's, "${oneLine(folder)}".`;
  },
  description(description) {
    const { length } = Array.from(description.trim());
    return length >= 1 && length <= maxDescriptionLength
      ? undefined
      : `${manifest} has a description of ${length} characters, and must have 1 to ${maxDescriptionLength}.`;
  },
};

export function manifestProblems(text: string, folder: string): Problem[] {
  const lines = linesOf(text);
  const isDelimiter = (line = '') => line.trimEnd() === '---';
  const end = isDelimiter(lines[0]) ? lines.findIndex((line, index) => index > 0 && isDelimiter(line)) : -1;
  if (end < 0) {
    const problem = `${manifest} must begin with front matter between two lines of "---", with a name and a description.`;
    return [{ line: 1, problem }];
  }
  const bodyLength = lines.length - end - 1;
  const problems = frontMatterProblems(lines.slice(0, end).join('\n'), folder);
  if (bodyLength < bodyLineLimit) return problems;
  const problem = `${manifest} has a body of ${bodyLength} lines, and must have under ${bodyLineLimit}: move the details into files that it links to.`;
  return [...problems, { line: end + 1 + bodyLineLimit, problem }];
}

/** `source` keeps its opening `---`, so that its lines are numbered as the file's. */
function frontMatterProblems(source: string, folder: string): Problem[] {
  const lineAt = lineFinder(source);
  const document = parseDocument(source, { prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const problem = `${manifest} has front matter that is not valid YAML (${oneLine(error.message)}): quote any value that holds a colon.`;
    return [{ line: lineAt(error.pos[0]), problem }];
  }
  return Object.entries(fieldValidators).flatMap(([key, check]) => {
    const node = isMap(document.contents) ? document.get(key, true) : undefined;
    const line = lineAt((isScalar(node) ? node.range?.[0] : undefined) ?? 0);
    const problem =
      isScalar(node) && typeof node.value === 'string'
        ? check(node.value, folder)
        : `${manifest} must have a ${key} in its front matter, as text.`;
    return problem === undefined ? [] : [{ line, problem }];
  });
}
