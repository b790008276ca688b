// Adds entries to the `sandbox` setting in the text of tflo.json. jsonc-parser's own `modify` would reformat the
// neighbouring lines and move their comments, so this only inserts text.
import { findNodeAtLocation, parseTree, stripComments, type Node } from 'jsonc-parser';
import { settingValue, type Opening } from '../model/denials.ts';

/** `text` must be valid settings. An entry that is there already is left alone, and so is `"sandbox": false`. */
export function withOpenings(text: string, openings: readonly Opening[]): string {
  return openings.reduce(withOpening, text);
}

function withOpening(text: string, opening: Opening): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) return withOpening(`${text.replace(/[^\n]$/, '$&\n')}{\n}\n`, opening);
  const sandbox = findNodeAtLocation(root, ['sandbox']);
  if (sandbox?.value === false) return text;
  if (sandbox?.value === true)
    return withOpening(`${text.slice(0, sandbox.offset)}{}${text.slice(endOf(sandbox))}`, opening);

  const { setting, isForAgents } = opening;
  const value = settingValue(opening);
  const keys = ['sandbox', ...(isForAgents ? ['agent'] : []), setting];
  let container = root;
  for (const [index, key] of keys.entries()) {
    const inner = findNodeAtLocation(container, [key]);
    const nest = (json: string, name: string) => `{ "${name}": ${json} }`;
    if (!inner)
      return append(
        text,
        container,
        `"${key}": ${keys.slice(index + 1).reduceRight(nest, JSON.stringify([value]))}`,
      );
    container = inner;
  }
  const isThere = container.children?.some((entry) => entry.value === value);
  return isThere ? text : append(text, container, JSON.stringify(value));
}

const endOf = ({ offset, length }: Node) => offset + length;

/** Adds a last item to an object or a list, on a line of its own if the closing bracket has one. */
function append(text: string, container: Node, item: string): string {
  const last = container.children?.at(-1);
  const from = last ? endOf(last) : container.offset + 1;
  const [before, tail] = [text.slice(0, from), text.slice(from, endOf(container) - 1)];
  if (!tail.includes('\n')) {
    const padding = container.type === 'object' ? ' ' : '';
    return before + (last ? `, ${item}` : padding + item + (tail ? '' : padding)) + text.slice(from);
  }
  const line = text.slice(text.lastIndexOf('\n', (last ?? container).offset) + 1);
  const indentation = (/^[ \t]*/.exec(line)?.[0] ?? '') + (last ? '' : '  ');
  const hasTrailingComma = stripComments(tail).includes(',');
  const comments = tail.trimEnd();
  const newLine = `${text.includes('\r\n') ? '\r\n' : '\n'}${indentation}${item}${hasTrailingComma ? ',' : ''}`;
  return `${before}${last && !hasTrailingComma ? ',' : ''}${comments}${newLine}${text.slice(from + comments.length)}`;
}
