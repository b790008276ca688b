// Changes cards in such a way that a retry never applies a change twice.
import {
  addCardMember,
  createCardAttachment,
  createCardComment,
  removeCardMember,
  updateCard,
  updateCardCheckItem,
  updateCardComment,
} from 'trello.js/cards';
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { Person } from '../../model/ticket.ts';
import { oneLine } from '../../support/text.ts';
import { isWrittenBy, splitCommentKey, withCommentKey } from './comment-text.ts';
import { backOff, parseWebUrl, type TrackerCall } from './http.ts';
import { checkItemsOf } from './mapping.ts';
import { fetchCard, fetchComments } from './reads.ts';
import type { TrelloCard } from './schemas.ts';
import { requestJson, type Endpoint } from './transport.ts';

const maxAttachmentNameLength = 256;

/**
 * `plan` reads the current state, and returns the requests that are still needed. A failed write may still have
 * been applied, or someone else may have made the change, so `plan` runs again before every retry.
 */
export async function applyWrites(
  call: TrackerCall,
  plan: () => Promise<Result<Endpoint[]>>,
): Promise<Result> {
  let problem: Result;
  for (let retry = 0; ; retry++) {
    const needed = await plan();
    if (failed(needed)) return needed;
    if (needed.length === 0) return undefined;
    if (problem?.kind === 'refused') return problem;
    problem = await sendAll(call, needed);
    if (!problem || problem.kind === 'login' || problem.kind === 'limit') return problem;
    if (!(await backOff(call, retry))) return problem;
  }
}

async function sendAll(call: TrackerCall, endpoints: readonly Endpoint[]): Promise<Result> {
  // Any JSON is accepted, because a write that worked must not fail over the form of its reply.
  const schema = z.unknown().transform(() => undefined);
  for (const endpoint of endpoints) {
    const problem = await requestJson(call, { resource: 'card', endpoint, schema });
    if (problem) return problem;
  }
  return undefined;
}

/** Returns the requests that a card still needs. */
export type CardChange = (card: TrelloCard) => Endpoint[];

export function changeCard(call: TrackerCall, id: string, change: CardChange): Promise<Result> {
  return applyWrites(call, async () => {
    const card = await fetchCard(call, id);
    return failed(card) ? card : change(card);
  });
}

export function moveTo(idList: string): CardChange {
  return (card) => (card.idList === idList ? [] : [(client) => updateCard(client, { id: card.id, idList })]);
}

export function placeAt(pos: number): CardChange {
  return (card) => (card.pos === pos ? [] : [(client) => updateCard(client, { id: card.id, pos })]);
}

export function assign(idMember: string, assigned: boolean): CardChange {
  return ({ id, idMembers }) => {
    if (idMembers.includes(idMember) === assigned) return [];
    if (assigned) return [(client) => addCardMember(client, { id, value: idMember })];
    return [(client) => removeCardMember(client, { id, idMember })];
  };
}

/** Trello attaches only web addresses. Any other address is shown only in the status comment. */
export function attachLink(url: string, title: string): CardChange {
  const href = parseWebUrl(url)?.href;
  const name = oneLine(title, maxAttachmentNameLength) || undefined;
  return ({ id, attachments }) => {
    if (!href || attachments.some((each) => parseWebUrl(each.url)?.href === href)) return [];
    return [(client) => createCardAttachment(client, { id, url: href, name })];
  };
}

export function tick(criteria: readonly string[]): CardChange {
  return (card) =>
    checkItemsOf(card)
      .filter(({ text, done }) => !done && criteria.includes(text))
      .map((item) => ({ id: card.id, idCheckItem: item.id, state: 'complete' as const }))
      .map((ticked) => (client) => updateCardCheckItem(client, ticked));
}

/** Rewrites tflo's comment that has this comment key, or adds it. */
export function putComment(call: TrackerCall, id: string, me: Person, commentKey: string, markdown: string) {
  const text = withCommentKey(markdown, commentKey);
  return applyWrites(call, async () => {
    const actions = await fetchComments(call, id);
    if (failed(actions)) return actions;
    const existing = actions.find(
      (each) => isWrittenBy(each, me) && splitCommentKey(each.data.text).marker === commentKey,
    );
    if (!existing) return [(client) => createCardComment(client, { id, text })];
    if (existing.data.text === text) return [];
    return [(client) => updateCardComment(client, { id, idAction: existing.id, text })];
  });
}
