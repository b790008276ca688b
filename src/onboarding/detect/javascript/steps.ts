// Lays out what a script does, through its hooks and the scripts that it calls, as a row of steps.
import picomatch from 'picomatch';
import { withHooks, type Package } from './package.ts';
import { splitAtAnd, unquote, type Words } from '../../../support/shell.ts';
import { callOf, roleOfCall, roleOfName, type Role } from './tools.ts';

/** A whole script, with its hooks, or one command out of the script `from`. */
export type Step = { role: Role | undefined } & ({ script: string } | { words: Words; from: string });

const maxDepth = 5;

/** A script that does one kind of thing stays whole. */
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

/** One level down. Undefined if the script's own text cannot be taken apart. */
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
    // `npm run lint` says more in tflo.json than the `npm run pretest` that calls it.
    const hook = innerSteps(pkg, name, maxDepth - 1);
    return hook?.every((step) => 'script' in step && step.role) && depth < maxDepth - 1 ? hook : deeper(name);
  });
}

/** Undefined unless the command does nothing but run scripts of this package, with no arguments. */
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
