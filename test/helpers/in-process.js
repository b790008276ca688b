// Runs the CLI inside the test's process, which takes about half the CPU time of starting the built one.
//
// The source is bundled once and evaluated again for each command. A command therefore starts with empty
// module-level state (known secrets, caches), as a new process would. Only the npm packages are shared.
import { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { Writable } from 'node:stream';
import { compileFunction } from 'node:vm';
import { withAgentInProcess } from '../doubles/agent-in-process.js';
import { projectRoot } from './scratch.js';

const require = createRequire(import.meta.url);
const packages = {};

/** An esbuild plugin that loads each npm package once, and gives the bundle its exports. */
const sharePackages = {
  name: 'share-packages',
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, ({ path: name, kind }) =>
      kind === 'entry-point' || isBuiltin(name) ? undefined : { path: name, namespace: 'package' },
    );
    build.onLoad({ filter: /./, namespace: 'package' }, async ({ path: name }) => {
      packages[name] = await import(name);
      const lines = Object.keys(packages[name]).map(
        (key, index) => `const _${index} = packages['${name}']['${key}']; export { _${index} as '${key}' };`,
      );
      return { contents: lines.join('\n') };
    });
  },
};

async function bundleCli() {
  const { build } = await import('esbuild');
  const { version } = JSON.parse(readFileSync(path.join(projectRoot, 'package.json'), 'utf8'));
  const { outputFiles } = await build({
    entryPoints: [path.join(projectRoot, 'src/cli/program.ts')],
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    loader: { '.md': 'text' },
    define: { TFLO_VERSION: JSON.stringify(version) },
    plugins: [sharePackages],
  });
  const parameters = ['module', 'require', 'packages', 'process', 'setTimeout', 'setInterval'];
  return compileFunction(outputFiles[0].text, parameters, { filename: 'tflo-in-process.js' });
}

let bundle;

/** Makes the `process` object that one command sees, so that it never reads the test runner's environment. */
function processFor(own) {
  const events = new EventEmitter();
  const listening = ['on', 'once', 'off', 'emit'].map((name) => [name, events[name].bind(events)]);
  const overrides = { ...own, ...Object.fromEntries(listening) };
  return new Proxy(process, { get: (real, name) => (name in overrides ? overrides : real)[name] });
}

/** Runs one command, and resolves to its exit code. `onOutput` receives the stream's name and the text. */
export async function runInProcess(
  args,
  { cwd, env: given, signal, onOutput, wrapProcesses = withAgentInProcess },
) {
  const evaluate = await (bundle ??= bundleCli());
  const env = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const [stdout, stderr] = ['stdout', 'stderr'].map(
    (name) =>
      new Writable({
        write(chunk, _encoding, done) {
          onOutput(name, chunk.toString());
          done();
        },
      }),
  );
  const ownProcess = processFor({ env, stdout, stderr, stdin: {}, cwd: () => cwd });
  const ownOs = { ...os, homedir: () => env.HOME, tmpdir: () => env.TMPDIR };
  const ownRequire = (name) => (name === 'node:os' ? ownOs : require(name));
  const timers = [];
  const tracked =
    (start) =>
    (...timerArgs) =>
      (timers[timers.length] = start(...timerArgs));

  const module = {};
  evaluate(module, ownRequire, packages, ownProcess, tracked(setTimeout), tracked(setInterval));
  try {
    return await module.exports.run(args, {
      cwd,
      env,
      stdout,
      stderr,
      packageRoot: projectRoot,
      pauseSignal: () => signal,
      wrapProcesses,
    });
  } finally {
    // The end of a real process runs its exit handlers and drops its timers.
    ownProcess.emit('exit');
    timers.forEach(clearTimeout);
  }
}
