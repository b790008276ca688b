import { oneLine } from '../../support/text.ts';

const maxLength = 64;

/** Returns a sentence that says why a skill cannot have this name, or undefined if the name is valid. */
export function skillNameFault(name: string): string | undefined {
  if (name.length <= maxLength && /^[a-z\d]+(-[a-z\d]+)*$/.test(name)) return undefined;
  return `A skill's name must be 1 to ${maxLength} lowercase letters, digits and single inner hyphens, which "${oneLine(name, 100)}" is not.`;
}
