import assert from 'node:assert/strict';
import { decodeText, encodeText } from '../../src/support/text-file.ts';

describe('a Windows-1252 file', () => {
  it('is written back byte for byte', () => {
    const bytes = Buffer.from([0x61, ...Array.from({ length: 255 }, (_, index) => index + 1)]);
    const { text, format } = decodeText(bytes);
    assert.deepEqual([format.encoding, text[0x80], text[0x93]], ['windows-1252', '€', '“']);
    assert.deepEqual(encodeText(text, format), bytes);
  });

  it('gets a question mark for a character that it cannot hold', () => {
    assert.deepEqual([...encodeText('é😀', { encoding: 'windows-1252', hasBom: false })], [0xe9, 0x3f]);
  });
});
