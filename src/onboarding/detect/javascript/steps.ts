// Breaks a package script into steps, following its `pre` and `post` scripts and the scripts that it calls. The
// program that a step starts tells whether it tests, lints, formats, type-checks or builds.
import picomatch from 'picomatch';
import { withHooks, type Package } from './package.ts';
import { splitAtAnd, unquote, type Words } from '../../../support/shell.ts';
import { callOf, roleOfCall, roleOfName, type Role } from './tools.ts';

/** Either a whole script with its `pre` and `post`, or one command of the script named `from`. */
export type Step = { role: Role | undefined } & ({ script: string } | { words: Words; from: string });

const maxDepth = 5;

/** A script that does only one kind of thing stays one step. */
export function stepsOf(pkg: Package, script: string, depth = 0): Step[] {
  const whole = (role: Role | undefined): Step[] => [{ script, role }];
  const named = roleOfName(script);
  const inner = depth < maxDepth ? innerSteps(pkg, script, depth) : undefined;
  if (!inner) return whole(named);
  const roles = new Set(inner.map(({ role }) => role));
  if (roles.has('test') && roles.size > 1) return roles.has(undefined) ? whole('test') : inner;
  if (roles.size === 1) return whole(inner[0]?.role ?? named);
  return named ? whole(named) : roles.has(undefined) ? whole(undefined) : inner;
}

/** Splits a script by one level. Returns undefined if its text cannot safely be split. */
export function innerSteps(pkg: Package, script: string, depth = 0): Step[] | undefined {
  const commands = splitAtAnd(pkg.scripts.get(script) ?? '');
  if (!commands) return undefined;
  const tsconfig = pkg.tree.read(`${pkg.prefix}tsconfig.json`);
  const deeper = (name: string) => stepsOf(pkg, name, depth + 1);
  const own = commands.flatMap(
    (words): Step[] =>
      scriptsCalled(pkg, words)?.flatMap(deeper) ?? [
        { words, from: script, role: roleOfCall(callOf(words), tsconfig) },
      ],
  );
  return withHooks(pkg, script).flatMap((name) => {
    if (name === script) return own;
    // In tflo.json, `npm run lint` is clearer than the `npm run pretest` that calls it.
    const hook = innerSteps(pkg, name, maxDepth - 1);
    return hook?.every((step) => 'script' in step && step.role) && depth < maxDepth - 1 ? hook : deeper(name);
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
