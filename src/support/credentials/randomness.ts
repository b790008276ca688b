// Tells text that a program generated from text that a person wrote.

/** Counts the changes between digits, small letters and capitals, except the one that begins a word. */
export function countSwitches(value: string): number {
  return value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
}

/** Whether a program is likelier than a person to have made it. */
export function looksRandom(value: string): boolean {
  const switches = countSwitches(value);
  return value.length >= 16 && !/\s/.test(value) && switches >= 5 && switches >= value.length / 5;
}

/** A stricter test, which also works for a value as short as a generated password. */
export function looksScrambled(value: string): boolean {
  return /^[!-~]+$/.test(value) && countSwitches(value) >= Math.max(4, value.length / 3);
}

/** Whether it is a name of several words, such as `sha256Base64UrlV2`, which `looksRandom` takes for random. */
export function isMadeOfWords(value: string): boolean {
  const parts = value.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  const words = parts.filter((part) => /^(?=.*[aeiouy])(?!.*[^aeiouy]{5})\w[a-z]{2,}$/i.test(part));
  const inWords = words.filter((word) => /[a-z]/.test(word)).join('').length;
  return /^\w+$/.test(value) && /[A-Z_]/.test(value) && inWords >= parts.join('').length * 0.75;
}
