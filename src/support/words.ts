const unspaced = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]`;
const word = new RegExp(String.raw`(${unspaced})|(?:(?!${unspaced})[\p{L}\p{N}])+`, 'gu');

/** In lower case. Chinese and Japanese have no spaces, so there each character is a word, whatever `minLength` is. */
export function splitWords(text: string, minLength = 1): string[] {
  return [...text.toLowerCase().matchAll(word)]
    .filter(([found, character]) => character !== undefined || found.length >= minLength)
    .map(([found]) => found);
}
