// Reads the description, criteria and attachments in an issue's body, and ticks its criteria.
import type { Attachment, Criterion } from '../../../model/ticket.ts';
import { oneLine } from '../../../support/text.ts';
import { descriptionOf, readBlocks, sourceOf, type Block } from '../../ticket-text/blocks.ts';
import { splitLines } from '../../ticket-text/lines.ts';
import { criterionOf, tasksOf, tickTasks } from '../../ticket-text/tasks.ts';
import type { Issue } from './issues.ts';

type IssueBody = Issue['body'];

const fence = /^[ \t]*(`{3,}|~{3,}(?!~))[^`\n]*\n[^]*?(?:^[ \t]*\1|(?![^]))/;
const codeOrComment = new RegExp(`${fence.source}|\`[^\`\\n]+\`|<!--[^]*?(?:-->|(?![^]))`, 'gm');
const linkedAddress = /(?:\[([^[\]\n]{1,200})\]\()?(https?:\/\/[^\s<>()"'\]]{1,500})/g;
const uploadPath = /^\/(?:user-attachments|storage\/user|[^/]+\/[^/]+\/(?:assets|files))\//;

/** Removes HTML comments. GitHub hides them, so the collaborator who approved the issue has not seen them. */
function withoutHtmlComments(markdown: string): string {
  return markdown.replace(codeOrComment, (found, _fence, offset: number) => {
    // An unclosed `<!--` is a comment only at the start of a line.
    const isComment =
      found.endsWith('-->') || /(?:^|\n) *$/.test(markdown.slice(Math.max(0, offset - 4), offset));
    return found.startsWith('<!--') && isComment ? '' : found;
  });
}

export function withoutCode(markdown: string): string {
  return markdown.replace(codeOrComment, '');
}

function visibleBlock(block: Block): Block[] {
  const isComment = block.kind === 'text' && withoutHtmlComments(sourceOf(block)).trim() === '';
  if (block.kind !== 'task' && block.kind !== 'heading') return isComment ? [] : [block];
  const text = withoutHtmlComments(block.text).trim();
  return text === '' ? [] : [{ ...block, text }];
}

function parse(body: IssueBody) {
  const blocks = readBlocks(splitLines(body ?? ''));
  const tasks = tasksOf(blocks.flatMap(visibleBlock));
  return { blocks, tasks };
}

/** The description leaves the criteria out, so that a tick does not change it. */
export function readBody(body: IssueBody): { description: string; criteria: Criterion[] } {
  const { blocks, tasks } = parse(body);
  return {
    description: withoutHtmlComments(descriptionOf(blocks, undefined))
      .replace(/^\s*\n/, '')
      .trimEnd(),
    criteria: tasks.map(criterionOf),
  };
}

export function withTicks(body: IssueBody, criteria: readonly string[]): string {
  return tickTasks(body ?? '', parse(body).tasks, criteria);
}

/** Lists the uploads in the body. They count as links, because GitHub's API cannot download them. */
export function attachmentsOf({ body, html_url: issueUrl }: Issue): Attachment[] {
  const ownHost = URL.canParse(issueUrl) ? new URL(issueUrl).host : undefined;
  const found = new Map<string, Attachment>();
  for (const [, label, url = ''] of withoutCode(body ?? '').matchAll(linkedAddress)) {
    if (!URL.canParse(url)) continue;
    const { host, pathname } = new URL(url);
    const isUpload =
      host === ownHost
        ? uploadPath.test(pathname)
        : /^(private-)?user-images\.githubusercontent\.com$/.test(host);
    const name = oneLine(label ?? pathname.split('/').at(-1) ?? url);
    if (isUpload && !found.has(url)) found.set(url, { id: url, name, url, isFile: false });
  }
  return [...found.values()];
}
