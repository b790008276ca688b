import { runningCommandsTest } from '../agent/running-commands.js';

describe('commands that run for long', () => {
  for (const kind of ['opencode', 'copilot']) runningCommandsTest(kind);
});
