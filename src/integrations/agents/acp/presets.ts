// All that differs between the agents that speak the Agent Client Protocol.
import path from 'node:path';
import type { KnownKind } from '../../../model/agents.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import { profileOf, profileOfOwn, type AgentProfile } from '../failures.ts';
import type { UserSetup } from '../user-setup.ts';
import { checkoutVariables, isCheckoutTrusted, restoringScript } from './gemini-workspace.ts';
import type { Rules } from './permissions.ts';
import { geminiPolicy, openCodePolicy } from './policies.ts';

export type AcpKind = Exclude<KnownKind, 'claude' | 'codex'> | 'acp';

export interface Launch {
  args: string[];
  env?: Environment;
  /** By full path, to be written before the program starts. */
  files?: Record<string, string>;
}

export interface Preset extends AgentProfile {
  /** `folder` is an empty one, which lasts as long as the run. */
  launch(rules: Rules, folder: string, user?: UserSetup): Launch | Promise<Launch>;
  /** Without one, the model is chosen through the protocol. */
  modelOption?: string;
  /** Matches the id of its read-only mode. Refusals hold a read-only step with or without one. */
  readOnlyMode?: RegExp;
  /** What the count at the end of a turn covers. With `turn`, each call of the model is told as well. */
  tokens: 'session' | 'turn' | 'last-call';
  /** Matches what the program itself, and not the model, puts among the model's words. */
  notice?: RegExp;
  /** Matches a notice that reports a failed turn, and captures the error. */
  errorNotice?: RegExp;
  /** Matches a thought or a line of standard error that reports a failed call of the model, likewise. */
  setback?: RegExp;
}

const gemini: Preset = {
  ...profileOf('gemini'),
  async launch(rules, folder, user) {
    const policy = path.join(folder, 'tflo.toml');
    const trustFile = path.join(folder, 'trustedFolders.json');
    const isTrusted = user !== undefined && (await isCheckoutTrusted(user));
    const restoreFile = path.join(folder, 'restore.sh');
    const restore = user && restoringScript(user.env);
    // Its own tools reach no other folder, and never ask to.
    const folders = [...rules.readable, ...(rules.scratch === undefined ? [] : [rules.scratch])];
    return {
      args: [
        ...['--acp', '--approval-mode', 'default', '--admin-policy', policy],
        // A server's tools may write, and it never asks about those of a server that the user trusts.
        ...(rules.writes ? [] : ['--allowed-mcp-server-names', 'tflo-allows-none']),
        ...folders.flatMap((each) => ['--include-directories', each]),
      ],
      env: {
        ...(isTrusted && (await checkoutVariables(user))),
        GEMINI_CLI_TRUSTED_FOLDERS_PATH: trustFile,
        // With either of these set, it removes nearly every variable from its commands' environment.
        ...{ GITHUB_SHA: undefined, SURFACE: undefined },
        // Its commands run in bash, which gets them back from this script.
        ...(restore && { BASH_ENV: restoreFile }),
      },
      files: {
        [policy]: geminiPolicy(rules),
        ...(restore && { [restoreFile]: restore }),
        [trustFile]: JSON.stringify(isTrusted ? { [rules.cwd]: 'TRUST_FOLDER' } : {}),
      },
    };
  },
  modelOption: '--model',
  readOnlyMode: /^plan$/,
  tokens: 'turn',
  notice: /^\[MODE_UPDATE\] /,
  setback: /^\[Retry \d+\/\d+\] ([^]*)/,
};

const opencode: Preset = {
  ...profileOf('opencode'),
  launch: (rules) => ({
    // Only its log tells that it is retrying.
    args: ['acp', '--print-logs', '--log-level', 'ERROR'],
    env: { OPENCODE_PERMISSION: openCodePolicy(rules) },
  }),
  // No read-only mode: its `plan` still writes through the shell.
  tokens: 'last-call',
  setback: /message="stream error" .*\bsmall=false .*?\berror\.error="?(?:AI_\w+: )?(.*?)"?$/,
};

const copilot: Preset = {
  ...profileOf('copilot'),
  launch: ({ web }) => ({
    args: [
      // Its built-in GitHub server would get round the denial of `gh`.
      ...['--acp', '--no-ask-user', '--disable-builtin-mcps'],
      ...(web ? [] : ['--excluded-tools', 'web_fetch', 'web_search']),
    ],
    env: { COPILOT_ALLOW_ALL: undefined },
  }),
  modelOption: '--model',
  readOnlyMode: /#plan$/,
  tokens: 'session',
  notice: /^(?:Info|Warning): \S/,
  // It needs no `setback`: it gives up by itself in about a minute, and only then says why.
  errorNotice: /^Error: (\S[^]*)/,
};

const other = (program: string): Preset => ({
  ...profileOfOwn('acp', program),
  launch: () => ({ args: [] }),
  readOnlyMode: /^(?:read-?only|plan)$/,
  tokens: 'session',
});

export function presetFor(kind: AcpKind, program: string): Preset {
  return kind === 'acp' ? other(program) : { gemini, opencode, copilot }[kind];
}
