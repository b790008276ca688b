// Provides read-only documents that show a file at a commit. The URI holds the commit and the folder, so the editor
// can reopen the document after a reload.
import * as vscode from 'vscode';
import { failed } from '../../model/failure.ts';
import { failureText } from '../palette.ts';
import type { Workspace } from '../workspace/workspace.ts';

const scheme = 'tflo-commit';

/** Without a commit the document is empty, for the other side of an added or deleted file. */
export function commitUri(folder: string, commit: string | undefined, file: string): vscode.Uri {
  const query = `${commit ?? ''}@${folder}`;
  return vscode.Uri.from({ scheme, path: `/${file}`, query });
}

export function provideCommitFiles(workspace: Workspace): vscode.Disposable {
  async function provideTextDocumentContent({ path, query }: vscode.Uri): Promise<string> {
    const [, commit, folder] = /^([0-9a-f]{40,64})@(.+)$/s.exec(query) ?? [];
    if (commit === undefined) return '';
    if (!workspace.isLoaded) await workspace.refresh();
    const project = workspace.projects.find((each) => each.path === folder)?.project;
    if (!project) return 'The project that this file is from is not open.\n';
    const text = await (
      await import('../../api/use-cases/changes.ts')
    ).textAt(project, commit, path.slice(1));
    return failed(text) ? `${failureText(text)}\n` : (text ?? 'This is binary, over 5 MB, or a submodule.\n');
  }
  return vscode.workspace.registerTextDocumentContentProvider(scheme, { provideTextDocumentContent });
}
