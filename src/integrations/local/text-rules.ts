/** A limit on comments keeps a ticket's file readable. Nothing in a file can notify anyone. */
export const textRules = { maxCommentLength: 16_384 };
