// Breaks a package script into steps, following its `pre` and `post` scripts and the scripts that it calls. The
// program that a step starts tells whether it tests, lints, formats, type-checks or builds.
import picomatch from 'picomatch';
import { isAssignment, splitAtAnd, unquote, type Words } from '../../../support/shell.ts';
import { withPrePost, type Package } from './package.ts';

/** Either a whole script with its `pre` and `post`, or one command of the script named `from`. */
export type ScriptStep = { purpose: Purpose | undefined } & (
  { script: string } | { words: Words; from: string }
);

const maxDepth = 5;

/** A script that does only one kind of thing stays one step. */
export function stepsOf(pkg: Package, script: string, depth = 0): ScriptStep[] {
  const whole = (purpose: Purpose | undefined): ScriptStep[] => [{ script, purpose }];
  const purposeByName = purposeOfName(script);
  const inner = depth < maxDepth ? innerSteps(pkg, script, depth) : undefined;
  if (!inner) return whole(purposeByName);
  const purposes = new Set(inner.map(({ purpose }) => purpose));
  if (purposes.size === 1) return whole(inner[0]?.purpose ?? purposeByName);
  // An unknown command may set something up for the next one in the same shell, which a script of its own cannot.
  const isWorthSplitting = purposes.has('lint') || purposes.has('audit');
  const canSplit = inner.every((step) => step.purpose ?? (isWorthSplitting && 'script' in step));
  if (purposes.has('test')) return canSplit ? inner : whole('test');
  return purposeByName || !canSplit ? whole(purposeByName) : inner;
}

/** Splits a script by one level. Returns undefined if its text cannot safely be split. */
export function innerSteps(pkg: Package, script: string, depth = 0): ScriptStep[] | undefined {
  const commands = splitAtAnd(pkg.scripts.get(script) ?? '');
  if (!commands) return undefined;
  const tsconfig = pkg.tree.read(`${pkg.prefix}tsconfig.json`);
  const deeper = (name: string) => stepsOf(pkg, name, depth + 1);
  const own = commands.flatMap(
    (words): ScriptStep[] =>
      scriptsCalled(pkg, words)?.flatMap(deeper) ?? [
        { words, from: script, purpose: purposeOfCall(callOf(words), tsconfig) },
      ],
  );
  return withPrePost(pkg, script).flatMap((name) => {
    if (name === script) return own;
    // In tflo.json, `npm run lint` is clearer than the `npm run pretest` that calls it.
    const hook = innerSteps(pkg, name, maxDepth - 1);
    return hook?.every((step) => 'script' in step && step.purpose) && depth < maxDepth - 1
      ? hook
      : deeper(name);
  });
}

/** Returns the scripts that a command runs, if all it does is run this package's scripts without arguments. */
function scriptsCalled({ scripts }: Package, words: Words): string[] | undefined {
  const [program = '', ...args] = words.map(unquote).filter((word) => !/^(-s|--silent)$/.test(word));
  if (['npm', 'pnpm', 'yarn', 'bun'].includes(program)) {
    const hasVerb = /^run(-script)?$/.test(args[0] ?? '');
    const [name = '', ...rest] = hasVerb ? args.slice(1) : args;
    return scripts.has(name) && rest.length === 0 && (hasVerb || program !== 'bun') ? [name] : undefined;
  }
  if (!['run-s', 'run-p', 'npm-run-all'].includes(program)) return undefined;
  const slashed = (name: string) => name.replaceAll(':', '/');
  const matches = args
    .filter((arg) => !/^(-p|--parallel|--serial|--sequential)$/.test(arg))
    .map((glob) =>
      [...scripts.keys()].filter((name) => glob && picomatch.isMatch(slashed(name), slashed(glob))),
    );
  return matches.length > 0 && matches.every((names) => names.length > 0) ? matches.flat() : undefined;
}

type Purpose = 'test' | 'lint' | 'format' | 'typecheck' | 'build' | 'audit';

/** These tools count as build steps only beside a real build. By themselves they just tidy up for the tests. */
export const fileTools = ['rimraf', 'del-cli', 'rm', 'cp', 'mkdir'];

const programs: Record<Purpose, string> = {
  test: 'mocha _mocha jest vitest ava tap tape uvu jasmine',
  lint: `eslint xo standard semistandard ts-standard jshint tslint oxlint biome stylelint markdownlint
    markdownlint-cli2 publint knip`,
  format: 'prettier dprint',
  audit: 'aud audit-ci better-npm-audit nsp snyk',
  typecheck: 'tsd vue-tsc svelte-check flow attw',
  build: `tsc tsup tsdown rollup esbuild webpack babel swc unbuild ${fileTools.join(' ')}`,
};

const scriptNames: [Purpose, RegExp][] = [
  ['lint', /(^|[:_-])(es)?lint($|[:_-])/],
  ['typecheck', /(^|[:_-])(type-?check|types|typescript)$/],
  ['build', /^(build|compile|clean)($|[:_-])/],
  ['test', /^(tests?(-only)?|unit|(test:)(unit|integration|e2e))$/],
];

/** Programs that start the rest of their arguments as a command. */
const wrappers = new Set(['cross-env', 'nyc', 'c8', 'npx']);

export interface Call {
  program: string;
  /** The arguments, without their quotes. */
  args: string[];
  /** The program's index among the words. */
  programIndex: number;
}

/** Finds the program behind variables and wrappers. `node node_modules/.bin/jest` counts as `jest`. */
export function callOf(words: Words): Call {
  const plain = words.map(unquote);
  const nameAt = (index: number) =>
    plain[index]?.replace(/^(?:\.\/)?node_modules\/(?:.*\/)?([\w-]+)(?:\.[cm]?js)?$/, '$1') ?? '';
  const first = plain.findIndex((word) => !isAssignment(word));
  const isWrapped = wrappers.has(nameAt(first));
  const inner = plain.findIndex((word, index) => {
    if (index <= first) return false;
    if (isWrapped) return ['node', 'tsx'].includes(word) || purposeOfProgram(nameAt(index)) !== undefined;
    return nameAt(first) === 'node' && word !== nameAt(index) && purposeOfProgram(nameAt(index)) === 'test';
  });
  const programIndex = inner < 0 ? first : inner;
  return { program: nameAt(programIndex), args: plain.slice(programIndex + 1), programIndex };
}

function purposeOfProgram(program: string): Purpose | undefined {
  return (Object.keys(programs) as Purpose[]).find((purpose) =>
    programs[purpose].split(/\s+/).includes(program),
  );
}

export function isNodeTest({ program, args }: Call): boolean {
  return ['node', 'tsx'].includes(program) && args.includes('--test');
}

const testScript = /^(\.\/)?tests?(\.[cm]?js|\/(index|run|all)\.[cm]?js|\/)?$|\.test\.[cm]?js$/;

function purposeOfCall(call: Call, tsconfig: string): Purpose | undefined {
  const { program, args } = call;
  if (isNodeTest(call) || (program === 'node' && testScript.test(args.at(-1) ?? ''))) return 'test';
  if (/^(npm|npx|pnpm|yarn|bun)$/.test(program) && args.includes('audit')) return 'audit';
  // The gate cannot use a check that rewrites files.
  if (args.some((arg) => /^--(fix|write|apply)$/.test(arg))) return undefined;
  const emitsNothing =
    args.includes('--noEmit') || (args.length === 0 && /^[^/\n]*"noEmit"\s*:\s*true/m.test(tsconfig));
  return program === 'tsc' && emitsNothing ? 'typecheck' : purposeOfProgram(program);
}

export function purposeOfName(script: string): Purpose | undefined {
  return scriptNames.find(([, pattern]) => pattern.test(script))?.[0];
}
