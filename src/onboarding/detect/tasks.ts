// Detects checks that are tasks of make or mise, in a project of any language.
import type { CheckSetting } from '../../model/settings.ts';
import { tomlTable } from '../../support/toml.ts';
import { reportFile, usualChecks, type DetectedChecks } from './detected-checks.ts';
import type { ProjectFiles } from './tree.ts';

export function detectMake({ read }: ProjectFiles): DetectedChecks {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].map(read).find(Boolean) ?? '';
  const checks = usualChecks((name) => {
    const rule = new RegExp(`^(?:[\\w.-]+ +)*${name}(?: +[\\w.-]+)* *::?(?![:=]).*((?:\\r?\\n\\t.*)*)`, 'm');
    const recipe = rule.exec(makefile)?.[1];
    if (recipe === undefined) return undefined;
    return name === 'test' ? makeTest(recipe.trim(), makefile) : `make ${name}`;
  });
  return { checks };
}

/** make exports the variables on its command line, and both go and pytest read extra flags from a variable. */
function makeTest(recipe: string, makefile: string): CheckSetting {
  const isOneCommand = !/[\n;&|>]/.test(recipe);
  if (!isOneCommand || /GOFLAGS|PYTEST_ADDOPTS/.test(makefile)) return 'make test';
  if (/^@?go test\b/.test(recipe) && !/ -(v|json)\b/.test(recipe)) return 'make test GOFLAGS=-v';
  const isPytest = /^@?((uv|poetry) run )?(python3? -m )?pytest\b/.test(recipe) && !/junit|\$/.test(recipe);
  return isPytest
    ? { run: `make test PYTEST_ADDOPTS=--junitxml=${reportFile}`, report: reportFile }
    : 'make test';
}

const miseFiles = ['mise.toml', '.mise.toml', 'mise/config.toml', '.mise/config.toml', '.config/mise.toml'];
const miseTaskFolders = ['mise-tasks', '.mise-tasks', 'mise/tasks', '.mise/tasks', '.config/mise/tasks'];

export function detectMise({ has, read }: ProjectFiles): DetectedChecks {
  const tables = [...miseFiles, '.config/mise/config.toml'].map((file) => tomlTable(read(file), 'tasks'));
  const isTask = (name: string) =>
    tables.some((tasks) => tasks?.[name] !== undefined) ||
    miseTaskFolders.some((folder) => has(`${folder}/${name}`));
  return { checks: usualChecks((name) => (isTask(name) ? `mise run ${name}` : undefined)) };
}
