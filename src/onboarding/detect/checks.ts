// Detects a project's test, lint and type-check commands for `tflo init`. It only reads files, and runs
// nothing.
import type { CheckSetting } from '../../model/settings.ts';
import { goOffer, rustOffer } from './compiled.ts';
import { javaScriptOffer } from './javascript/offer.ts';
import type { Machine } from './javascript/package.ts';
import type { Offer } from './offer.ts';
import { pythonOffer } from './python.ts';
import { makeOffer, miseOffer } from './tasks.ts';
import { treeOf } from './tree.ts';

export function detectChecks(folder: string, machine: Machine): Offer {
  const tree = treeOf(folder);
  const languages = Object.entries({
    js: javaScriptOffer(tree, machine),
    python: pythonOffer(tree),
    go: goOffer(tree),
    rust: rustOffer(tree),
  }).filter(([, { checks }]) => Object.keys(checks).length > 0);
  const own = combine(languages);
  const tasks = { ...makeOffer(tree).checks, ...miseOffer(tree).checks };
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
function combine(languages: [string, Offer][]): Offer {
  const isMixed = languages.filter(([, { checks }]) => checks.test).length > 1;
  const checks: Offer['checks'] = {};
  for (const [language, offer] of languages) {
    for (const [name, check] of Object.entries(offer.checks))
      checks[name in checks ? `${name}-${language}` : name] = isMixed ? withoutFiles(check) : check;
  }
  const build = languages.find(([, offer]) => offer.build)?.[1].build;
  return { checks, ...(build && { build }) };
}

/** Drops the `files` command, because one language's runner must not be given another's test files. */
function withoutFiles(check: CheckSetting): CheckSetting {
  if (typeof check === 'string') return check;
  const { files, ...rest } = check;
  return rest;
}
