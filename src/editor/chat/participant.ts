// Registers `@tflo` in the editor's chat. It calls no language model, and its code is loaded on first use.
import * as vscode from 'vscode';
import type { Editor } from '../commands/command.ts';

export function registerChat(editor: Editor, extensionUri: vscode.Uri): vscode.Disposable {
  // Some editors that are built on VS Code have no chat, or refuse participants.
  const { chat } = vscode as { chat?: Partial<typeof vscode.chat> };
  try {
    const participant = chat?.createChatParticipant?.('tflo.chat', async (request, _context, stream, token) =>
      (await import('./respond.ts')).respond(editor, request, stream, token),
    );
    if (!participant) return vscode.Disposable.from();
    participant.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    participant.followupProvider = {
      provideFollowups: ({ metadata }) => metadata?.followups as vscode.ChatFollowup[] | undefined,
    };
    return vscode.Disposable.from(participant);
  } catch (error) {
    editor.log.bug(error);
    return vscode.Disposable.from();
  }
}
