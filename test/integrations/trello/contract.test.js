import { createTrelloTracker } from '../../../src/integrations/trello/tracker.ts';
import { deskContract } from '../../contracts/desk.js';
import { trackerContract } from '../../contracts/tracker.js';
import { startTrello } from '../../doubles/trello.js';

async function makeHarness(cards) {
  const { key, token, url, boardId, removeCard, close } = await startTrello({ cards });
  return {
    tracker: createTrelloTracker({ key, token, apiUrl: url, board: boardId }),
    remove: removeCard,
    close,
  };
}

trackerContract('Trello', makeHarness);
deskContract('Trello', makeHarness);
