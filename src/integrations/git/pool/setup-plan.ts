// Chooses the `setup` command, and finds the files whose change means that it must run again.
import path from 'node:path';
import * as z from 'zod';
import type { PathList } from '../../../model/ports/repository.ts';
import { pathsWhere } from '../../../support/path-list.ts';
import { parentsOf, readJsonFile } from '../paths.ts';
import type { PoolWorktree } from './pool-worktree.ts';

export interface SetupPlan {
  command: string;
  cwd: string;
  /** The tracked files on which its result depends. */
  files: string[];
}

/** A list for each language. The first row whose files are all there wins. Go and Cargo fetch as they build. */
const installers: [files: string[], command: string][][] = [
  [
    [['pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
    [['yarn.lock', '.yarnrc.yml'], 'yarn install --immutable'],
    [['yarn.lock'], 'yarn install --frozen-lockfile'],
    [['bun.lock'], 'bun install --frozen-lockfile'],
    [['bun.lockb'], 'bun install --frozen-lockfile'],
    [['package-lock.json'], 'npm ci'],
    [['npm-shrinkwrap.json'], 'npm ci'],
  ],
  [
    [['uv.lock'], 'uv sync --locked'],
    [['poetry.lock'], 'poetry install --no-interaction'],
    [['pdm.lock'], 'pdm sync'],
    [['Pipfile.lock'], 'pipenv sync --dev'],
  ],
  [[['Gemfile.lock'], 'bundle install']],
  [[['composer.lock'], 'composer install --no-interaction']],
  [[['mix.lock'], 'mix deps.get']],
];

const manifests = `package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml
  .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml deno.json deno.jsonc .nvmrc .node-version
  pyproject.toml setup.py setup.cfg Pipfile uv.toml poetry.toml environment.yml .python-version
  Gemfile .ruby-version composer.json mix.exs Cargo.toml go.mod go.sum go.work pom.xml Podfile pubspec.yaml
  Package.swift Package.resolved .tool-versions mise.toml .gitmodules`.split(/\s+/);
const otherManifests =
  /\.(lockb?|gemspec|csproj|gradle|gradle\.kts|prisma)$|(^|\/)((requirements|constraints)[^/]*(\/[^/]+)?\.(txt|in)|patches\/[^/]+\.patch)$/;
const taskRunnerFiles: Record<string, string[]> = {
  make: ['Makefile', 'makefile'],
  just: ['justfile', 'Justfile'],
};
const installScripts = ['preinstall', 'install', 'postinstall', 'prepare'];
const packageSchema = z.object({ scripts: z.record(z.string(), z.string()) });

/** Returns undefined if there is nothing to run. */
export async function planSetup(worktree: PoolWorktree, tracked: PathList): Promise<SetupPlan | undefined> {
  const { setup } = worktree.context.options;
  const found = setup === undefined ? fromLockfile(worktree, tracked) : { command: setup, cwd: worktree.dir };
  if (!found?.command.trim()) return undefined;
  const mentioned = await possibleFileNames(found.command, found.cwd);
  const names = new Set([...manifests, ...mentioned.filter((name) => !name.includes('/'))]);
  const paths = mentioned.filter((name) => name.includes('/'));
  const isInput = (file: string) =>
    names.has(file.slice(file.lastIndexOf('/') + 1)) ||
    otherManifests.test(file) ||
    paths.some((name) => file === name || file.endsWith(`/${name}`));
  return { ...found, files: pathsWhere(tracked, isInput) };
}

/** A project in a workspace has its lockfile further up, and is installed from there. */
function fromLockfile({ context, root }: PoolWorktree, tracked: PathList) {
  for (const folder of ['', ...parentsOf(context.prefix), context.prefix].reverse()) {
    const has = (file: string) => tracked.has(path.posix.join(folder, file));
    const commands = installers.flatMap((rows) => rows.find(([files]) => files.every(has))?.[1] ?? []);
    if (commands.length > 0) return { command: commands.join(' && '), cwd: path.join(root, folder) };
  }
  return undefined;
}

/** Lists the words of the command and of the package scripts that it runs, since any of them may name a file. */
async function possibleFileNames(command: string, cwd: string): Promise<string[]> {
  const scripts = (await readJsonFile(path.join(cwd, 'package.json'), packageSchema))?.scripts ?? {};
  const scriptNames = new Set([...installScripts, ...wordsOf(command)]);
  const texts = Object.entries(scripts).flatMap(([name, text]) => (scriptNames.has(name) ? text : []));
  return [command, ...texts]
    .flatMap(wordsOf)
    .flatMap((word) => (Object.hasOwn(taskRunnerFiles, word) ? (taskRunnerFiles[word] ?? []) : word))
    .map((word) => word.replaceAll('\\', '/').replace(/^(\.\.?\/)+/, ''));
}

function wordsOf(command: string): string[] {
  const quoted = [...command.matchAll(/(["'])(.+?)\1/g)].map((match) => match[2] ?? '');
  return [...quoted, ...command.split(/[\s"';&|()<>=]+/)].filter(Boolean);
}
