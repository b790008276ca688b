// Makes git's config for a sandboxed process. Any setting may hold a credential, so only listed ones are passed on.
import { homedir } from 'node:os';
import path from 'node:path';
import type { Environment } from '../../../model/ports/processes.ts';
import type { Mount } from '../../../model/sandbox.ts';
import { isInside } from '../../../support/files.ts';
import { redact } from '../../../support/secrets.ts';
import type { ConfigEntry } from '../config-guard/settings.ts';
import type { GitContext } from '../context.ts';
import { toBytes, withoutUserInfo } from '../output.ts';

type Setting = Pick<ConfigEntry, 'key' | 'value'>;

/** The settings that also suit a repository that a test makes. Git prints keys in lower case. */
const generalKeys = [
  /^(user|author|committer)\.(name|email)$/,
  /^core\.(autocrlf|eol|safecrlf|checkroundtripencoding|whitespace|commentchar|abbrev|excludesfile|attributesfile)$/,
  /^(init\.defaultbranch|i18n\.\w+|safe\.directory|pull\.(rebase|ff)|protocol\.file\.allow)$/,
  /^filter\..+\.(clean|smudge|process|required)$/,
  /^diff\.(algorithm|renames|renamelimit|ignoresubmodules|.+\.(textconv|xfuncname|binary))$/,
  /^merge\.(conflictstyle|ff|renames|renormalize|.+\.(name|driver|recursive))$/,
];

const repositoryKeys = [
  /^core\.(repositoryformatversion|filemode|symlinks|ignorecase|precomposeunicode|trustctime|checkstat)$/,
  /^(extensions\.(objectformat|partialclone)|blame\.ignorerevsfile)$/,
  /^(branch\..+\.(remote|merge)|remote\..+\.(url|fetch|promisor|partialclonefilter))$/,
  /^submodule\.(active|.+\.(url|active|ignore))$/,
  // Without its patterns, the hook of git-secrets would let every commit through.
  /^(hook\..+\.(event|command|enabled)|secrets\.(patterns|allowed))$/,
];

function allowed(config: readonly ConfigEntry[], patterns: readonly RegExp[]): Setting[] {
  const clean = (text: string) => redact(withoutUserInfo(text).replace(/(:\/\/[^\s?]*)\?\S*/g, '$1'));
  return config
    .filter(({ key }) => patterns.some((pattern) => pattern.test(key)))
    .map(({ key, value }) => ({ key: clean(key), value: clean(value) }));
}

function configFile(settings: readonly Setting[]): Buffer {
  const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const sections = settings.map(({ key, value }) => {
    const [, section = '', subsection, name = ''] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
    return `[${section}${subsection === undefined ? '' : ` ${quote(subsection)}`}]\n${name} = ${quote(value)}\n`;
  });
  return toBytes(sections.join(''));
}

/** The config of a private git folder. `moreKeys` are passed on too, and `added` comes last. */
export function repositoryConfig(
  config: readonly ConfigEntry[],
  moreKeys: readonly RegExp[],
  added: Record<string, string | undefined>,
): Buffer {
  const fixed = { 'core.bare': 'false', 'gc.auto': '0', 'maintenance.auto': 'false', ...added };
  return configFile([
    ...allowed(config, [...generalKeys, ...repositoryKeys, ...moreKeys]),
    ...Object.entries<string | undefined>(fixed).flatMap(([key, value]) =>
      value === undefined ? [] : [{ key, value }],
    ),
  ]);
}

export const homeOf = (env: Environment) => env.HOME || homedir();

function expandHome(file: string, env: Environment): string {
  return file.replace(/^~(?=\/|$)/, () => homeOf(env));
}

/** The value in effect for a setting that names a file or a folder. */
export function pathSetting(config: readonly ConfigEntry[], key: string, env: Environment) {
  const value = config.findLast((entry) => entry.key === key)?.value;
  return value ? expandHome(value, env) : undefined;
}

/** Replaces the user's global config with a cleaned one, and hides the real files even in a folder that is shown. */
export function globalConfigMounts(
  { options, dataDir }: GitContext,
  config: readonly ConfigEntry[],
): Mount[] {
  const { env } = options;
  const mounts = (kind: 'read' | 'hidden', files: (string | undefined)[]) =>
    [...new Set(files)].flatMap((file): Mount[] =>
      file && path.isAbsolute(file) && !isInside(dataDir, file) ? [{ kind, path: file }] : [],
    );
  const included = config.map(({ key, value, file }) =>
    file && /^include(if\..*)?\.path$/.test(key)
      ? path.resolve(file, '..', expandHome(value, env))
      : undefined,
  );
  const signingKey = pathSetting(config, 'user.signingkey', env)?.replace(/\.pub$/, '');
  const defaults = path.join(env.XDG_CONFIG_HOME || path.join(homeOf(env), '.config'), 'git');
  const named = env.GIT_CONFIG_GLOBAL ?? '';
  const global = config.filter(({ scope }) => scope !== 'local' && scope !== 'worktree');
  return [
    ...mounts('hidden', [...config.map(({ file }) => file), ...included, signingKey]),
    ...mounts('read', [
      pathSetting(config, 'core.excludesfile', env) ?? path.join(defaults, 'ignore'),
      pathSetting(config, 'core.attributesfile', env) ?? path.join(defaults, 'attributes'),
    ]),
    {
      kind: 'file',
      path: /^\/(?!dev\/)/.test(named) ? named : path.join(homeOf(env), '.gitconfig'),
      content: configFile(allowed(global, generalKeys)),
    },
  ];
}
