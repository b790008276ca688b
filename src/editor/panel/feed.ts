// Converts one of the conductor's channels into the data of the panel's Channels page.
import type { PanelFeed } from '../../api/views/panel-messages.ts';
import { channels, type Channel, type Message } from '../../model/channels.ts';
import { redact } from '../../support/secrets.ts';
import { plain } from '../../support/text.ts';
import { inEditorWords } from '../advice.ts';
import { describeSettings, oldSettingsNote, stateSentences, stateWords } from '../conductor-wording.ts';
import { safeAddress } from '../sanitize.ts';
import type { Folder } from '../workspace/folder.ts';

const dayMs = 24 * 3_600_000;

/** Returns the message's link only if it is a web page, because messages may come from other machines. */
export function linkOf(message: Message | undefined): URL | undefined {
  const url = safeAddress(message?.url ?? '');
  return url?.protocol === 'file:' ? undefined : url;
}

export function panelFeed(folder: Folder, channel: Channel, nowMs = Date.now()): PanelFeed {
  const { conductor } = folder;
  const { state } = conductor;
  const notes = [
    state === 'elsewhere' && stateSentences[state],
    describeSettings(folder),
    oldSettingsNote(folder),
  ];
  return {
    target: { folder: folder.path, channel },
    project: folder.name,
    state: stateWords[state],
    notes: notes.flatMap((note) => note || []),
    action: state === 'off' ? 'conduct' : state === 'here' ? 'stopConducting' : undefined,
    tabs: channels.map((each) => ({
      channel: each,
      count: conductor.messagesIn(each).length,
      escalations: conductor
        .messagesIn(each)
        .filter(({ isEscalation, at }) => isEscalation && nowMs - Date.parse(at) < dayMs).length,
    })),
    messages: conductor.messagesIn(channel).map((message) => ({
      key: message.key,
      at: message.at,
      text: inEditorWords(redact(plain(message.text))),
      isEscalation: message.isEscalation === true,
      site: linkOf(message)?.host,
    })),
  };
}
