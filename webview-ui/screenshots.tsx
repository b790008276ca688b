// Shows the pages that a change has altered, before and after, side by side.
import { useEffect, useState } from 'preact/hooks';
import type { PanelScreenshots, TicketTarget } from '../src/api/views/panel-messages.ts';
import { keyOf, listen, send } from './extension.ts';

export function Screenshots({ target, version }: { target: TicketTarget; version: string }) {
  const [pairs, setPairs] = useState<PanelScreenshots>([]);
  useEffect(() => {
    const stop = listen((message) => {
      if (message.type === 'screenshots' && keyOf(message.target) === keyOf(target))
        setPairs(message.screenshots);
    });
    send({ type: 'read-screenshots', target });
    return stop;
  }, [keyOf(target), version]);
  if (pairs.length === 0) return null;
  return (
    <div class="card screenshots">
      <h3>Screenshots</h3>
      {pairs.map(({ label, before, after }) => (
        <div key={label} class="pair">
          <Picture caption={`Before: ${label}`} source={before} />
          <Picture caption={`After: ${label}`} source={after} />
        </div>
      ))}
    </div>
  );
}

function Picture({ caption, source }: { caption: string; source?: string }) {
  return (
    <figure>
      <figcaption class="quiet">{caption}</figcaption>
      {source ? <img src={source} alt={caption} /> : <p>There is no picture of the base.</p>}
    </figure>
  );
}
