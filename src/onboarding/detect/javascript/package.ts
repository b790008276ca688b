// Reads a package.json, and writes commands for its package manager: npm, pnpm, Yarn or Bun.
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { isAssignment, type Words } from '../../../support/shell.ts';
import type { ProjectFiles } from '../tree.ts';

export interface Machine {
  isWindows: boolean;
  /** The major version of the Node on `PATH`, if there is one. */
  nodeMajor?: number;
}

const record = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());
const manifestSchema = z.looseObject({
  name: z.string().catch(''),
  packageManager: z.string().catch(''),
  scripts: record,
  dependencies: record,
  devDependencies: record,
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
});

const lockfiles = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
  'pnpm-workspace.yaml': 'pnpm',
} as const;

export interface Package {
  tree: ProjectFiles;
  machine: Machine;
  /** A workspace member's folder with a closing slash, or empty for the root package. */
  prefix: string;
  manifest: z.infer<typeof manifestSchema>;
  manager: (typeof lockfiles)[keyof typeof lockfiles];
  scripts: ReadonlyMap<string, string>;
}

function manifestAt({ read }: ProjectFiles, prefix: string): Package['manifest'] {
  return manifestSchema.parse(record.parse(parse(read(`${prefix}package.json`))));
}

export function packageAt(tree: ProjectFiles, machine: Machine, prefix = ''): Package {
  const manifest = manifestAt(tree, prefix);
  const scripts = Object.entries(manifest.scripts).flatMap(([name, text]): [string, string][] =>
    // `npm init` writes a test script that only fails.
    typeof text === 'string' && text.trim() && !text.includes('no test specified') ? [[name, text]] : [],
  );
  return { tree, machine, prefix, manifest, manager: managerOf(tree), scripts: new Map(scripts) };
}

/** A project inside a workspace has its lockfile further up. */
function managerOf(tree: ProjectFiles): Package['manager'] {
  for (const up of tree.ancestors) {
    const { packageManager } = manifestAt(tree, up);
    const found =
      Object.values(lockfiles).find((name) => packageManager.startsWith(`${name}@`)) ??
      Object.entries(lockfiles).find(([file]) => tree.has(up + file))?.[1];
    if (found) return found;
  }
  return 'npm';
}

/** The flags keep the install from writing a lockfile that the project has chosen not to have. */
const plainInstalls = {
  npm: 'npm install --no-package-lock',
  pnpm: 'pnpm install --no-lockfile',
  yarn: 'yarn install',
  bun: 'bun install --no-save',
};

export function installWithoutLockfile({ tree, manifest, manager }: Package): string | undefined {
  const hasLockfile = tree.ancestors.some((up) =>
    Object.keys(lockfiles).some((file) => file.includes('lock') && tree.has(up + file)),
  );
  const { dependencies, devDependencies, workspaces } = manifest;
  const needsPackages = Object.keys({ ...dependencies, ...devDependencies }).length + workspaces.length > 0;
  return needsPackages && !hasLockfile ? plainInstalls[manager] : undefined;
}

/** A dependency of the workspace's root counts too. */
export function dependsOn({ tree, manifest }: Package, name: string): boolean {
  return [manifest, ...tree.ancestors.map((up) => manifestAt(tree, up))].some(
    ({ dependencies, devDependencies }) => name in dependencies || name in devDependencies,
  );
}

/** Lists a script with its `pre` and `post` scripts, in order. Yarn 2 and later do not run those. */
export function withPrePost({ tree, manager, scripts }: Package, name: string): string[] {
  const isNewYarn = manager === 'yarn' && tree.ancestors.some((up) => tree.has(`${up}.yarnrc.yml`));
  return (isNewYarn ? [name] : [`pre${name}`, name, `post${name}`]).filter((each) => scripts.has(each));
}

export function scriptCommand({ manager }: Package, name: string, args = ''): string {
  // `bun test` is Bun's own runner, and `pnpm test` takes some flags for itself.
  const isShort = name === 'test' && manager !== 'bun' && (manager !== 'pnpm' || !args);
  const command = isShort ? `${manager} test` : `${manager} run ${name}`;
  return args ? `${command}${manager === 'npm' ? ' --' : ''} ${args}` : command;
}

const launchers = { npm: 'npm exec --no --', pnpm: 'pnpm exec', yarn: 'yarn run', bun: 'bun run' };
const systemPrograms = new Set(['node', 'npm', 'npx', 'pnpm', 'yarn', 'bun', 'rm', 'cp', 'mkdir']);

/** Writes one command of a script so that it runs by itself. No launcher downloads a missing program. */
export function directCommand({ manager }: Package, words: Words): string {
  const at = words.findIndex((word) => !isAssignment(word));
  const program = words[at] ?? '';
  const launcher = systemPrograms.has(program) || program.includes('/') ? [] : [launchers[manager]];
  return [...words.slice(0, at), ...launcher, ...words.slice(at)].join(' ');
}
