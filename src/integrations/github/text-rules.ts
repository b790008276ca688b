/** GitHub's limits for text. It also reads an `@` that is written as an HTML entity as a mention. */
export const textRules = {
  maxCommentLength: 65_536,
  maxTitleLength: 256,
  mention: /(?:@|&#0*64;|&#x0*40;|&commat;)(?=\\?\w)/,
};
