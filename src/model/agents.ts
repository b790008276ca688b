// The coding agents that tflo supports by name. The settings, onboarding and messages all read this table.
import type { Tier } from './ports/agent.ts';

interface KnownAgent {
  name: string;
  npmPackage: string;
  /** The instruction for logging in, worded as the start of a sentence. */
  login: string;
  /** The environment variables that can authenticate the agent, each with a description of its value. */
  keys: Record<string, string>;
  /** The default model for each tier. Without this, the agent picks its own. */
  usualModels?: Record<Tier, string>;
}

const table = {
  claude: {
    name: 'Claude Code',
    npmPackage: '@anthropic-ai/claude-code',
    login: 'Run `claude auth login`',
    keys: { ANTHROPIC_API_KEY: "Claude Code's key" },
    usualModels: { fast: 'haiku', standard: 'sonnet', deep: 'opus' },
  },
  codex: {
    name: 'Codex',
    npmPackage: '@openai/codex',
    login: 'Run `codex login`',
    keys: { CODEX_API_KEY: "Codex's key" },
  },
  gemini: {
    name: 'Gemini CLI',
    npmPackage: '@google/gemini-cli',
    login: 'Run `gemini` and log in with an API key (personal Google accounts no longer work)',
    keys: { GEMINI_API_KEY: "Gemini CLI's key" },
  },
  opencode: {
    name: 'OpenCode',
    npmPackage: 'opencode-ai',
    login: 'Run `opencode auth login`',
    keys: {
      ANTHROPIC_API_KEY: "OpenCode's key, if it uses Anthropic's models",
      OPENAI_API_KEY: "OpenCode's key, if it uses OpenAI's models",
    },
  },
  copilot: {
    name: 'GitHub Copilot CLI',
    npmPackage: '@github/copilot',
    login: 'Run `copilot login`',
    keys: { COPILOT_GITHUB_TOKEN: 'a token that may use Copilot, and is not TFLO_TOKEN' },
  },
} satisfies Record<string, KnownAgent>;

/** The `kind` in tflo.json, which is also the name of the agent's executable. */
export type KnownAgentKind = keyof typeof table;

export const knownAgents: typeof table & Record<KnownAgentKind, KnownAgent> = table;

/** In order of preference. */
export const knownAgentKinds = Object.keys(table) as KnownAgentKind[];

export function isKnownAgent(kind: string): kind is KnownAgentKind {
  return Object.hasOwn(table, kind);
}
