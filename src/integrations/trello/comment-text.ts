// Prepares the text that tflo posts, and adds the marker by which tflo finds that text again.
import { withoutPings, zeroWidthSpace } from '../../support/markdown.ts';
import { clip, plain } from '../../support/text.ts';
import { textRules } from './text-rules.ts';

// Trello shows an HTML comment as it is, so the marker is a short line in italics. Only the last line
// counts, and tflo always writes that one, so quoted text cannot forge it. It has no colon because
// "tflo: …" is how a person answers an escalation.
const markerLine = /(?:^|\n\n)[_*]tflo · ([a-z0-9-]+)[_*]$/;

export function withMarker(text: string, marker: string): string {
  const ending = `\n\n_tflo · ${marker}_`;
  const body = withoutMentions(plain(text));
  return (clip(body, textRules.maxCommentLength - ending.length).trimEnd() + ending).trimStart();
}

export function splitMarker(stored: string): { text: string; marker?: string } {
  const match = markerLine.exec(stored.trimEnd());
  if (!match) return { text: stored };
  return { text: restoreMentions(stored.slice(0, match.index)), marker: match[1] };
}

export function restoreMentions(text: string): string {
  return text.replaceAll(`@${zeroWidthSpace}`, '@');
}

export function withoutMentions(text: string): string {
  return withoutPings(text, textRules.mention);
}
