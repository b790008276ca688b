// What the detectors for all languages share.
import type { CheckSetting } from '../../model/settings.ts';

/** The settings that one detector proposes for tflo.json. */
export interface DetectedChecks {
  checks: Record<string, CheckSetting>;
  build?: string;
  /** Only a project without a lockfile needs this. */
  setup?: string;
  preview?: { run: string; pages: string[] };
}

/** Checks run in tflo's own worktree, so this report never appears in the user's checkout. */
export const reportFile = 'tflo-junit.xml';

/** For each usual check, the names that projects give to the script or task that runs it. */
const usualNames = {
  test: ['test'],
  lint: ['lint'],
  typecheck: ['typecheck', 'type-check', 'check-types', 'tsc'],
};

/** Returns the usual checks that the project has. `commandFor` gives the command for a script or task name. */
export function usualChecks(commandFor: (name: string) => CheckSetting | undefined) {
  const checks: DetectedChecks['checks'] = {};
  for (const [check, names] of Object.entries(usualNames)) {
    const found = names.map(commandFor).find((command) => command !== undefined);
    if (found !== undefined) checks[check] = found;
  }
  return checks;
}
