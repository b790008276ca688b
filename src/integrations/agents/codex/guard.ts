// Enforces a role's `allow` and `deny` lists in Codex. Codex reads command rules only from settings files, but it
// accepts a hook on its command line, which it calls before each command.
import { createHash } from 'node:crypto';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { singleQuoted } from '../../../support/text.ts';
import { commandRules } from './command-rules.ts';

type Lists = Pick<AgentTask, 'allow' | 'deny'>;

/**
 * A hook runs outside the sandbox, so its source is passed inline: the agent could rewrite a file. It avoids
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
  fs.mkdir(sign, () => {});
`.replace(/\s+/g, ' ');

export function needsGuard({ allow, deny }: Lists): boolean {
  return allow !== undefined || deny.length > 0;
}

/** Builds the hook's POSIX command line. The hook creates the folder `sign` to show that Codex called it. */
export function guardCommand({ allow, deny }: Lists, sign: string): string {
  const refusal = [
    'tflo does not allow this command in this step. Do not work around that.',
    ...(deny.length > 0 ? [`Denied: ${deny.join(', ')}.`] : []),
    ...(allow ? [`Allowed, with no nested command: ${[...allow, 'reading files'].join(', ')}.`] : []),
  ].join(' ');
  const data = Buffer.from(JSON.stringify({ rules: commandRules({ allow, deny }), sign, refusal }));
  const node = singleQuoted(process.execPath);
  return `env ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= ${node} -e '${script}' ${data.toString('base64')}`;
}

/** Codex runs only a hook whose hash it is given. This trusts that one hook, and no other. */
export function guardSettings(lists: Lists, sign: string): Record<string, unknown> {
  if (!needsGuard(lists) || process.platform === 'win32') return {};
  // The hash is of this JSON, with its keys in alphabetical order.
  const hook = { async: false, command: guardCommand(lists, sign), timeout: 60, type: 'command' };
  const group = { hooks: [hook], matcher: 'Bash' };
  const hash = createHash('sha256').update(JSON.stringify({ event_name: 'pre_tool_use', ...group }));
  return {
    'hooks.PreToolUse': [group],
    'hooks.state': {
      '/<session-flags>/config.toml:pre_tool_use:0:0': { trusted_hash: `sha256:${hash.digest('hex')}` },
    },
  };
}
