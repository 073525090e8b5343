// Each system's commit, and how each idea's files differ from the baseline's.

import type { Diff } from '../../model/source.ts';
import { count, oneLine, printable } from '../../util/text.ts';
import type { CodeFigure } from '../../wire/figures.ts';
import { CUT_SHORT, changePhrase, linesPhrase } from '../code.ts';
import { SystemName } from './marks.tsx';
import { Panel } from './panel.tsx';

/** A longer patch starts folded. */
const OPEN_LINES = 40;
const LOOKS = new Map([
  ['+', 'added'],
  ['-', 'removed'],
  ['@', 'place'],
]);

/** Each file's header runs up to its first hunk. */
function Patch({ lines }: { lines: string[] }) {
  let inHeader = false;
  const spans = lines.map((line) => {
    inHeader = line.startsWith('diff ') || (inHeader && !line.startsWith('@@'));
    const look = line.startsWith('diff ') ? 'file' : inHeader ? 'place' : LOOKS.get(line.charAt(0));
    return <span class={look}>{`${line}\n`}</span>;
  });
  return <pre class="block patch">{spans}</pre>;
}

function Changes({ diff }: { diff: Diff }) {
  const lines = printable(diff.patch).replace(/\n$/, '').split('\n');
  if (diff.files.length === 0) return <p class="note">It has {changePhrase(diff)}.</p>;
  return (
    <details class="changes" open={lines.length <= OPEN_LINES}>
      <summary>{changePhrase(diff)}</summary>
      <ul>
        {diff.files.map((file) => (
          <li key={file.path}>
            <code>{oneLine(file.path)}</code> <span class="note">{linesPhrase(file)}</span>
          </li>
        ))}
        {diff.omitted > 0 && <li class="note">and {count(diff.omitted, 'more file')}</li>}
      </ul>
      <Patch lines={lines} />
      {diff.truncated && <p class="note">{CUT_SHORT}</p>}
    </details>
  );
}

export function CodePanel({ code = [] }: { code?: CodeFigure[] }) {
  if (code.length === 0) return null;
  return (
    <Panel title="Code" note="What each system ran, and how its shipped files differ from the baseline's.">
      <ul class="rows">
        {code.map(({ name, origin, diff }, system) => (
          <li key={name}>
            <div class="spread">
              <SystemName system={system} name={name} />
              <span>{oneLine(origin)}</span>
            </div>
            {diff && <Changes diff={diff} />}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
