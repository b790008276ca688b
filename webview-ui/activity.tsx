import { useEffect, useState } from 'preact/hooks';
import type { PanelActivity, TicketTarget } from '../src/api/views/panel-messages.ts';
import { Time } from './controls.tsx';
import { keyOf, listen, send } from './extension.ts';

const pollMs = 500;

/**
 * Shows what the agent and the checks are doing. The page polls for it, so a hidden panel costs nothing. It is not
 * an ARIA live region, because a screen reader would never stop talking.
 */
export function Activity({ target, isLive }: { target: TicketTarget; isLive: boolean }) {
  const [lines, setLines] = useState<PanelActivity>([]);
  useEffect(() => {
    const stop = listen((message) => {
      if (message.type === 'activity' && keyOf(message.target) === keyOf(target)) setLines(message.activity);
    });
    const ask = () => send({ type: 'read-activity', target });
    const timer = isLive ? setInterval(ask, pollMs) : undefined;
    ask();
    return () => {
      stop();
      clearInterval(timer);
    };
  }, [isLive]);

  if (!isLive && lines.length === 0) return null;
  return (
    <section class="activity" aria-labelledby="activity">
      <h2 id="activity">
        Activity <span class="quiet">{isLive ? 'live' : 'when it last ran'}</span>
      </h2>
      <div
        class={isLive ? 'lines live' : 'lines'}
        tabIndex={0}
        role="group"
        aria-label="What the agent and the checks did"
      >
        <ol>
          {lines.length === 0 && <li class="quiet">Nothing has been reported yet.</li>}
          {lines.map(({ at, text }, index) => (
            <li key={index}>
              <Time at={at} />
              <span>{text}</span>
            </li>
          ))}
        </ol>
      </div>
    </section>
  );
}
