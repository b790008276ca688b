import { createTrelloTracker } from '../../../src/integrations/trello/tracker.ts';
import { trackerConductorContract } from '../../contracts/tracker-conductor.js';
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
trackerConductorContract('Trello', makeHarness);
