// The Trello double's routes, as `'METHOD /path': [accepted parameters, handler]`.
import { addAttachment, addCard, addComment, checklist, touch } from './trello-board.js';
import * as rules from './trello-rules.js';
import * as shapes from './trello-shapes.js';

const { filtered, find, invalid, matching, oneOf, page, refuse, required, textUpTo, withFields } = rules;

const fields = rules.isNames;
const state = oneOf('all', 'open', 'closed', 'none');
const allOrNone = oneOf('all', 'none');
const paging = { limit: rules.isLimit, before: rules.isCursor };
const objectId = required(matching(rules.longId));
const commentText = required((text) => textUpTo(16_384)(text) && text.trim() !== '');
const colour = oneOf(...'green yellow orange red purple blue sky lime pink black'.split(' '));
const actionTypes = rules.someOf('all', 'commentCard', 'copyCommentCard');

export function createRoutes(board) {
  const boardOf = (id) => find([board], id, { byShortLink: true });
  const cardOf = (id) => find(board.cards, id, { byShortLink: true });
  const allChecklists = () => board.cards.flatMap((card) => shapes.checklistShapes(board, card));
  const lists = (filter) => filtered(board.lists, filter).map((list) => shapes.listShape(board, list));
  const membersOn = (card) => card.idMembers.map((id) => shapes.memberShape(find(board.people, id)));
  const attachmentsOn = (card) => card.attachments.map((each) => shapes.attachmentShape(board, card, each));

  function boardWith(names) {
    const shape = shapes.boardShape(board);
    const onRequest = { shortLink: board.shortLink, memberships: shapes.membershipShapes(board) };
    return names ? withFields({ ...shape, ...onRequest }, names) : shape;
  }

  /** A page holds the newest cards, but lists them in the board's order. */
  function cards(among, query) {
    return page(filtered(among, query.filter ?? 'open'), query, 1000)
      .sort((a, b) => a.idList.localeCompare(b.idList) || a.pos - b.pos)
      .map((card) => ({
        ...(query.attachments === 'true' && {
          attachments: attachmentsOn(card).map((each) => withFields(each, query.attachment_fields)),
        }),
        ...withFields(shapes.cardShape(board, card), query.fields),
      }));
  }

  function move(card, idList, name) {
    if (!board.lists.some((list) => list.id === idList)) invalid(name);
    card.idList = idList;
    return shapes.cardShape(board, card);
  }

  const routes = {
    'GET /members/me': [{ fields }, (query) => withFields(shapes.memberShape(board.me), query.fields)],
    'GET /members/me/boards': [
      { filter: state, fields },
      (query) => filtered([board], query.filter ?? 'all').map(() => boardWith(query.fields)),
    ],
    'GET /boards/:id': [
      { fields, lists: state, members: allOrNone },
      (query, id) => ({
        ...(boardOf(id) && boardWith(query.fields)),
        ...(query.lists && { lists: lists(query.lists) }),
        ...(query.members === 'all' && { members: board.members.map(shapes.memberShape) }),
      }),
    ],
    'GET /boards/:id/cards': [
      { filter: state, fields, attachments: rules.isBoolean, attachment_fields: fields, ...paging },
      (query, id) => cards(boardOf(id).cards, query),
    ],
    'GET /boards/:id/lists': [{ filter: state }, (query, id) => boardOf(id) && lists(query.filter ?? 'open')],
    'GET /boards/:id/labels': [
      { limit: rules.isLimit },
      (query, id) => boardOf(id).labels.slice(0, Number(query.limit ?? 50)),
    ],
    'GET /boards/:id/checklists': [{ filter: oneOf('all') }, (_, id) => boardOf(id) && allChecklists()],
    'GET /lists/:id': [{}, (_, id) => ({ ...find(board.lists, id), idBoard: board.id })],
    'GET /lists/:id/cards': [
      { filter: state, fields, ...paging },
      (query, id) => {
        const list = find(board.lists, id);
        const inList = board.cards.filter((card) => card.idList === list.id);
        return cards(inList, query);
      },
    ],
    'GET /labels/:id': [{}, (_, id) => find(board.labels, id)],
    'GET /checklists/:id': [{}, (_, id) => find(allChecklists(), id)],
    'GET /cards/:id': [
      {
        fields,
        checklists: allOrNone,
        attachments: rules.isBoolean,
        members: rules.isBoolean,
        member_fields: fields,
        board: rules.isBoolean,
        board_fields: fields,
      },
      (query, id) => {
        const card = cardOf(id);
        const members = membersOn(card).map((member) => withFields(member, query.member_fields));
        return {
          ...(query.checklists === 'all' && { checklists: shapes.checklistShapes(board, card) }),
          ...(query.attachments === 'true' && { attachments: attachmentsOn(card) }),
          ...(query.members === 'true' && { members }),
          ...(query.board === 'true' && { board: boardWith(query.board_fields) }),
          ...withFields(shapes.cardShape(board, card), query.fields),
        };
      },
    ],
    'GET /cards/:id/actions': [
      { filter: actionTypes, ...paging },
      (query, id) => {
        const card = cardOf(id);
        const types = (query.filter ?? 'commentCard').split(',');
        const wanted = card.comments.filter(({ type }) => types.includes(type) || types.includes('all'));
        return page(wanted, query, 50).map((comment) => shapes.actionShape(board, card, comment));
      },
    ],
    'GET /cards/:id/attachments/:id/download/:name': [
      {},
      (_, id, attachmentId) => find(cardOf(id).attachments, attachmentId).content ?? rules.notFound(),
    ],
    'PUT /cards/:id': [
      { idList: matching(rules.longId), pos: (value) => Number(value) > 0 },
      ({ idList, pos }, id) => {
        const card = cardOf(id);
        if (pos !== undefined) card.pos = Number(pos);
        return move(card, idList ?? card.idList, 'idList');
      },
    ],
    'PUT /cards/:id/idList': [{ value: objectId }, ({ value }, id) => move(cardOf(id), value, 'value')],
    'POST /cards/:id/actions/comments': [
      { text: commentText },
      ({ text }, id) => {
        const card = cardOf(id);
        const comment = addComment(board, card, { text, author: board.me.username });
        return shapes.postedActionShape(board, card, comment);
      },
    ],
    'PUT /cards/:id/actions/:id/comments': [
      { text: commentText },
      ({ text }, id, actionId) => {
        const card = cardOf(id);
        const comment = find(card.comments, actionId);
        if (comment.author !== board.me) refuse(401, 'unauthorized comment permission requested');
        comment.text = text;
        return shapes.actionShape(board, card, comment);
      },
    ],
    'PUT /cards/:id/checkItem/:id': [
      { state: required(oneOf('complete', 'incomplete')) },
      (query, id, itemId) => {
        const card = cardOf(id);
        const item = find(shapes.checkItems(card), itemId);
        item.state = query.state;
        const checklist = card.checklists.find(({ items }) => items.includes(item));
        return { ...shapes.checkItemShape(checklist, item), type: null, creationMethod: null };
      },
    ],
    'POST /cards/:id/idLabels': [
      { value: objectId },
      ({ value }, id) => {
        const card = cardOf(id);
        if (!board.labels.some((label) => label.id === value)) invalid('value');
        if (card.idLabels.includes(value)) refuse(400, 'that label is already on the card');
        card.idLabels.push(value);
        return card.idLabels;
      },
    ],
    'DELETE /cards/:id/idLabels/:id': [
      {},
      (_, id, labelId) => {
        const card = cardOf(id);
        if (!card.idLabels.includes(labelId)) refuse(400, 'that label is not on the card');
        card.idLabels = card.idLabels.filter((each) => each !== labelId);
        return { _value: null };
      },
    ],
    'POST /boards/:id/labels': [
      { name: required(textUpTo(16_384)), color: required(colour) },
      ({ name, color }, id) => {
        boardOf(id).labels.push({ id: board.stamp().id, idBoard: board.id, name, color });
        return board.labels.at(-1);
      },
    ],
    'POST /cards': [
      { idList: objectId, name: textUpTo(16_384), desc: textUpTo(16_384), pos: oneOf('bottom') },
      ({ idList, name, desc }) => {
        if (!board.lists.some((list) => list.id === idList)) invalid('idList');
        const pos = Math.max(0, ...board.cards.map((card) => card.pos)) + 1024;
        const card = addCard(board, { id: board.lastNumber + 1, title: name, description: desc, pos });
        return move(card, idList, 'idList');
      },
    ],
    'POST /cards/:id/checklists': [
      { name: textUpTo(16_384) },
      ({ name }, id) => {
        const card = cardOf(id);
        card.checklists.push({ ...checklist(board, [], card.checklists.length), name });
        return shapes.checklistShapes(board, card)[0];
      },
    ],
    'POST /checklists/:id/checkItems': [
      { name: commentText, pos: oneOf('bottom') },
      ({ name }, id) => {
        const list = find(
          board.cards.flatMap((card) => card.checklists),
          id,
        );
        const pos = (list.items.at(-1)?.pos ?? 0) + 1024;
        list.items.push({ id: board.stamp().id, name, state: 'incomplete', pos });
        return shapes.checkItemShape(list, list.items.at(-1));
      },
    ],
    'POST /cards/:id/idMembers': [
      { value: objectId },
      ({ value }, id) => {
        const card = cardOf(id);
        if (!board.members.some((member) => member.id === value)) invalid('value');
        if (card.idMembers.includes(value)) refuse(400, 'member is already on the card');
        card.idMembers.push(value);
        return membersOn(card);
      },
    ],
    'DELETE /cards/:id/idMembers/:id': [
      {},
      (_, id, memberId) => {
        const card = cardOf(id);
        if (!card.idMembers.includes(memberId)) refuse(400, 'member is not on the card');
        card.idMembers = card.idMembers.filter((each) => each !== memberId);
        return membersOn(card);
      },
    ],
    'POST /cards/:id/attachments': [
      { url: required(matching(/^https?:\/\//)), name: textUpTo(256) },
      ({ url, name }, id) => {
        const card = cardOf(id);
        return shapes.attachmentShape(board, card, addAttachment(board, card, { url, name }));
      },
    ],
  };

  for (const [name, route] of Object.entries(routes)) {
    if (!/^(PUT|POST|DELETE) \/cards\/:id/.test(name)) continue;
    const [, handle] = route;
    route[1] = (parameters, id, ...ids) => {
      const reply = handle(parameters, id, ...ids);
      touch(board, cardOf(id));
      return reply;
    };
  }
  return routes;
}
