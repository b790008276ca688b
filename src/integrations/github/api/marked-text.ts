// Prepares the text that tflo posts, and adds the hidden marker by which tflo finds that text again.
import { withoutCredentials } from '../../../support/credentials/scan.ts';
import { withoutClosingKeywords, withoutPings, zeroWidthSpace } from '../../../support/markdown.ts';
import { clip, plain } from '../../../support/text.ts';
import { textRules } from '../text-rules.ts';

// Only the last line counts, and tflo always writes that one, so quoted text cannot forge it.
const markerLine = /(?:^|\r?\n\r?\n)<!-- tflo:([a-z0-9-]+) -->$/;

/**
 * Makes Markdown notify nobody, close no issue and hold no credential, without changing how it looks. The
 * request is scanned for credentials too, but callers first cut this text and compare it with what GitHub has.
 */
export function sanitize(markdown: string): string {
  return withoutPings(withoutClosingKeywords(withoutCredentials(plain(markdown))), textRules.mention);
}

/** `marker` is lowercase letters, digits and hyphens. */
export function withMarker(markdown: string, marker: string): string {
  const ending = `\n\n<!-- tflo:${marker} -->`;
  return (
    clip(sanitize(markdown), textRules.maxCommentLength - ending.length).trimEnd() + ending
  ).trimStart();
}

/** Anybody can write a marker, so trust it only if `People.mayBeTflo` accepts the author. */
export function splitMarker(stored: string): { text: string; marker?: string } {
  const match = markerLine.exec(stored.trimEnd());
  if (!match) return { text: stored };
  return { text: stored.slice(0, match.index).replaceAll(zeroWidthSpace, ''), marker: match[1] };
}
