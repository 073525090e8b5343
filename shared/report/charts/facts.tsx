import { oneLine } from '../../util/text.ts';

export function Facts({
  facts,
  kind,
}: {
  facts: readonly (readonly [label: string, value: string])[];
  kind?: string;
}) {
  return (
    <dl class={kind ? `facts ${kind}` : 'facts'}>
      {facts.map(([label, value]) => (
        <div key={label + value} class={label === 'In doubt' ? 'warn doubt' : undefined}>
          <dt>{label}</dt>
          <dd>{oneLine(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
