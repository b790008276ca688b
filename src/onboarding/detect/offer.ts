import type { CheckSetting } from '../../model/settings.ts';

/** What one way of running a project has for tflo.json. */
export interface Offer {
  checks: Record<string, CheckSetting>;
  build?: string;
}

/** Checks run in a worktree that is thrown away, so this never shows in a person's checkout. */
export const reportFile = 'tflo-junit.xml';

/** For each usual check, the names that projects give to the script or task that runs it. */
const usualNames = {
  test: ['test'],
  lint: ['lint'],
  typecheck: ['typecheck', 'type-check', 'check-types', 'tsc'],
};

/** The usual checks for which `commandFor` knows one of the names. */
export function usualChecks(commandFor: (name: string) => CheckSetting | undefined): Offer['checks'] {
  return Object.fromEntries(
    Object.entries(usualNames).flatMap(([check, names]) => {
      const found = names.map(commandFor).find((command) => command !== undefined);
      return found === undefined ? [] : [[check, found]];
    }),
  );
}
