// Takes the place of the editor's GitHub sign-in, and of api.github.com, the only address that its token may go to.
const vscode = require('vscode');

const { STAND_IN_URL, STAND_IN_TOKEN } = process.env;

exports.activate = () => {
  const { fetch } = globalThis;
  globalThis.fetch = (url, init) =>
    fetch(url instanceof Request ? url : String(url).replace('https://api.github.com', STAND_IN_URL), init);

  const sessions = [];
  vscode.authentication.registerAuthenticationProvider('github', 'Stand-in', {
    onDidChangeSessions: new vscode.EventEmitter().event,
    getSessions: async (scopes) => sessions.filter((session) => String(session.scopes) === String(scopes)),
    async createSession(scopes) {
      sessions.push({ id: '1', accessToken: STAND_IN_TOKEN, account: { id: '1', label: 'tester' }, scopes });
      return sessions.at(-1);
    },
    removeSession: async () => undefined,
  });
};
