// An extension that replaces the editor's GitHub sign-in. It also stands in for api.github.com, because tflo
// sends that sign-in's token to no other address.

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
