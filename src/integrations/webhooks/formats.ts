// Formats messages for Slack and Discord, so that they cause no markup, notification or link preview there.
import type { Message } from '../../model/channels.ts';
import { zeroWidthSpace } from '../../support/markdown.ts';

export interface MessageFormat {
  /** The most that one request may hold, once it is escaped. */
  maxLength: number;
  escape(text: string): string;
  link(href: string): string;
  body(text: string): object;
}

const suppressEmbeds = 1 << 2;
const maxLinkLength = 500;

export const slack: MessageFormat = {
  maxLength: 4000,
  escape: (text) =>
    escapeEntities(text)
      // Other services accept Slack's format but ignore `mrkdwn`, so they would read mentions and links.
      .replace(/(?<!\w)@(?=\w)|\](?=\()/g, `$&${zeroWidthSpace}`),
  link: escapeEntities,
  body: (text) => ({ text, mrkdwn: false, link_names: false, unfurl_links: false, unfurl_media: false }),
};

export const discord: MessageFormat = {
  maxLength: 2000,
  escape: (text) =>
    text
      // A backslash would show inside an address that Discord links, so colons are escaped to prevent links.
      .replace(/[\\*_~`|<>[\]]|:(?=\S)|(?<=^\s*)[#-]/gm, '\\$&')
      .replace(/@(?=everyone|here)/g, `@${zeroWidthSpace}`),
  link: (href) => `<${href}>`,
  body: (content) => ({ content, allowed_mentions: { parse: [] }, flags: suppressEmbeds }),
};

function escapeEntities(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Splits a message into request bodies that fit the service's limit. */
export function bodiesOf({ text, url = '' }: Message, format: MessageFormat): object[] {
  const pieces: string[] = [];
  for (let rest = text; rest.trim() !== '';) {
    const piece = firstPiece(rest, format);
    if (piece.trim() !== '') pieces.push(format.escape(piece.trimEnd()));
    rest = rest.slice(piece.length);
  }
  // A `file:` address means nothing on another machine.
  const href = /^https?:/i.test(url) && URL.canParse(url) ? new URL(url).href : '';
  if (href && href.length <= maxLinkLength) {
    const link = format.link(href);
    const last = pieces.at(-1);
    if (last !== undefined && last.length + link.length < format.maxLength)
      pieces.splice(-1, 1, `${last}\n${link}`);
    else pieces.push(link);
  }
  return pieces.map((piece) => format.body(piece));
}

/** Cuts before escaping, because a cut could break an escape. It prefers to cut at the end of a line. */
function firstPiece(text: string, format: MessageFormat): string {
  let piece = text.slice(0, format.maxLength);
  while (format.escape(piece).length > format.maxLength)
    piece = piece.slice(0, Math.floor(piece.length * 0.9));
  if (piece === text) return piece;
  const lineEnd = piece.lastIndexOf('\n');
  return lineEnd > piece.length / 2 ? piece.slice(0, lineEnd + 1) : piece.replace(/[\uD800-\uDBFF]$/, '');
}
