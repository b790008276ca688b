// Follows the checks' commands through package scripts, Makefiles and shell scripts, to find the files that
// they run. The `base-tests` rule restores those files, so that a change cannot pass by editing its own checks.
import picomatch from 'picomatch';
import { failed, type Result } from '../../model/failure.ts';
import type { PathList } from '../../model/ports/repository.ts';
import type { Check } from '../../model/settings.ts';
import { parseJsonObject } from '../../support/json.ts';
import { pathsWhere } from '../../support/path-list.ts';
import type { Change, FileRole } from './change.ts';
import { commandsIn, makefiles, scanScript, recipeOf, unknownPart, type Mention } from './commands.ts';
import { runnerConfigName } from './conventions.ts';
import { folderOf, joinPath, nameOf, relativeTo } from './paths.ts';
import { likelihoodByPath, likelihoodOf, type Likelihood } from './script-signs.ts';
import { languageOf } from './source.ts';

export interface Scripts {
  /** The files that certainly belong to the checks. */
  roles: Map<string, FileRole>;
  /** The files that may be either scripts or product code, and how many steps from a check each was found. */
  possibleScripts: Map<string, { likelihood: Likelihood; depth: number }>;
  /** The commands for which tflo cannot tell what they run. */
  opaqueCommands: string[];
  /** The text of each command, script and runner's configuration on the way. */
  texts: { path?: string; text: string; isShell: boolean }[];
}

interface SearchScope {
  checks: readonly Check[];
  files: PathList;
  changed: readonly string[];
  /** The folders whose package.json may be reached, as by `pnpm -r test`. */
  packages: readonly string[];
}

interface CommandSource {
  /** The folder that its commands run in. */
  folder: string;
  text: string;
  /** `other` is a program or a configuration, in which tflo can only look for files' names. */
  form: 'commands' | 'shell-script' | 'other';
  path?: string;
  isInTestCheck: boolean;
}

/** A file to read next. `follow` extracts its commands, and `key` prevents repeating that. */
interface FileToFollow {
  path: string;
  key: string;
  follow(text: string, isOnBase: boolean): CommandSource[];
}

interface Search extends SearchScope, Scripts {
  depth: number;
  /** A package's `main` and `bin` files are product code, whatever their names. */
  entryPoints: Set<string>;
}

type TaskMention = Extract<Mention, { name: string }>;
type PathMention = Exclude<Mention, TaskMention>;

const maxDepth = 10;

/** Searches breadth first, on both sides of the change, for the files that the checks run or load. */
export async function findScripts(
  { base, commit, repository }: Omit<Change, 'files'>,
  scope: SearchScope,
): Promise<Result<Scripts>> {
  const found: Scripts = { roles: new Map(), possibleScripts: new Map(), opaqueCommands: [], texts: [] };
  const search: Search = { ...scope, ...found, depth: 0, entryPoints: new Set() };
  const seen = new Set<string>();
  let sources = scope.checks
    .toSorted((a, b) => Number(b.name === 'test') - Number(a.name === 'test'))
    .map(({ name, run, files = '' }): CommandSource => {
      const text = `${run}\n${files}`;
      return { folder: repository.prefix, text, form: 'commands', isInTestCheck: name === 'test' };
    });
  for (; sources.length > 0 && search.depth < maxDepth; search.depth++) {
    const toFollow = [
      ...sources.flatMap((source) => findFilesToFollow(source, search)),
      ...(search.depth === 0 ? runnerConfigs(repository.prefix, scope) : []),
    ].filter(({ path, key }) => !seen.has(`${path}\0${key}`) && seen.add(`${path}\0${key}`));
    const texts = await repository.readFiles(
      toFollow.flatMap(({ path }) => [base, commit].map((at) => ({ commit: at, path }))),
    );
    if (failed(texts)) return texts;
    sources = toFollow.flatMap((next, index) =>
      [...new Set(texts.slice(index * 2, index * 2 + 2))].flatMap((text, side) =>
        next.follow(text ?? '', side === 0),
      ),
    );
  }
  found.opaqueCommands.push(...sources.map(({ path, text }) => path ?? text));
  for (const path of found.opaqueCommands.length > 0 ? scope.changed : []) {
    const packageFolder = [repository.prefix, ...scope.packages].findLast((folder) =>
      path.startsWith(`${folder}/`),
    );
    notePossibleScript(path, likelihoodByPath(relativeTo(packageFolder ?? '', path)), search);
  }
  for (const path of search.entryPoints) {
    found.roles.delete(path);
    found.possibleScripts.delete(path);
  }
  return found;
}

/** A runner loads these files without being told to, and they may load others. */
function runnerConfigs(prefix: string, { files, packages }: SearchScope): FileToFollow[] {
  const packageFolders = new Set([prefix, ...packages]);
  return pathsWhere(
    files,
    (path) => packageFolders.has(folderOf(path)) && runnerConfigName.test(nameOf(path)),
  ).map((path) => followFile(path, { folder: folderOf(path), isInTestCheck: true }));
}

function followFile(path: string, from: Pick<CommandSource, 'folder' | 'isInTestCheck'>): FileToFollow {
  const isShell = (text: string) => languageOf(path) === 'shell' || /^#!.*sh\b/.test(text);
  return {
    path,
    key: `file ${from.folder}`,
    follow: (text) => [{ ...from, path, text, form: isShell(text) ? 'shell-script' : 'other' }],
  };
}

function findFilesToFollow(source: CommandSource, search: Search): FileToFollow[] {
  const { path, text, form } = source;
  search.texts.push({ path, text, isShell: form !== 'other' });
  let { folder } = source;
  const follow = (mention: Mention): { toFollow: FileToFollow[]; isFound: boolean } => {
    const here = { ...source, folder };
    if ('name' in mention) {
      const toFollow = followTask(mention, here, search).filter((next) => search.files.has(next.path));
      return { toFollow, isFound: toFollow.length > 0 };
    }
    if (mention.kind === 'folder' && !mention.path.includes(unknownPart))
      folder = joinPath(folder, mention.path);
    const folders = [...new Set([folder, source.folder, folderOf(path ?? `${folder}/`)])];
    const files = mention.kind === 'folder' ? [] : filesFor(mention, folders, search);
    const toFollow = files.flatMap((file) => noteFile(file, mention, here, search));
    return { toFollow, isFound: files.length > 0 };
  };
  if (form === 'other') return mentionsInProgram(source).flatMap((mention) => follow(mention).toFollow);
  return commandsIn(text).flatMap((command) => {
    const followed = command.mentions.map(follow);
    // Unknown programs in a shell script are accepted: there are many, and the script itself gets restored.
    const isUnderstood =
      command.isKnown || form === 'shell-script' || followed.some(({ isFound }) => isFound);
    if (command.isComputed || !isUnderstood) search.opaqueCommands.push(command.text);
    return followed.flatMap(({ toFollow }) => toFollow);
  });
}

function mentionsInProgram({ path = '', text }: CommandSource): Mention[] {
  const { imports, commands } = scanScript(text);
  const lines = languageOf(path) ? commands : [text.replace(/[,[\]{}]/g, ' ')];
  const inCommands = lines
    .flatMap((line) => commandsIn(line))
    .flatMap(({ mentions }) => mentions)
    .filter(({ kind }) => kind !== 'folder')
    .map((mention): Mention => (mention.kind === 'operand' ? { ...mention, kind: 'input' } : mention));
  return [...imports.map((name): Mention => ({ kind: 'input', path: name })), ...inCommands];
}

/** Returns the tracked files that a word may mean. A wildcard or a variable matches only changed files. */
function filesFor({ kind, path }: PathMention, folders: readonly string[], { files, changed }: SearchScope) {
  // A variable or a placeholder at the start usually holds the project's or the script's folder.
  const word = path.replace(/^(.*\0|\$\{[^}]*\}|<rootDir>|)\//, '').replaceAll(unknownPart, '*');
  if (!/\w/.test(word) || word.length > 300) return [];
  if (/[*?{]/.test(word)) {
    const matches = picomatch(folders.map((folder) => joinPath(folder, word)).filter(Boolean), { dot: true });
    return changed.filter((file) => matches(file));
  }
  const module = word.replace(/^\.(?=\w)/, '').replace(/\.|::/g, '/');
  const spellings =
    kind === 'setting' || kind === 'task-file'
      ? [word]
      : [
          ...['', '.js', '.cjs', '.mjs', '.ts', '.rb', '/index.js'].map((ending) => word + ending),
          word.replace(/js$/, 'ts'),
          ...['.py', '/__main__.py', '/__init__.py', '.pm'].map((ending) => module + ending),
        ];
  const all = folders.flatMap((folder) => spellings.map((name) => joinPath(folder, name)));
  const file = all.find((name) => files.has(name));
  return file === undefined ? [] : [file];
}

function noteFile(file: string, { kind }: Mention, source: CommandSource, search: Search): FileToFollow[] {
  const { folder, path, form, isInTestCheck } = source;
  const namedBy = form === 'commands' || path === undefined ? undefined : relativeTo(folder, path);
  const likelihood = likelihoodOf({ kind, path: relativeTo(folder, file), namedBy, isInTestCheck });
  // A file name inside a program may be there for any reason, so it is never certain.
  if (likelihood === 'certain' && form !== 'other') {
    if (search.roles.get(file) !== 'set-up') search.roles.set(file, kind === 'set-up' ? 'set-up' : 'setting');
  } else notePossibleScript(file, likelihood, search);
  const isFollowed = likelihood !== 'possible' && !/makefile$/i.test(file);
  return isFollowed ? [followFile(file, { folder, isInTestCheck })] : [];
}

function notePossibleScript(path: string, likelihood: Likelihood, { possibleScripts, depth }: Search): void {
  const known = possibleScripts.get(path);
  if (!known || (known.likelihood === 'possible' && likelihood !== 'possible'))
    possibleScripts.set(path, { likelihood, depth });
}

function followTask({ kind, name }: TaskMention, from: CommandSource, search: Search): FileToFollow[] {
  const form = from.form === 'other' ? 'other' : 'commands';
  if (kind === 'target')
    return makefiles.map((file) => {
      const path = joinPath(from.folder, file);
      const follow = (text: string): CommandSource[] => [
        { ...from, path, form, text: recipeOf(text, name) },
        { ...from, path, form: 'other', text: text.match(/^-?include .*/gm)?.join('\n') ?? '' },
      ];
      return { path, key: `${form} ${name}`, follow };
    });
  return [...new Set([from.folder, ...search.packages])].map((folder) => {
    const path = joinPath(folder, 'package.json');
    const follow = (manifest: string, isOnBase: boolean) => {
      // Only the base's manifest counts, so that a change cannot declare a script to be product code.
      for (const file of isOnBase ? entryPointsIn(manifest) : [])
        search.entryPoints.add(joinPath(folder, file));
      const script = { ...from, folder, path, form } as const;
      return packageScripts(manifest, name).map((text) => ({ ...script, text }));
    };
    return { path, key: `${form} ${name}`, follow };
  });
}

function entryPointsIn(manifest: string): string[] {
  const { main, bin } = parseJsonObject(manifest) ?? {};
  // `npm init` may pick any script as `main`, even the one that tests the package.
  const isTestScript = packageScripts(manifest, 'test')
    .flatMap((text) => commandsIn(text))
    .flatMap(({ mentions }) => mentions)
    .some((each) => each.kind === 'program' && joinPath('', each.path) === main);
  const entries = [isTestScript ? undefined : main, bin, ...entriesOf(bin).map(([, file]) => file)];
  return entries.filter((entry) => typeof entry === 'string');
}

function packageScripts(manifest: string, name: string): string[] {
  const { scripts } = parseJsonObject(manifest) ?? {};
  const isWanted = (key: string) =>
    name.includes('*')
      ? key.startsWith(name.slice(0, name.indexOf('*')))
      : [name, `pre${name}`, `post${name}`].includes(key);
  return entriesOf(scripts).flatMap(([key, command]) =>
    isWanted(key) && typeof command === 'string' ? [command] : [],
  );
}

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}
