// The answer, for each idea.

import { oneLine } from '../../util/text.ts';
import type { Figures } from '../../wire/figures.ts';
import { figuresByTask } from '../figures/tasks.ts';
import { DifferenceChart } from './difference.tsx';
import { Facts } from './facts.tsx';
import { Icon } from './icons.tsx';
import { TablePanel } from './table.tsx';

const ICONS = {
  better: 'check',
  worse: 'cross',
  equivalent: 'equal',
  inconclusive: 'unsure',
  guard_failed: 'cross',
  guard_not_shown: 'unsure',
} as const;

export function Verdicts({ figures }: { figures: Figures }) {
  const cards = figuresByTask(figures).flatMap((own) =>
    own.verdicts.map((verdict) => (
      <section key={verdict.headline} class={`panel hero verdict ${verdict.conclusion}`}>
        <div>
          <p class="eyebrow">
            <span class="emblem">
              <Icon name={ICONS[verdict.conclusion]} />
            </span>
            Verdict
          </p>
          <h2>{oneLine(verdict.headline)}</h2>
          <Facts facts={verdict.facts} />
        </div>
        <DifferenceChart figures={own} verdict={verdict} />
      </section>
    )),
  );
  return (
    <>
      {figures.ranking && <TablePanel table={figures.ranking} lead={figures.winners} />}
      {cards}
    </>
  );
}
