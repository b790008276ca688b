// Recognises a comment that only approves or thanks, such as "LGTM", and so asks nothing of an agent.

const phrases = [
  'lgtm',
  '(?:this |it |all )?looks? (?:good|great|fine)(?: to me| now)?',
  'approved?|ok(?:ay)?',
  'ship it|:?shipit:?',
  'all good|good to (?:go|merge)',
  '(?:good|great|nice)(?: work| job| catch| fix| one)?',
  'well done|perfect|excellent|awesome',
  '(?:many )?thanks(?: a lot)?|thank you|thx',
  String.raw`:?\+1:?|:(?:thumbsup|rocket|tada|heart|white_check_mark):`,
  '[👍🚀🎉✅👌🙏💯❤]',
];
const praise = new RegExp(String.raw`(?<![a-z])(?:${phrases.join('|')})(?![a-z])`, 'giu');
const filler = /^[\s.,!*_\p{Emoji_Modifier}\p{Variation_Selector}—–-]*$/u;

/** Any other word, or a question mark, makes it a comment that must be read. Empty text asks nothing either. */
export function isOnlyPraise(text: string): boolean {
  return filler.test(text.replace(praise, ''));
}
