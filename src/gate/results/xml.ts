// Parses a report's XML into plain elements.
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf } from '../../model/failure.ts';

export interface XmlElement {
  tag: string;
  attributes: Partial<Record<string, string>>;
  children: XmlElement[];
  text: string;
}

type Parsed = Record<string, unknown>;

/** The parser expands no entities, so a report cannot blow up in memory. `decode` handles XML's built-in ones. */
const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  processEntities: false,
  parseTagValue: false,
  trimValues: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  cdataPropName: '#cdata',
});

/** Returns a document's top-level elements, or what is wrong with it. */
export function parseXml(text: string): XmlElement[] | { problem: string } {
  const xml = text.trimStart();
  if (xml === '') return { problem: 'it is empty' };
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the parser alone accepts a document that is cut off
  const validation = XMLValidator.validate(xml);
  if (validation !== true) return { problem: validation.err.msg };
  try {
    return toElement('', parser.parse(xml) as Parsed[]).children;
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

function toElement(tag: string, nodes: Parsed[], attributes: Record<string, string> = {}): XmlElement {
  const element: XmlElement = { tag, attributes: {}, children: [], text: '' };
  for (const [name, value] of Object.entries(attributes)) element.attributes[name] = decode(value);
  for (const node of nodes) {
    const name = Object.keys(node).find((key) => key !== ':@') ?? '';
    const content = node[name];
    if (typeof content === 'string') element.text += decode(content);
    else if (name === '#cdata') element.text += (content as { '#text'?: string }[])[0]?.['#text'] ?? '';
    else element.children.push(toElement(name, content as Parsed[], node[':@'] as Record<string, string>));
  }
  return element;
}

const xmlEntities: Partial<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

function decode(text: string): string {
  return text.replace(/&(lt|gt|amp|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});/g, (whole, name: string) => {
    const code = Number(name.replace('#', '0'));
    return xmlEntities[name] ?? (code <= 0x10ffff ? String.fromCodePoint(code) : whole);
  });
}
