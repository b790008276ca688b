// Parses and validates tflo.json, which may have comments and trailing commas. Each failure names a line.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { failure, type Failure, type Result } from '../model/failure.ts';
import type { Settings } from '../model/settings.ts';
import { findPlaybookFlaw } from '../playbooks/validate.ts';
import { oneLine } from '../support/text.ts';
import { explainIssue, withinSandboxSetting, type Path } from './explain.ts';
import { fullSettingsSchema } from './schema.ts';
import { findConductorProblem } from './validate-conductor.ts';

const maxLength = 200_000;
const maxDepth = 50;

/** `file` is the name to use in messages. An empty file, or one with only comments, gives the defaults. */
export function parseSettings(text: string, file = 'tflo.json'): Result<Settings> {
  const refuse = (offset: number, problem: string, fix: string): Failure =>
    failure('settings', `${file}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${problem}`, fix);
  if (text.length > maxLength)
    return refuse(0, `the file is over ${maxLength} characters long.`, 'Check that it is the right file.');

  const tooDeepAt = findTooDeepOffset(text);
  if (tooDeepAt !== undefined)
    return refuse(tooDeepAt, `it is nested over ${maxDepth} deep.`, 'Close the brackets above this line.');

  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const problem = printParseErrorCode(errors[0].error)
      .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
      .toLowerCase();
    return refuse(
      errors[0].offset,
      `this is not valid JSON (${problem}).`,
      'Correct that line. Names and text take straight double quotes; comments and trailing commas are allowed.',
    );
  }
  const repeated = tree && findRepeatedKey(tree);
  if (repeated)
    return refuse(
      repeated.offset,
      `"${oneLine(String(repeated.value))}" is given twice.`,
      'Keep one of them.',
    );

  const value: unknown = tree ? getNodeValue(tree) : {};
  const result = fullSettingsSchema().safeParse(value, { reportInput: true });
  if (result.success) {
    const flaw = findPlaybookFlaw(result.data) ?? findConductorProblem(result.data);
    return flaw ? refuse(offsetOf(tree, flaw.path), flaw.problem, flaw.fix) : result.data;
  }
  // An unknown key is reported first, because a misspelt key often explains a missing one.
  const issues = result.error.issues.flatMap(withinSandboxSetting);
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) throw result.error;
  const { path, problem, fix } = explainIssue(issue, value);
  return refuse(offsetOf(tree, path), problem, fix);
}

/** The offset of a key or, if the file lacks it, of its nearest parent. */
function offsetOf(tree: Node | undefined, path: Path): number {
  const node = tree && findNodeAtLocation(tree, path);
  if (!node) return tree && path.length > 0 ? offsetOf(tree, path.slice(0, -1)) : 0;
  return node.parent?.type === 'property' ? node.parent.offset : node.offset;
}

function findRepeatedKey({ type, children = [] }: Node): Node | undefined {
  const keys = type === 'object' ? children.map((property) => property.children?.[0]) : [];
  const repeated = keys.find((key, index) => keys.findIndex((other) => other?.value === key?.value) < index);
  return repeated ?? children.map(findRepeatedKey).find(Boolean);
}

/** The parser is recursive and could overflow the stack, so the depth is first measured with the scanner. */
function findTooDeepOffset(text: string): number | undefined {
  const scanner = createScanner(text, true);
  for (let depth = 0; scanner.getPosition() < text.length;) {
    scanner.scan();
    const firstCharacter = text.charAt(scanner.getTokenOffset());
    depth = Math.max(0, depth + Number(/[[{]/.test(firstCharacter)) - Number(/[\]}]/.test(firstCharacter)));
    if (depth > maxDepth) return scanner.getTokenOffset();
  }
  return undefined;
}
