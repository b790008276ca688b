// Finds the compilers, interpreters and servers that sample projects need. Each finder returns the real
// files, because a version manager's shims stop working under a scratch HOME.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';

const root = path.resolve(import.meta.dirname, '../..');
export const cacheFolder = path.join(root, 'node_modules/.cache/tflo');
export const jsTools = path.join(root, 'test/toolchains/node_modules');

/** Where a toolchain from conda-forge is installed. */
export const condaPrefix = (name) => path.join(cacheFolder, name);

const machineFolders = () => (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);

function copiesOf(program, first = []) {
  return [...first, ...machineFolders()].map((folder) => path.join(folder, program)).filter(existsSync);
}

function ask(program, args, env = {}) {
  const options = { encoding: 'utf8', timeout: 60_000, env: { ...process.env, ...env } };
  const { status, stdout } = spawnSync(program, args, options);
  return status === 0 ? stdout.trim() : undefined;
}

/** Calls `describe` on each installed copy of `program`, and returns its first truthy result. */
function firstUsable(program, toolchain, describe, alsoIn = []) {
  for (const copy of copiesOf(program, [path.join(condaPrefix(toolchain), 'bin'), ...alsoIn])) {
    const found = describe(copy);
    if (found) return found;
  }
  return undefined;
}

/** Returns `{ name: [file] }` if the folder has all of these programs. */
function allIn(folder, names) {
  const entries = names.map((name) => [name, [path.join(folder, name)]]);
  return entries.every(([, [file]]) => existsSync(file)) ? Object.fromEntries(entries) : undefined;
}

const minorVersion = (text) => Number(/1\.(\d+)/.exec(text ?? '')?.[1] ?? 0);

function python(copy) {
  // -I leaves out the packages that are installed below the user's HOME.
  const file = ask(copy, ['-I', '-c', 'import pytest, sys; print(sys.executable)']);
  return file && { python3: [file], python: [file], pytest: [file, '-c', pytestMain] };
}

/** Like the installed script, and unlike `-m pytest`, this keeps the current folder off the import path. */
const pytestMain = 'import sys; del sys.path[0]; import pytest; sys.exit(pytest.console_main())';

function go(copy) {
  const [home, version] =
    ask(copy, ['env', 'GOROOT', 'GOVERSION'], { GOTOOLCHAIN: 'local' })?.split('\n') ?? [];
  if (minorVersion(version) < 21) return undefined;
  const names = ['go', 'gofmt'];
  return allIn(path.join(home, 'bin'), names) ?? allIn(path.dirname(copy), names);
}

function rust(copy) {
  if (minorVersion(ask(copy, ['--version'])) < 70) return undefined;
  return allIn(path.join(ask(copy, ['--print', 'sysroot']) ?? '', 'bin'), ['cargo', 'rustc', 'rustdoc']);
}

const postgresPrograms = ['postgres', 'initdb', 'pg_ctl', 'pg_isready', 'psql', 'createdb'];

function debianPostgresFolders() {
  const top = '/usr/lib/postgresql';
  return existsSync(top) ? readdirSync(top).map((version) => path.join(top, version, 'bin')) : [];
}

function onPath(...names) {
  const entries = names.map((name) => [name, copiesOf(name).slice(0, 1)]);
  return entries.every(([, files]) => files.length > 0) ? Object.fromEntries(entries) : undefined;
}

/** Java's sample projects get their plugins and libraries from here, and not from the network. */
export const mavenRepository = '/usr/share/maven-repo';
const mavenParts = [
  'junit/junit',
  ...['surefire', 'compiler', 'resources'].map((name) => `org/apache/maven/plugins/maven-${name}-plugin`),
];

/**
 * `find` returns `{ program: [file, ...arguments] }`, or undefined. `apt` and `conda` name the packages to
 * install.
 */
export const toolchains = {
  python: {
    needs: 'Python 3 with pytest',
    find: () => firstUsable('python3', 'python', python),
    apt: ['python3-pytest'],
    conda: ['python', 'pytest'],
  },
  go: {
    needs: 'Go 1.21 or later',
    find: () => firstUsable('go', 'go', go),
    apt: ['golang-go'],
    conda: ['go-nocgo'],
  },
  rust: {
    needs: 'Rust 1.70 or later, with cargo',
    find: () => firstUsable('rustc', 'rust', rust),
    apt: ['cargo'],
    conda: ['rust'],
  },
  linker: { needs: 'A C linker', find: () => onPath('cc', 'ld', 'as'), apt: ['gcc', 'libc6-dev'] },
  cpp: { needs: 'A C++ compiler', find: () => onPath('c++'), apt: ['g++'] },
  lua: { needs: 'Lua', find: () => onPath('lua', 'luac'), apt: ['lua5.4'] },
  make: { needs: 'make', find: () => onPath('make'), apt: ['make'] },
  cmake: { needs: 'CMake', find: () => onPath('cmake', 'ctest', 'ar', 'ranlib'), apt: ['cmake', 'binutils'] },
  ruby: {
    needs: 'Ruby with Bundler, Rake and RSpec',
    find: () => onPath('ruby', 'bundle', 'rake', 'rspec'),
    apt: ['ruby', 'ruby-bundler', 'rake', 'ruby-rspec', 'ruby-minitest', 'ruby-test-unit'],
  },
  php: { needs: 'PHPUnit', find: () => onPath('php', 'phpunit'), apt: ['phpunit'] },
  maven: {
    needs: "Maven, with its plugins and JUnit in Debian's repository",
    find: () =>
      mavenParts.every((part) => existsSync(path.join(mavenRepository, part))) &&
      onPath('mvn', 'java', 'javac', 'which'),
    apt: [
      'maven',
      'default-jdk-headless',
      'junit4',
      'libsurefire-java',
      'libmaven-compiler-plugin-java',
      'libmaven-resources-plugin-java',
    ],
  },
  gradle: {
    needs: 'Gradle',
    find: () => firstUsable('gradle', 'gradle', (copy) => ({ gradle: [copy], ...onPath('xargs') })),
    apt: ['gradle'],
    conda: ['gradle'],
  },
  lfs: { needs: 'Git LFS', find: () => onPath('git-lfs'), apt: ['git-lfs'] },
  crypt: { needs: 'git-crypt', find: () => onPath('git-crypt'), apt: ['git-crypt'] },
  postgres: {
    needs: "PostgreSQL's server",
    find: () =>
      firstUsable(
        'pg_ctl',
        'postgres',
        (copy) => allIn(path.dirname(realpathSync(copy)), postgresPrograms),
        debianPostgresFolders(),
      ),
    apt: ['postgresql'],
  },
};

const fromConda = (name, conda, programs) => ({
  find: () => firstUsable(name, name, (copy) => allIn(path.dirname(copy), programs)),
  conda,
});

/** Only the tests of the Actions workflow need these, and Debian has none of them. */
export const workflowTools = {
  actionlint: fromConda('actionlint', ['actionlint', 'shellcheck'], ['actionlint', 'shellcheck']),
  act: fromConda('act', ['act'], ['act']),
};

/** Returns `{ program: [file] }`, or throws an error that says how to install the tool. */
export function workflowTool(name) {
  const found = workflowTools[name].find();
  if (found) return found;
  throw new Error(`${name} is not installed. Put micromamba on PATH, and run \`npm run test:toolchains\`.`);
}

export function howToInstall(name) {
  const { needs, apt, conda } = toolchains[name];
  const byConda = conda ? ', or put micromamba on PATH and run `npm run test:toolchains`' : '';
  return `${needs} is not installed. Run \`apt-get install ${apt.join(' ')}\`${byConda}.`;
}
