// Works out which files and tasks a command line uses, without running it. Every word is examined, so an
// unknown wrapper in front of `node tools/verify.js` cannot hide that script.
import { splitCommands } from '../../support/shell.ts';
import { nameOf } from './paths.ts';

/** A file or a task that a command names. */
export type Mention =
  /** A `program` is certainly run. An `operand` is given to an unknown program, and an `input` to a known one. */
  | { kind: 'program' | 'operand' | 'input' | 'set-up' | 'setting' | 'task-file' | 'folder'; path: string }
  | { kind: 'package-script' | 'target'; name: string };

/** One program with its arguments. */
export interface Command {
  text: string;
  mentions: Mention[];
  /** The program is a known runner, linter or shell command, so it runs only the files that it mentions. */
  isKnown: boolean;
  /** The name of the program or script comes from a variable. */
  isComputed: boolean;
}

/** This character replaces each variable and command substitution. */
export const unknownPart = '\0';

const interpreter =
  /^(node|tsx|ts-node|babel-node|deno|bun|zx|python[\d.]*|coverage|(ba|z|da)?sh|source|ruby|php|perl|pwsh)$/;
const scriptRunner = /^(npm|pnpm|yarn|bun|npm-run-all2?|run-[sp]|turbo|lerna|nx|concurrently)$/;
export const testRunner =
  /(^|[\s/])(jest|vitest|mocha|ava|tape?|jasmine|uvu|karma|playwright|cypress|py\.?test|unittest|rspec|phpunit|pest|ctest|bats|--test|mvnw?|gradlew?|(go|cargo|dotnet|mix|swift|dart|flutter|deno|ng|react-scripts) (test|nextest))(\s|$)/;
/** Matches tools that read the files they are given, and do not run them. */
export const staticTool =
  /(^|[\s/])(eslint|prettier|xo|standard|biome|oxlint|stylelint|tsc|tsd|esbuild|babel|ruff|flake8|mypy|pyright|pylint|black|isort|py_compile|compileall|rubocop|phpstan|shellcheck|gofmt|golangci-lint|--check|php -l|(perl|ruby) -w?cw?|(ba)?sh -n|luac|(vite|next|nuxt|astro) build|(go|cargo) (vet|build|clippy|fmt|check))(\s|$)/;
const shellCommand =
  /^(cd|echo|printf|true|false|exit|set|export|test|\[\[?|ls|cat|cp|mv|rm|rimraf|mkdir|touch|sleep|grep|diff|cmp|tee|head|tail|git|fi|done)$/;
const beforeProgram = /^(\w+=.*|if|then|else|do|exec|eval|!)$/;
const loadOption =
  /^(-r|--(require|import|loader|experimental-loader|file|setupFiles\w*|globalSetup|preload|bootstrap))$/;
const settingOption = /^(-c|--(config(-file)?|rcfile|(test-)?reporter|project|ignore-path|opts))$/;
export const makefiles = ['GNUmakefile', 'Makefile', 'makefile'];
const taskFiles = new Map([
  ['just', ['justfile', 'Justfile', '.justfile']],
  ['task', ['Taskfile.yml', 'Taskfile.yaml', 'pyproject.toml']],
  ['mise', ['mise.toml', '.mise.toml']],
  ['rake', ['Rakefile']],
  ['tox', ['tox.ini', 'pyproject.toml']],
  ['nox', ['noxfile.py']],
  ['invoke', ['tasks.py']],
  ['composer', ['composer.json']],
  ...['poe', 'pdm', 'hatch', 'rye'].map((name): [string, string[]] => [name, ['pyproject.toml']]),
]);

const substitution = /\$\(([^()]*)\)|`([^`]*)`/g;
const maxNesting = 3;

export function commandsIn(script: string, nesting = 0): Command[] {
  const substituted: string[] = [];
  let text = script
    .replace(/\\\r?\n|\r/g, ' ')
    .replace(/(^|\s)#.*/g, '')
    .replace(/\$[({]MAKE[)}]/g, 'make')
    // A script's arguments were already examined at the place that calls it.
    .replace(/"?\$[@*]"?/g, '');
  for (let level = 0; level < maxNesting; level++)
    text = text.replace(substitution, (_, a?: string, b?: string) => {
      substituted.push(a ?? b ?? '');
      return unknownPart;
    });
  text = [text, ...substituted].join('\n').replace(/\$(\{[^}]*\}|\w+)/g, unknownPart);
  // A here-document or a cut comment can leave an apostrophe open, which must not hide the lines below it.
  text = text.replace(/\\.|"(?:[^"\\]|\\.)*"|'[^'\n]*'|'/g, (found) => (found === "'" ? ' ' : found));
  return splitCommands(text, { marksOutput: true }).commands.map((words) => readCommand(words, nesting));
}

function readCommand(words: readonly string[], nesting: number): Command {
  const text = words.join(' ');
  const names = words.map(nameOf);
  const programAt = words.findIndex((word) => !beforeProgram.test(word));
  const isShell = programAt < 0 || shellCommand.test(words[programAt] ?? '');
  const namesTool = (part: string) => testRunner.test(part) || staticTool.test(part);
  const isTool = isShell || namesTool(text);
  // A known tool gets only the words after its name. In `node verify.js --check`, the flag is the script's.
  const isBeforeTool = (at: number) => !isShell && !namesTool(words.slice(0, at + 1).join(' '));
  const programs = new Set(isShell ? [] : [programAt, ...words.map((_, at) => scriptAfter(words, at))]);

  const files = words.flatMap((word, at): Mention[] => {
    const path = word.slice(word.indexOf('=') + 1);
    if (path.startsWith('-') || word === '>' || words[at - 1] === '>') return [];
    // The shell looks for a bare first word on the PATH, and not in the project.
    if (at === programAt && !word.includes('/') && !word.includes('.')) return [];
    if (programs.has(at) && (at === programAt || isBeforeTool(at))) return [{ kind: 'program', path }];
    const mayBeWrapped = /^[^=]*\//.test(word) && !/^--\w/.test(words[at - 1] ?? '') && isBeforeTool(at);
    return [{ kind: isTool && programAt >= 0 && !mayBeWrapped ? 'input' : 'operand', path }];
  });
  const tasks = isShell ? [] : names.flatMap((name, at) => tasksOf(name, words.slice(at + 1)));
  // A quoted word may be a whole command, as after `sh -c`.
  const nested = words
    .filter((word) => /[\s;&|(]/.test(word) && nesting < maxNesting && !/^(echo|printf)\b/.test(text))
    .flatMap((word) => commandsIn(word.replace(/^[\w-]+=/, ''), nesting + 1));
  const folder: Mention[] =
    words[programAt] === 'cd' ? [{ kind: 'folder', path: words[programAt + 1] ?? '' }] : [];
  const isComputed =
    !isTool &&
    ([...programs].some((at) => words[at] === unknownPart) || nested.some((each) => each.isComputed));
  return {
    text: text.replaceAll(unknownPart, '$…'),
    mentions: [
      ...folder,
      ...optionsIn(words),
      ...files,
      ...tasks,
      ...nested.flatMap((each) => each.mentions),
    ],
    isKnown: isTool || nested.some((each) => each.isKnown),
    isComputed,
  };
}

/** The position of the script that the word at `at` runs, if that word is an interpreter. */
function scriptAfter(words: readonly string[], at: number): number {
  if (!interpreter.test(nameOf(words[at] ?? '')) && (at > 0 || words[at] !== '.')) return -1;
  const takesValue = (word = '') => loadOption.test(word) || settingOption.test(word);
  return words.findIndex(
    (word, index) => index > at && !word.startsWith('-') && word !== 'run' && !takesValue(words[index - 1]),
  );
}

function optionsIn(words: readonly string[]): Mention[] {
  return words.flatMap((word, index): Mention[] => {
    const [option = '', path = words[index + 1] ?? ''] = word.split('=');
    if (loadOption.test(option) && (option !== '-r' || /\.[cm]?[jt]s$|^\.\//.test(path)))
      return [{ kind: 'set-up', path }];
    // After a shell, `-c` gives a command. Before a source file, it asks to compile that.
    const isCommand = /sh$/.test(words[index - 1] ?? '');
    const isSource = option === '-c' && /\.(c|cc|cpp|cxx|p[lm]|rb)$/.test(path);
    return settingOption.test(option) && !isCommand && !isSource ? [{ kind: 'setting', path }] : [];
  });
}

/** Returns the package scripts, make targets or task files that a task runner would use. */
function tasksOf(program: string, rest: readonly string[]): Mention[] {
  if (/^g?make$/.test(program)) return makeTasks(rest);
  if (!scriptRunner.test(program) && (program !== 'node' || !rest.includes('--run')))
    return (taskFiles.get(program) ?? []).map((path) => ({ kind: 'task-file', path }));
  return rest
    .flatMap((word) => word.replace(/^p?npm:/, '').split(' '))
    .filter((name) => /^\w/.test(name))
    .map((name) => ({ kind: 'package-script', name: name === 't' ? 'test' : name }));
}

function makeTasks(rest: readonly string[]): Mention[] {
  const valueOf = (option: string) => rest.find((_, at) => rest[at - 1] === option);
  const [folder, file] = [valueOf('-C'), valueOf('-f')];
  const targets = rest.filter((word) => !/^-|=|^\d+$/.test(word) && word !== folder && word !== file);
  return [
    ...(folder === undefined ? [] : [{ kind: 'folder' as const, path: folder }]),
    ...(file === undefined ? [] : [{ kind: 'task-file' as const, path: file }]),
    ...makefiles.map((path): Mention => ({ kind: 'setting', path })),
    ...(targets.length > 0 ? targets : ['']).map((name): Mention => ({ kind: 'target', name })),
  ];
}

/** Returns the commands of a make target, with a `make` line for its prerequisites. '' is the first target. */
export function recipeOf(makefile: string, target: string): string {
  const text = makefile.replace(/\\\r?\n/g, ' ');
  const assignments = text.matchAll(/^(?:export )?(\w+)[ \t]*[:?]*=[ \t]*(.*)/gm);
  const variables = new Map(Array.from(assignments, ([, name, value]) => [name, value]));
  const expand = (part: string) =>
    part.replace(/(?<!\$)\$[({](\w+)[)}]/g, (whole, name: string) => variables.get(name) ?? whole);
  const rules = [...text.matchAll(/^([^\s:=#][^:=\n]*):(?!=)(.*)((?:\r?\n\t.*)*)/gm)];
  const wanted =
    target === ''
      ? rules.filter(([, names = '']) => !names.startsWith('.')).slice(0, 1)
      : rules.filter(([, names = '']) => names.split(/\s+/).includes(target));
  return wanted
    .map(([, , prereqs = '', recipe = '']) => `${prereqs.trim() && `make ${prereqs}`}${recipe}`)
    .map((recipe) => expand(expand(recipe)))
    .map((recipe) => recipe.replace(/\n\t[@+-]+/g, '\n').replaceAll('$$', '$'))
    .join('\n');
}

/** Finds the imports and quoted names in a script of any language, and the strings that may be commands. */
export function scanScript(script: string): { imports: string[]; commands: string[] } {
  const literals = script.matchAll(/(["'`])((?:(?!\1)[^\\\n]|\\.){1,300})\1/g);
  const strings = Array.from(literals, ([, , text = '']) => text);
  const modules = Array.from(
    script.matchAll(/^[ \t]*(?:from ([\w.]+) )?(?:import|use|-?include) \(?([\w./:, ]+)/gm),
    ([, from, list = '']) =>
      [...(from ? [''] : []), ...list.split(/[, ]+/)].map((name) =>
        [from?.replace(/\.$/, ''), name].filter(Boolean).join('.'),
      ),
  );
  return {
    imports: [...new Set([...strings.filter((text) => !/\s/.test(text)), ...modules.flat()])],
    commands: strings.filter((text) => /\s/.test(text)),
  };
}
