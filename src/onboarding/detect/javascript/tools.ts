// What a script's command is for, judged by the program that it starts.
import { isAssignment, unquote, type Words } from '../../../support/shell.ts';

export type Role = 'test' | 'lint' | 'format' | 'typecheck' | 'build';

/** These tools count as build steps only beside a real build. By themselves they just tidy up for the tests. */
export const fileTools = ['rimraf', 'del-cli', 'rm', 'cp', 'mkdir'];

const programs: Record<Role, string> = {
  test: 'mocha _mocha jest vitest ava tap tape uvu jasmine',
  lint: `eslint xo standard semistandard ts-standard jshint tslint oxlint biome stylelint markdownlint
    markdownlint-cli2 publint knip`,
  format: 'prettier dprint',
  typecheck: 'tsd vue-tsc svelte-check flow attw',
  build: `tsc tsup tsdown rollup esbuild webpack babel swc unbuild ${fileTools.join(' ')}`,
};

const names: [Role, RegExp][] = [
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
  at: number;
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
    if (isWrapped) return ['node', 'tsx'].includes(word) || roleOfProgram(nameAt(index)) !== undefined;
    return nameAt(first) === 'node' && word !== nameAt(index) && roleOfProgram(nameAt(index)) === 'test';
  });
  const at = inner < 0 ? first : inner;
  return { program: nameAt(at), args: plain.slice(at + 1), at };
}

function roleOfProgram(program: string): Role | undefined {
  return (Object.keys(programs) as Role[]).find((role) => programs[role].split(/\s+/).includes(program));
}

export function isNodeTest({ program, args }: Call): boolean {
  return ['node', 'tsx'].includes(program) && args.includes('--test');
}

const testScript = /^(\.\/)?tests?(\.[cm]?js|\/(index|run|all)\.[cm]?js|\/)?$|\.test\.[cm]?js$/;

export function roleOfCall(call: Call, tsconfig: string): Role | undefined {
  const { program, args } = call;
  if (isNodeTest(call) || (program === 'node' && testScript.test(args.at(-1) ?? ''))) return 'test';
  // The gate cannot use a check that rewrites files.
  if (args.some((arg) => /^--(fix|write|apply)$/.test(arg))) return undefined;
  const emitsNothing =
    args.includes('--noEmit') || (args.length === 0 && /^[^/\n]*"noEmit"\s*:\s*true/m.test(tsconfig));
  return program === 'tsc' && emitsNothing ? 'typecheck' : roleOfProgram(program);
}

export function roleOfName(script: string): Role | undefined {
  return names.find(([, pattern]) => pattern.test(script))?.[0];
}
