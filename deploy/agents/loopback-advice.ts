import { formatAddress, type Invite, isLoopback } from '#shared/wire/invite';

/** Why other machines cannot use the invite, if its address shows that. */
export const loopbackAdvice = (invite: Invite): string | undefined =>
  isLoopback(invite.host)
    ? `The pool's address is ${formatAddress(invite)}, which only the coordinator's own machine can reach. Restart it with "pairgrid coordinator --listen 0.0.0.0:${invite.port}", and deploy again.`
    : undefined;
