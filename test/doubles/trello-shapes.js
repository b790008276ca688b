// The Trello double's replies. They have every field that the live service sends, nulls included.
import { roleOf } from './trello-board.js';

const byId = (items, id) => items.find((item) => item.id === id);

export function memberShape({ id, username, fullName }) {
  return {
    id,
    username,
    activityBlocked: false,
    avatarHash: null,
    avatarUrl: null,
    fullName,
    idMemberReferrer: null,
    initials: fullName.replace(/(\S)\S*\s*/g, '$1'),
    nonPublic: {},
    nonPublicAvailable: true,
  };
}

export function boardShape({ id, name, closed, shortLink, prefs }) {
  const colours = 'green yellow orange red purple blue sky lime pink black'.split(' ');
  const abilities = ['canBePublic', 'canBeEnterprise', 'canBeOrg', 'canBePrivate', 'canInvite'];
  return {
    id,
    name,
    desc: '',
    descData: null,
    closed,
    idOrganization: null,
    idEnterprise: null,
    pinned: false,
    url: `https://trello.com/b/${shortLink}/${slug(name)}`,
    shortUrl: `https://trello.com/b/${shortLink}`,
    labelNames: Object.fromEntries(colours.map((colour) => [colour, ''])),
    prefs: {
      ...prefs,
      hideVotes: false,
      voting: 'disabled',
      invitations: 'members',
      cardCovers: true,
      isTemplate: false,
      cardAging: 'regular',
      calendarFeedEnabled: false,
      background: 'blue',
      backgroundImage: null,
      backgroundImageScaled: null,
      backgroundTile: false,
      backgroundBrightness: 'dark',
      backgroundBottomColor: '#0079BF',
      backgroundTopColor: '#0079BF',
      ...Object.fromEntries(abilities.map((ability) => [ability, true])),
    },
  };
}

export function membershipShapes(board) {
  return board.members.map((member) => {
    const role = roleOf(board, member);
    const deactivated = role === 'deactivated';
    return {
      id: [...member.id].reverse().join(''),
      idMember: member.id,
      memberType: deactivated ? 'normal' : role,
      unconfirmed: false,
      deactivated,
    };
  });
}

export function listShape(board, list) {
  return { ...list, softLimit: null, idBoard: board.id, subscribed: false };
}

export function cardShape(board, card) {
  const { id, idShort, shortLink, name, desc, closed, idList, pos, isTemplate, cardRole } = card;
  const ticked = checkItems(card).filter((item) => item.state === 'complete');
  return {
    ...{ id, idShort, shortLink, name, desc, closed, idList, pos, isTemplate, cardRole },
    checkItemStates: ticked.map((item) => ({ idCheckItem: item.id, state: item.state })),
    dateLastActivity: card.date,
    descData: null,
    due: null,
    dueComplete: false,
    dueReminder: null,
    start: null,
    email: null,
    idBoard: board.id,
    idAttachmentCover: null,
    manualCoverAttachment: false,
    idChecklists: card.checklists.map((checklist) => checklist.id),
    idLabels: card.idLabels,
    idMembers: card.idMembers,
    idMembersVoted: [],
    labels: card.idLabels.map((labelId) => byId(board.labels, labelId)),
    shortUrl: `https://trello.com/c/${shortLink}`,
    url: `https://trello.com/c/${shortLink}/${[idShort, slug(name)].filter(Boolean).join('-')}`,
    subscribed: false,
    cover: {
      idAttachment: null,
      color: null,
      idUploadedBackground: null,
      size: 'normal',
      brightness: 'light',
    },
    badges: {
      attachmentsByType: { trello: { board: 0, card: 0 } },
      location: false,
      votes: 0,
      viewingMemberVoted: false,
      subscribed: false,
      fogbugz: '',
      checkItems: checkItems(card).length,
      checkItemsChecked: ticked.length,
      checkItemsEarliestDue: null,
      comments: card.comments.length,
      attachments: card.attachments.length,
      description: desc !== '',
      due: null,
      dueComplete: false,
      start: null,
    },
    ...card.raw,
  };
}

export function checkItems(card) {
  return card.checklists.flatMap((checklist) => checklist.items);
}

export function checkItemShape(checklist, item) {
  return { ...item, idChecklist: checklist.id, nameData: null, due: null, idMember: null };
}

/** Trello promises no order for checklists or their items, so the double sends them backwards. */
export function checklistShapes(board, card) {
  return card.checklists.toReversed().map((checklist) => ({
    id: checklist.id,
    name: checklist.name,
    idCard: card.id,
    pos: checklist.pos,
    idBoard: board.id,
    checkItems: checklist.items.toReversed().map((item) => checkItemShape(checklist, item)),
  }));
}

export function actionShape(board, card, { id, type, date, text, author, writer }) {
  const limit = (disableAt, warnAt) => ({ status: 'ok', disableAt, warnAt });
  return {
    id,
    idMemberCreator: author.id,
    data: {
      text,
      ...(type === 'copyCommentCard' && { idOriginalCommenter: writer.id }),
      card: { id: card.id, name: card.name, idShort: card.idShort, shortLink: card.shortLink },
      board: { id: board.id, name: board.name, shortLink: board.shortLink },
      list: { id: card.idList, name: byId(board.lists, card.idList).name },
    },
    type,
    date,
    limits: { reactions: { perAction: limit(1000, 900), uniquePerAction: limit(17, 16) } },
    memberCreator: memberShape(author),
  };
}

/** The reply to a new comment also has fields that say how to display it. */
export function postedActionShape(board, card, comment) {
  const action = actionShape(board, card, comment);
  const { id, username, fullName } = comment.author;
  const member = { type: 'member', id, username, text: fullName };
  const on = { hideIfContext: true, idContext: card.id };
  const target = {
    type: 'card',
    hideIfContext: true,
    id: card.id,
    shortLink: card.shortLink,
    text: card.name,
  };
  return {
    ...action,
    data: { ...action.data, textData: { emoji: {} } },
    display: {
      translationKey: 'action_comment_on_card',
      entities: {
        contextOn: { type: 'translatable', translationKey: 'action_on', ...on },
        card: target,
        comment: { type: 'comment', text: comment.text },
        memberCreator: member,
      },
    },
    entities: [member, { type: 'text', text: 'on', ...on }, target],
  };
}

export function attachmentShape(board, card, { id, date, name, url, content, mimeType, pos }) {
  return {
    ...{ id, date, name, mimeType, pos },
    bytes: content?.length ?? null,
    edgeColor: null,
    idMember: board.me.id,
    isUpload: content !== undefined,
    previews: [],
    url: url ?? `${board.apiUrl}/cards/${card.id}/attachments/${id}/download/${encodeURIComponent(name)}`,
    limits: {},
  };
}

function slug(name) {
  return (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-');
}
