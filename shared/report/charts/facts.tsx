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
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
