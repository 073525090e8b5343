// What a browser sees while it has no working token.
import type { Access } from '../io/access.ts';
import { Command } from './command.tsx';
import { Frame, Message } from './frame.tsx';

const REASONS = {
  no_link: ['This console needs a link', 'A link lets one browser in.'],
  spent_link: ['This link has been used, or has expired', 'Each link works once.'],
  refused_token: [
    'This browser is no longer let in',
    'Its token has expired or was revoked, or this is another pool.',
  ],
} as const;

export function Gate({ access }: { access: Exclude<Access, { state: 'granted' }> }) {
  if (access.state === 'forbidden')
    return (
      <Frame>
        <Message title="The coordinator refuses this page">
          <p>{access.why}</p>
        </Message>
      </Frame>
    );
  const { state } = access;
  if (state === 'checking' || state === 'unreachable')
    return <Frame link={state === 'checking' ? 'connecting' : 'lost'}>{null}</Frame>;
  const [title, reason] = REASONS[state];
  return (
    <Frame>
      <Message title={title}>
        <p>{reason} This command prints a new one:</p>
        <Command text="pairgrid console" />
      </Message>
    </Frame>
  );
}
