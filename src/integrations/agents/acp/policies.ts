// Settings in the agents' own formats, for what they would otherwise do without asking.
import type { Rules } from './permissions.ts';

/**
 * Gemini CLI searches the web without asking, and does whatever the person's own settings allow. This policy
 * outranks both. It only denies, since any other rule in it would outrank the person's own denials too.
 */
export function geminiPolicy({ writes, web, deny }: Rules): string {
  const tools = [
    ...['enter_plan_mode', 'exit_plan_mode'],
    ...(writes ? [] : ['write_file', 'replace']),
    ...(web ? [] : ['google_web_search', 'web_fetch']),
  ];
  const rule = (...lines: string[]) => ['[[rule]]', ...lines, 'decision = "deny"', 'priority = 999'];
  // A list of strings in JSON is one in TOML too.
  return [
    ...rule(`toolName = ${JSON.stringify(tools)}`),
    ...(deny.length > 0
      ? rule('toolName = "run_shell_command"', `commandPrefix = ${JSON.stringify(deny)}`)
      : []),
  ].join('\n');
}

/**
 * OpenCode asks about almost nothing unless it is told to. A word here replaces the person's own rules for
 * that tool. A table is merged into theirs, so that their denials last, and its last matching pattern wins.
 */
export function openCodePolicy({ writes, web, allow, deny }: Rules): string {
  const ask = { '*': 'ask' };
  const denials = Object.fromEntries(deny.map((command) => [`${command} *`, 'deny']));
  const browsing = web ? 'allow' : 'deny';
  return JSON.stringify({
    // An MCP tool is named SERVER_TOOL, and may write. tflo refuses it when it is asked.
    ...(!writes && { '*_*': 'ask' }),
    edit: writes ? ask : 'ask',
    bash: writes && !allow ? { ...ask, ...denials } : 'ask',
    ...{ external_directory: ask, webfetch: browsing, websearch: browsing },
    // A subagent's requests for permission never reach the client, so it would wait for ever.
    ...{ task: 'deny', question: 'deny' },
  });
}
