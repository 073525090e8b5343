import type { ComponentChildren } from 'preact';
import { oneLine } from '../../util/text.ts';

interface PanelProps {
  title: string;
  note?: string;
  /** Beside the title. */
  aside?: ComponentChildren;
  kind?: string;
  children: ComponentChildren;
}

export function Panel({ title, note, aside, kind = '', children }: PanelProps) {
  return (
    <section class={`panel ${kind}`}>
      <header>
        <div>
          <h2>{oneLine(title)}</h2>
          {note && <p class="note">{oneLine(note)}</p>}
        </div>
        {aside}
      </header>
      {children}
    </section>
  );
}
