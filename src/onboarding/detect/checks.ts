// Detects a project's test, lint and type-check commands for `tflo init`, by reading its files alone.
import type { CheckSetting } from '../../model/settings.ts';
import { detectGo, detectRust } from './compiled.ts';
import type { DetectedChecks } from './detected-checks.ts';
import { detectJavaScript } from './javascript/detect.ts';
import type { Machine } from './javascript/package.ts';
import { detectPython } from './python.ts';
import { detectMake, detectMise } from './tasks.ts';
import { readTree } from './tree.ts';

export function detectChecks(folder: string, machine: Machine): DetectedChecks {
  const tree = readTree(folder);
  const languages = Object.entries({
    js: detectJavaScript(tree, machine),
    python: detectPython(tree),
    go: detectGo(tree),
    rust: detectRust(tree),
  }).filter(([, { checks }]) => Object.keys(checks).length > 0);
  const own = combine(languages);
  const tasks = { ...detectMake(tree).checks, ...detectMise(tree).checks };
  // In a pure JavaScript project, a make or mise task usually just calls a script, so the script is preferred.
  if (languages.every(([language]) => language === 'js'))
    return { ...own, checks: { ...tasks, ...own.checks } };

  // In other projects, a task is how the team runs that check for all languages, so the task is preferred.
  const rest = Object.entries(own.checks).filter(([name]) => !(name.replace(/-\w+$/, '') in tasks));
  return {
    checks: { ...tasks, ...Object.fromEntries(rest) },
    ...(!tasks.test && own.build && { build: own.build }),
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
  const build = languages.find(([, detected]) => detected.build)?.[1].build;
  return { checks, ...(build && { build }) };
}

/** Drops the `files` command, because one language's runner must not be given another's test files. */
function withoutFiles(check: CheckSetting): CheckSetting {
  if (typeof check === 'string') return check;
  const { files, ...rest } = check;
  return rest;
}
