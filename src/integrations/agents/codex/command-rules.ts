// `allow` and `deny` as patterns, for the guard to try on each part of a command line. They stop a model that
// means well. They are no boundary: a script can run anything that the sandbox permits.
import type { AgentTask } from '../../../model/ports/agent.ts';
import { keywords, wordsOf, wrappers } from '../command-words.ts';

interface CommandRules {
  /** Finds the simple commands of a line, and leaves quoted text whole. */
  part: string;
  /** Finds whatever could be one, for a line with `nested` commands. */
  fragment: string;
  nested: string;
  denied: string;
  allowed?: string;
}

/** Codex has no tool that reads a file but its shell, so an allow list always has these. */
const readers = ['cat', 'cd', 'echo', 'grep', 'head', 'ls', 'nl', 'pwd', 'tail', 'wc'];
const gitReaders = ['blame', 'diff', 'log', 'ls-files', 'show', 'status'].map((each) => `git ${each}`);
const carefulReaders = [
  String.raw`rg(?!.*\s--pre\b)`,
  String.raw`find(?!.*\s-(?:exec|ok|delete|fprint|fls))`,
  String.raw`sed\s+-n\s+['"]?[\d,$]+p['"]?(?!.*\s-)`,
];

const options = String.raw`(?:\s+-\S+(?:\s+[^\s-]\S*)?)*`;
const anyKeywords = String.raw`\s*(?:(?:${keywords})\s+)*`;
const anyWrappers = String.raw`(?:(?:\w+=\S*|(?:${wrappers})(?:\s+[-\d]\S*)*)\s+)*`;
const wordEnd = String.raw`(?=[\s<>]|$)`;

export function commandRules({ allow, deny }: Pick<AgentTask, 'allow' | 'deny'>): CommandRules {
  // `git push` also stands for `git -C folder push`.
  const denied = patternsOf(deny, ([program = '', ...words]) => [program + options, ...words]);
  const allowed = allow && [...patternsOf([...allow, ...readers, ...gitReaders]), ...carefulReaders];
  return {
    part: String.raw`(?:'[^'\n]*'|"(?:\\.|[^"\\\n])*"|\\.|[<>]&|&>|[^;&|()\n])+`,
    fragment: String.raw`[^;&|()\x60'"\n]+`,
    nested: String.raw`\$\(|\x60|\b(?:ba|da|z)?sh\s+-\w*c\s|\beval\s`,
    denied: String.raw`^${anyKeywords}${anyWrappers}(?:\S*/)?(?:${denied.join('|') || '(?!)'})${wordEnd}`,
    allowed: allowed && String.raw`^\s*(?:$|(?:${allowed.join('|')})${wordEnd})`,
  };
}

function patternsOf(commands: readonly string[], widen = (words: string[]) => words): string[] {
  return commands
    .filter((command) => command.trim())
    .map((command) => wordsOf(command.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')))
    .map((words) => widen(words).join(String.raw`\s+`));
}
