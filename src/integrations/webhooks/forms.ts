// What Slack and Discord are sent, so that text stays text there: no markup, no ping and no preview.
import type { Message } from '../../model/channels.ts';
import { zeroWidthSpace } from '../../support/markdown.ts';

export interface Form {
  /** The most that one request may hold, once it is escaped. */
  maxLength: number;
  escape(text: string): string;
  link(href: string): string;
  body(text: string): object;
}

const suppressEmbeds = 1 << 2;
const maxLinkLength = 500;

export const slack: Form = {
  maxLength: 4000,
  escape: (text) =>
    escapeEntities(text)
      // Other services take Slack's form too, ignore `mrkdwn`, and read these without brackets.
      .replace(/(?<!\w)@(?=\w)|\](?=\()/g, `$&${zeroWidthSpace}`),
  link: escapeEntities,
  body: (text) => ({ text, mrkdwn: false, link_names: false, unfurl_links: false, unfurl_media: false }),
};

export const discord: Form = {
  maxLength: 2000,
  escape: (text) =>
    text
      // Inside an address that Discord links, a backslash would show. So none is left for it to link.
      .replace(/[\\*_~`|<>[\]]|:(?=\S)|(?<=^\s*)[#-]/gm, '\\$&')
      .replace(/@(?=everyone|here)/g, `@${zeroWidthSpace}`),
  link: (href) => `<${href}>`,
  body: (content) => ({ content, allowed_mentions: { parse: [] }, flags: suppressEmbeds }),
};

function escapeEntities(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** The body of each request that the message takes, in order. */
export function bodiesOf({ text, url = '' }: Message, form: Form): object[] {
  const pieces: string[] = [];
  for (let rest = text; rest.trim() !== '';) {
    const piece = firstPiece(rest, form);
    if (piece.trim() !== '') pieces.push(form.escape(piece.trimEnd()));
    rest = rest.slice(piece.length);
  }
  // A `file:` address means nothing on another machine.
  const href = /^https?:/i.test(url) && URL.canParse(url) ? new URL(url).href : '';
  if (href && href.length <= maxLinkLength) {
    const link = form.link(href);
    const last = pieces.at(-1);
    if (last !== undefined && last.length + link.length < form.maxLength)
      pieces.splice(-1, 1, `${last}\n${link}`);
    else pieces.push(link);
  }
  return pieces.map((piece) => form.body(piece));
}

/** Cuts before escaping, which a cut could undo, and at a line's end where one is near. */
function firstPiece(text: string, form: Form): string {
  let piece = text.slice(0, form.maxLength);
  while (form.escape(piece).length > form.maxLength) piece = piece.slice(0, Math.floor(piece.length * 0.9));
  if (piece === text) return piece;
  const lineEnd = piece.lastIndexOf('\n');
  return lineEnd > piece.length / 2 ? piece.slice(0, lineEnd + 1) : piece.replace(/[\uD800-\uDBFF]$/, '');
}
