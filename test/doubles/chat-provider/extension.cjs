// An extension that provides a chat model which cannot answer. The editor's chat view sends nothing until it
// has a model.

const vscode = require('vscode');

const model = {
  id: 'none',
  name: 'No model',
  family: 'none',
  version: '0',
  maxInputTokens: 1000,
  maxOutputTokens: 1000,
  capabilities: { toolCalling: true },
  isDefault: true,
  isUserSelectable: true,
};

exports.activate = () => {
  vscode.chat.createChatParticipant('stand-in.default', () => undefined);
  const changes = new vscode.EventEmitter();
  let models = [];
  vscode.lm.registerLanguageModelChatProvider('stand-in', {
    onDidChangeLanguageModelChatInformation: changes.event,
    provideLanguageModelChatInformation: () => models,
    provideLanguageModelChatResponse: () => Promise.reject(new Error('The model was called.')),
    provideTokenCount: async () => 0,
  });
  // The view picks a model only when the list changes, so it never picks one that was there before it.
  vscode.commands.registerCommand('stand-in.offerModel', () => {
    models = [model];
    changes.fire();
    return vscode.lm.selectChatModels({ vendor: 'stand-in' });
  });
};
