// Everything that differs between the agents that speak the Agent Client Protocol.
import path from 'node:path';
import type { KnownAgentKind } from '../../../model/agents.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import { customProfile, profileOf, type AgentProfile } from '../failures.ts';
import type { UserSetup } from '../program.ts';
import type { FindNeeds } from '../sandbox/needs.ts';
import { copilotNeeds, mcpServerNames } from './copilot-needs.ts';
import { geminiNeeds } from './gemini-needs.ts';
import { checkoutVariables, isCheckoutTrusted, buildRestoreScript } from './gemini-workspace.ts';
import { openCodeNeeds } from './opencode-needs.ts';
import { hasShell, type StepPermissions } from './permissions.ts';

export type AcpKind = Exclude<KnownAgentKind, 'claude' | 'codex'> | 'acp';

interface Launch {
  args: string[];
  env?: Environment;
  /** Contents by full path. The files are written before the program starts. */
  files?: Record<string, string>;
}

export interface Preset extends AgentProfile {
  /** `folder` is an empty temporary folder, which lasts as long as the run. */
  launch(rules: StepPermissions, folder: string, user?: UserSetup): Launch | Promise<Launch>;
  /** What it gets in the sandbox. A custom agent gets only what its user opens. */
  needs?: FindNeeds;
  /** If this is absent, the model is chosen through the protocol. */
  modelOption?: string;
  /** Matches the id of the agent's read-only mode. Refused permissions keep a step read-only even without one. */
  readOnlyMode?: RegExp;
  /**
   * Its launch keeps a shared conversation's turn read-only. The mode is then not chosen, since it would change the
   * tools or the system prompt, and so void the model's cache.
   */
  staysReadOnlyWithoutMode?: boolean;
  /** The arguments that open a session in the program's own interface. */
  terminalArgs?: (id: string) => string[];
  /** The arguments that move a session to another folder, for a program that would stay in the old one. */
  moveArgs?: (id: string, cwd: string) => string[];
  /** What the token count at the end of a turn covers. With `turn`, each call to the model is reported as well. */
  tokenScope: 'session' | 'process' | 'turn' | 'last-call';
  /** Matches a status line that the program inserts among the model's text. */
  notice?: RegExp;
  /** Matches a status line that reports a failed turn, and captures the error. */
  errorNotice?: RegExp;
  /** Captures the error of a failed model call from the agent's reasoning text or standard error. */
  modelError?: RegExp;
}

const gemini: Preset = {
  ...profileOf('gemini'),
  needs: geminiNeeds,
  async launch(rules, folder, user) {
    const policy = path.join(folder, 'tflo.toml');
    const trustFile = path.join(folder, 'trustedFolders.json');
    const isTrusted = user !== undefined && (await isCheckoutTrusted(user));
    const restoreFile = path.join(folder, 'restore.sh');
    const restoreScript = user && buildRestoreScript(user.env);
    // Gemini CLI's file tools reach only the folders that it is given, and never ask for others.
    const folders = [...rules.readable, ...(rules.scratch === undefined ? [] : [rules.scratch])];
    return {
      args: [
        ...['--acp', '--approval-mode', 'default', '--admin-policy', policy],
        // MCP tools may write, and Gemini CLI never asks about those of a server that the user trusts.
        ...(rules.writes ? [] : ['--allowed-mcp-server-names', 'tflo-allows-none']),
        ...folders.flatMap((each) => ['--include-directories', each]),
      ],
      env: {
        ...(isTrusted && (await checkoutVariables(user))),
        GEMINI_CLI_TRUSTED_FOLDERS_PATH: trustFile,
        // If either of these is set, Gemini CLI removes nearly every variable from its commands' environment.
        ...{ GITHUB_SHA: undefined, SURFACE: undefined },
        // Its commands run in bash, which gets them back from this script.
        ...(restoreScript && { BASH_ENV: restoreFile }),
      },
      files: {
        [policy]: geminiPolicy(rules),
        ...(restoreScript && { [restoreFile]: restoreScript }),
        [trustFile]: JSON.stringify(isTrusted ? { [rules.cwd]: 'TRUST_FOLDER' } : {}),
      },
    };
  },
  modelOption: '--model',
  readOnlyMode: /^plan$/,
  staysReadOnlyWithoutMode: true,
  terminalArgs: (id) => ['--resume', id],
  tokenScope: 'turn',
  notice: /^\[MODE_UPDATE\] /,
  modelError: /^\[Retry \d+\/\d+\] ([^]*)/,
};

const sqlText = (text: string) => `'${text.replaceAll("'", "''")}'`;

const opencode: Preset = {
  ...profileOf('opencode'),
  needs: openCodeNeeds,
  launch: (rules) => ({
    // OpenCode reports retries only in its log.
    args: ['acp', '--print-logs', '--log-level', 'ERROR'],
    env: { OPENCODE_PERMISSION: openCodePolicy(rules) },
  }),
  // There is no `readOnlyMode`, because OpenCode's `plan` mode still writes through the shell.
  terminalArgs: (id) => ['--session', id],
  moveArgs: (id, cwd) => ['db', `update session set directory = ${sqlText(cwd)} where id = ${sqlText(id)}`],
  tokenScope: 'last-call',
  modelError: /message="stream error" .*\bsmall=false .*?\berror\.error="?(?:AI_\w+: )?(.*?)"?$/,
};

const copilot: Preset = {
  ...profileOf('copilot'),
  needs: copilotNeeds,
  launch: async (rules, _folder, user) => ({
    args: [
      // Its built-in GitHub server would get round the denial of `gh`.
      ...['--acp', '--no-ask-user', '--disable-builtin-mcps'],
      ...(rules.web ? [] : ['--excluded-tools', 'web_fetch', 'web_search']),
      // These beat the user's saved approvals, and leave the tools on the list.
      ...(rules.writes ? [] : ['--deny-tool', 'write', ...(user ? await mcpServerNames(user.env) : [])]),
      ...(hasShell(rules) || rules.writes || rules.allow?.length ? [] : ['--deny-tool', 'shell']),
    ],
    env: { COPILOT_ALLOW_ALL: undefined },
  }),
  modelOption: '--model',
  readOnlyMode: /#plan$/,
  staysReadOnlyWithoutMode: true,
  terminalArgs: (id) => [`--resume=${id}`],
  tokenScope: 'process',
  notice: /^(?:Info|Warning): \S/,
  // Copilot CLI needs no `modelError`: it gives up by itself in about a minute, and only then says why.
  errorNotice: /^Error: (\S[^]*)/,
};

export function presetFor(kind: AcpKind, program: string): Preset {
  if (kind !== 'acp') return { gemini, opencode, copilot }[kind];
  const readOnlyMode = /^(?:read-?only|plan)$/;
  return {
    ...customProfile(kind, program),
    launch: () => ({ args: [] }),
    readOnlyMode,
    tokenScope: 'session',
  };
}

/**
 * Gemini CLI searches the web without asking, and does whatever the user's settings allow. This policy overrides
 * both. It allows nothing, since that would override the user's own denials too.
 *
 * A denied tool leaves the list of tools, which a shared conversation must keep. So there Gemini CLI has to ask before
 * it writes, and tflo refuses.
 */
function geminiPolicy(rules: StepPermissions): string {
  const { writes, web, deny, conversation } = rules;
  const writingTools = writes ? [] : ['write_file', 'replace'];
  const toAsk =
    conversation?.isShared && !writes
      ? [...writingTools, ...(hasShell(rules) ? [] : ['run_shell_command'])]
      : [];
  const tools = [
    ...['enter_plan_mode', 'exit_plan_mode'],
    ...(conversation?.isShared ? [] : writingTools),
    ...(web ? [] : ['google_web_search', 'web_fetch']),
  ];
  const rule = (...lines: string[]) => ['[[rule]]', ...lines, 'decision = "deny"', 'priority = 999'];
  // A list of strings in JSON is one in TOML too.
  return [
    ...rule(`toolName = ${JSON.stringify(tools)}`),
    ...(toAsk.length > 0
      ? ['[[rule]]', `toolName = ${JSON.stringify(toAsk)}`, 'decision = "ask_user"', 'priority = 998']
      : []),
    ...(deny.length > 0
      ? rule('toolName = "run_shell_command"', `commandPrefix = ${JSON.stringify(deny)}`)
      : []),
  ].join('\n');
}

/**
 * OpenCode asks about almost nothing by default. A string here replaces the user's own rules for that tool. An
 * object is merged into theirs, so that their denials remain, and its last matching pattern wins.
 */
function openCodePolicy(rules: StepPermissions): string {
  const { writes, web, deny } = rules;
  const ask = { '*': 'ask' };
  const denials = Object.fromEntries(deny.map((command) => [`${command} *`, 'deny']));
  const webPermission = web ? 'allow' : 'deny';
  return JSON.stringify({
    // An MCP tool is named SERVER_TOOL, and may write. tflo refuses it when it is asked.
    ...(!writes && { '*_*': 'ask' }),
    edit: writes ? ask : 'ask',
    bash: hasShell(rules) ? { ...ask, ...denials } : 'ask',
    ...{ external_directory: ask, webfetch: webPermission, websearch: webPermission },
    // A subagent's requests for permission never reach the client, so it would wait for ever.
    ...{ task: 'deny', question: 'deny' },
  });
}
