// Finds a pattern for commit messages that the repository's commitlint accepts.
import path from 'node:path';
import { titleFor } from '../../effects/pull-request/titles.ts';
import type { ProcessResult } from '../../model/ports/processes.ts';
import { settingsSchema } from '../../model/settings.ts';
import { openTree } from './tree.ts';

export type RunCommand = (
  command: string[],
  options?: { cwd?: string; input?: string },
) => Promise<ProcessResult>;

type Lint = (message: string) => Promise<ProcessResult>;

interface TitleChoice {
  /** Absent when the default will do, or nothing does. */
  pattern?: string;
  /** What the user still has to fix. */
  warning?: string;
}

const defaultPattern = settingsSchema.parse({}).titles.commit;
/** The best pattern comes first. The later ones suit rules that require a scope, or allow fewer types. */
const prefixes = ['{conventional}', '{conventional}({id})', 'chore', 'fix'];
const candidates = [defaultPattern, ...prefixes.map((prefix) => `${prefix}: {summary}`)];
/** These ticket types cover every word that `{conventional}` can become. */
const sampleTypes = ['code', 'bug', 'feature', 'refactor', 'doc'] as const;

const scriptEndings = ['js', 'cjs', 'mjs', 'ts', 'cts', 'mts'];
const configFiles = [
  '.commitlintrc',
  ...['json', 'yaml', 'yml', ...scriptEndings].map((ending) => `.commitlintrc.${ending}`),
  ...scriptEndings.map((ending) => `commitlint.config.${ending}`),
];

const noneFits =
  'tflo found no commit message that commitlint accepts. Set "titles.commit" in tflo.json to a pattern that it does.';

export async function detectTitles(folder: string, run: RunCommand): Promise<TitleChoice> {
  const { has, read, ancestors } = openTree(folder);
  const configIn = (up: string) =>
    configFiles.map((name) => read(up + name)).find(Boolean) ??
    /"commitlint"\s*:\s*\{[^]*/.exec(read(`${up}package.json`))?.[0];
  // Git runs its hooks at the top of the repository.
  const configFolder = ancestors.findLast(configIn);
  if (configFolder === undefined) return {};
  const program = ancestors.map((up) => `${up}node_modules/.bin/commitlint`).findLast(has);
  const lint = (input: string) =>
    run([path.join(folder, program ?? '')], { cwd: path.join(folder, configFolder), input });
  return (program && (await chooseByRunning(lint))) || chooseByConfig(configIn(configFolder) ?? '');
}

/** Tries each pattern on commitlint. Returns undefined if commitlint fails without judging the message. */
async function chooseByRunning(lint: Lint): Promise<TitleChoice | undefined> {
  for (const pattern of candidates) {
    const refusal = await firstRefusal(pattern, lint);
    if (!refusal) return pattern === defaultPattern ? {} : { pattern };
    if (!/found \d+ problems/.test(refusal.output)) return undefined;
  }
  return { warning: noneFits };
}

async function firstRefusal(pattern: string, lint: Lint) {
  const messages = sampleTypes.map((type) =>
    titleFor(pattern, { id: '12', type, title: 'Totals ignore the discount' }, 'apply the discount'),
  );
  for (const message of new Set(messages)) {
    const result = await lint(`${message}\n`);
    if (result.exitCode !== 0) return result;
  }
  return undefined;
}

/** Guesses a pattern from the text of commitlint's configuration, for when commitlint cannot be run. */
function chooseByConfig(config: string): TitleChoice {
  const listed = /type-enum["']?\s*:[^]*?always["']?\s*,?\s*(?:-\s*)?\[([^\]]*)\]/.exec(config)?.[1];
  const angular = config.includes('config-angular') ? 'fix feat refactor docs' : undefined;
  const types: string[] | undefined = (listed ?? angular)?.match(/[\w-]+/g) ?? undefined;
  const allows = (type: string) => types?.includes(type) ?? true;
  const type = ['fix', 'feat', 'refactor', 'docs', 'chore'].every(allows)
    ? '{conventional}'
    : (['chore', 'fix'].find(allows) ?? types?.[0]);
  const scope = /scope-empty["']?\s*:[^\]]*never/.test(config) ? '({id})' : '';
  if (type === undefined || (scope && config.includes('scope-enum'))) return { warning: noneFits };
  return { pattern: `${type}${scope}: {summary}` };
}
