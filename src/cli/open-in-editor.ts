import { failure, type Result } from '../model/failure.ts';
import type { Environment } from '../model/ports/processes.ts';

/** Opens files in the user's `VISUAL` or `EDITOR` program, and waits for it to exit. */
export async function openInEditor(env: Environment, files: readonly string[]): Promise<Result> {
  const defaultEditor = process.platform === 'win32' ? 'notepad' : 'vi';
  const words = (env.VISUAL || env.EDITOR || defaultEditor).match(/"[^"]+"|\S+/g) ?? [];
  const [program = defaultEditor, ...flags] = words.map((word) => word.replaceAll('"', ''));
  // Node alone cannot start a batch file, which is what `code` is on Windows.
  const { execa } = await import('execa');
  // Standard output may be holding a JSON document, so the editor draws on standard error.
  const editor = execa(program, [...flags, ...files], {
    stdio: [0, 2, 2],
    reject: false,
    windowsHide: false,
  });
  await editor;
  if (editor.pid !== undefined) return undefined;
  return failure(
    'missing',
    `The editor "${program}" could not be started.`,
    'Set VISUAL or EDITOR to your editor.',
  );
}
