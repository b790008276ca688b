// Detects a project's test, lint and type-check commands for `tflo init`, by reading its files alone. Go and
// Rust are handled here. The other languages and the task runners have their own files.
import type { CheckSetting } from '../../model/settings.ts';
import { tomlTable } from '../../support/toml.ts';
import { detectCMake, detectDotNet, detectJava } from './build-tools.ts';
import type { DetectedChecks } from './detected-checks.ts';
import { detectJavaScript } from './javascript/detect.ts';
import type { Machine } from './javascript/package.ts';
import { detectPhp } from './php.ts';
import { detectPython } from './python.ts';
import { detectRuby } from './ruby.ts';
import { detectMake, detectMise } from './tasks.ts';
import { readTree, type ProjectFiles } from './tree.ts';

/** For these, a task could not pass on the flags that name each test, or may run something else altogether. */
const betterThanTasks = ['ruby', 'php', 'java', 'dotnet', 'cmake'];
const lockfile = /^(?!Cargo|flake)[^/]*(\.lockb?|-lock\.(json|yaml)|shrinkwrap\.json)$/;
const testFile = /(^|[/._-])(tests?|specs?|e2e|cypress)([/._-]|$)/i;

export function detectChecks(folder: string, machine: Machine): DetectedChecks {
  const tree = readTree(folder);
  const found = Object.entries({
    js: detectJavaScript(tree, machine),
    ruby: detectRuby(tree),
    php: detectPhp(tree),
    java: detectJava(tree, machine),
    dotnet: detectDotNet(tree),
    cmake: detectCMake(tree),
    python: detectPython(tree),
    go: detectGo(tree),
    rust: detectRust(tree),
  });
  const languages = found.filter(([, { checks }]) => Object.keys(checks).length > 0);
  const { checks: own, build, setup } = combine(languages);
  const tasks = { ...detectMake(tree).checks, ...detectMise(tree).checks };
  if (languages.some(([language]) => betterThanTasks.includes(language))) delete tasks.test;
  // In a pure JavaScript project, a make or mise task usually just calls a script, so the script is preferred.
  // In other projects, a task is how the team runs that check for all languages, so the task is preferred.
  const prefersTasks = languages.some(([language]) => language !== 'js');
  const kept = Object.entries(own).filter(([name]) => !prefersTasks || !(name.replace(/-\w+$/, '') in tasks));
  const checks = { ...tasks, ...Object.fromEntries(kept) };
  const hasNoTests = checks.build && !checks.test && !tree.files.some((file) => testFile.test(file));
  const preview = found.find(([, detected]) => detected.preview)?.[1].preview;
  return {
    checks: hasNoTests ? { test: false, ...checks } : checks,
    ...(build && !(prefersTasks && tasks.test) && { build }),
    // With a lockfile, the default `setup` installs more exactly.
    ...(setup && !tree.files.some((file) => lockfile.test(file)) && { setup }),
    ...(preview && { preview }),
  };
}

/** The first language with a check gets its plain name. The others get names such as `test-go`. */
function combine(languages: [string, DetectedChecks][]): DetectedChecks {
  const isMixed = languages.filter(([, { checks }]) => checks.test).length > 1;
  const checks: DetectedChecks['checks'] = {};
  for (const [language, detected] of languages) {
    for (const [name, check] of Object.entries(detected.checks))
      checks[name in checks ? `${name}-${language}` : name] = isMixed ? withoutFiles(check) : check;
  }
  const builds = languages.flatMap(([, { build }]) => build ?? []);
  const setups = languages.flatMap(([, { setup }]) => setup ?? []);
  const setup = setups
    .map((each) => (setups.length > 1 && each.includes('||') ? `(${each})` : each))
    .join(' && ');
  return { checks, ...(builds.length > 0 && { build: builds.join(' && ') }), ...(setup && { setup }) };
}

/** Drops the `files` command, because one language's runner must not be given another's test files. */
function withoutFiles(check: CheckSetting): CheckSetting {
  if (typeof check !== 'object') return check;
  const { files, ...rest } = check;
  return rest;
}

function detectGo({ has, read }: ProjectFiles): DetectedChecks {
  // `./...` does not enter other modules, so a workspace's modules are named one by one.
  const used = read('go.work').matchAll(/^\s*(?:use\s+)?(\.(?:\/[\w./-]+)?)\s*(?:\/\/.*)?$/gm);
  const modules = [...used].map(([, folder = '.']) => folder.replace(/\/$/, ''));
  if (modules.length === 0 && !has('go.mod')) return { checks: {} };
  const packages = (modules.length > 0 ? modules : ['.']).map((folder) => `${folder}/...`).join(' ');
  const hasLinter = ['yml', 'yaml', 'toml', 'json'].some((ending) => has(`.golangci.${ending}`));
  return {
    checks: {
      // Without -count=1, Go repeats an earlier run's results instead of running the tests.
      test: `go test -json -count=1 ${packages}`,
      lint: `${hasLinter ? 'golangci-lint run' : 'go vet'} ${packages}`,
    },
  };
}

function detectRust({ has, read }: ProjectFiles): DetectedChecks {
  if (!has('Cargo.toml')) return { checks: {} };
  const manifest = read('Cargo.toml');
  // If the workspace has default members, the team has already chosen which crates a plain command covers.
  const workspace = tomlTable(manifest, 'workspace');
  const scope = workspace && !workspace['default-members'] ? ' --workspace' : '';
  const lints = tomlTable(manifest, 'lints', 'clippy') ?? tomlTable(manifest, 'workspace', 'lints', 'clippy');
  const usesClippy = has('clippy.toml') || has('.clippy.toml') || lints;
  return {
    checks: {
      test: `cargo test${scope} --no-fail-fast`,
      ...(usesClippy && { lint: `cargo clippy${scope} --all-targets` }),
    },
  };
}
