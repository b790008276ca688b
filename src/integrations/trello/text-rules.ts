/** Trello's limit for a comment or a description, and how it marks a mention. */
export const textRules = { maxCommentLength: 16_384, mention: /@(?=\w)/ };
