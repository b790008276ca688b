// Connects tflo's Trello tracker to the Trello double.
import { createTrelloTracker } from '../../src/integrations/trello/tracker.ts';
import { startTrello } from './trello.js';

/** The tracker retries as often as it does in real use, but without waiting. */
const brisk = { callMs: 60_000, readMs: 60_000, backOffMs: [1, 1] };

/**
 * Call this in `describe`. It returns `open`, which starts a double and a tracker that last until the test
 * ends.
 */
export function useTrello() {
  const started = [];
  afterEach(() => Promise.all(started.splice(0).map((trello) => trello.close())));

  return async function open({ timeLimits, ...board } = {}) {
    const trello = await startTrello({
      cards: [{ id: '7', title: 'Totals', criteria: ['A', 'B'] }],
      ...board,
    });
    started.push(trello);
    const login = { key: trello.key, token: trello.token, apiUrl: trello.url };
    const trackerWith = (options) =>
      createTrelloTracker({ ...login, board: trello.boardId, ...options }, { ...brisk, ...timeLimits });
    return { trello, login, trackerWith, tracker: trackerWith(), key: (id = '7') => trello.card(id).key };
  };
}
