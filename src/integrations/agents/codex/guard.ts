// The guard is a hook that enforces a role's `allow` and `deny` lists. Codex calls it before each command. Codex
// reads its own command rules only from settings files, but accepts a hook on its command line.
import { createHash } from 'node:crypto';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { singleQuoted } from '../../../support/text.ts';
import { shellKeywords, wordsOf, wrapperPrograms } from '../permissions.ts';

type CommandLists = Pick<AgentTask, 'allow' | 'deny'>;

/**
 * A hook runs outside Codex's sandbox, so its source is passed inline: the agent could rewrite a file. It avoids
 * single quotes and backslashes, which shells treat differently. Exit code 2 refuses the command.
 */
const script = `
  const fs = require("node:fs");
  const { rules, sign, refusal } = JSON.parse(Buffer.from(process.argv[1], "base64"));
  const line = JSON.parse(fs.readFileSync(0, "utf8")).tool_input.command;
  const all = (pattern) => line.match(new RegExp(pattern, "g")) ?? [];
  const parts = all(rules.part);
  const isNested = all(rules.nested).length > 0;
  const isDenied = [...parts, ...(isNested ? all(rules.fragment) : [])].some((each) => each.match(rules.denied));
  const isAllowed = !rules.allowed || (!isNested && parts.every((each) => each.match(rules.allowed)));
  if (isDenied || !isAllowed) { console.error(refusal); process.exitCode = 2; }
  fs.writeFile(sign, "ran", () => {});
`.replace(/\s+/g, ' ');

export function needsGuard({ allow, deny }: CommandLists): boolean {
  return allow !== undefined || deny.length > 0;
}

/** Builds the hook's POSIX command line. The hook writes to the file `guardRanPath` to show that Codex called it. */
export function guardCommand({ allow, deny }: CommandLists, guardRanPath: string): string {
  const refusal = [
    'tflo does not allow this command in this step. Do not work around that.',
    ...(deny.length > 0 ? [`Denied: ${deny.join(', ')}.`] : []),
    ...(allow ? [`Allowed, with no nested command: ${[...allow, 'reading files'].join(', ')}.`] : []),
  ].join(' ');
  const data = Buffer.from(
    JSON.stringify({ rules: commandRules({ allow, deny }), sign: guardRanPath, refusal }),
  );
  const node = singleQuoted(process.execPath);
  return `env ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= ${node} -e '${script}' ${data.toString('base64')}`;
}

/** Codex runs only a hook whose hash it is given. This trusts that one hook, and no other. */
export function guardSettings(lists: CommandLists, guardRanPath: string): Record<string, unknown> {
  if (!needsGuard(lists) || process.platform === 'win32') return {};
  // The hash is of this JSON, with its keys in alphabetical order.
  const hook = { async: false, command: guardCommand(lists, guardRanPath), timeout: 60, type: 'command' };
  const group = { hooks: [hook], matcher: 'Bash' };
  const hash = createHash('sha256').update(JSON.stringify({ event_name: 'pre_tool_use', ...group }));
  return {
    'hooks.PreToolUse': [group],
    'hooks.state': {
      '/<session-flags>/config.toml:pre_tool_use:0:0': { trusted_hash: `sha256:${hash.digest('hex')}` },
    },
  };
}

// The hook tries the patterns below on each part of a command line. They stop a model's mistakes, and are no
// security boundary: a script can run anything that the sandbox permits.

/** Codex reads files only through its shell, so every allow list includes these commands. */
const fileReads = ['cat', 'cd', 'echo', 'grep', 'head', 'ls', 'nl', 'pwd', 'tail', 'wc'];
const gitReads = ['blame', 'diff', 'log', 'ls-files', 'show', 'status'].map((each) => `git ${each}`);
const restrictedReads = [
  String.raw`rg(?!.*\s--pre\b)`,
  String.raw`find(?!.*\s-(?:exec|ok|delete|fprint|fls))`,
  String.raw`sed\s+-n\s+['"]?[\d,$]+p['"]?(?!.*\s-)`,
];

const anyOptions = String.raw`(?:\s+-\S+(?:\s+[^\s-]\S*)?)*`;
const anyKeywords = String.raw`\s*(?:(?:${shellKeywords})\s+)*`;
const anyWrappers = String.raw`(?:(?:\w+=\S*|(?:${wrapperPrograms})(?:\s+[-\d]\S*)*)\s+)*`;
const wordEnd = String.raw`(?=[\s<>]|$)`;

function commandRules({ allow, deny }: CommandLists) {
  // `git push` also matches `git -C folder push`.
  const denied = patternsOf(deny, ([program = '', ...words]) => [program + anyOptions, ...words]);
  const allowed = allow && [...patternsOf([...allow, ...fileReads, ...gitReads]), ...restrictedReads];
  return {
    // This finds the simple commands of a line, and leaves quoted text whole.
    part: String.raw`(?:'[^'\n]*'|"(?:\\.|[^"\\\n])*"|\\.|[<>]&|&>|[^;&|()\n])+`,
    // This finds whatever could be a command, in a line that has `nested` commands.
    fragment: String.raw`[^;&|()\x60'"\n]+`,
    nested: String.raw`\$\(|\x60|\b(?:ba|da|z)?sh\s+-\w*c\s|\beval\s`,
    denied: String.raw`^${anyKeywords}${anyWrappers}(?:\S*/)?(?:${denied.join('|') || '(?!)'})${wordEnd}`,
    allowed: allowed && String.raw`^\s*(?:$|(?:${allowed.join('|')})${wordEnd})`,
  };
}

function patternsOf(commands: readonly string[], adjustWords = (words: string[]) => words): string[] {
  return commands
    .filter((command) => command.trim())
    .map((command) => wordsOf(command.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')))
    .map((words) => adjustWords(words).join(String.raw`\s+`));
}
