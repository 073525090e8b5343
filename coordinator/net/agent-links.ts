// The agents' WebSockets: who is let in, and which link belongs to which agent.

import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { timing } from '#shared/model/limits';
import { Channel, socketOptions } from '#shared/node/channel';
import { sha256 } from '#shared/node/hash';
import { VERSION } from '#shared/node/installation';
import type { Logger } from '#shared/node/log';
import { isLoopback } from '#shared/wire/invite';
import {
  AGENT_PATH,
  type AgentMessage,
  agentMessageSchema,
  type CoordinatorMessage,
  OLDEST_PROTOCOL_VERSION,
  type Peek,
  PROTOCOL_HEADER,
  PROTOCOL_VERSION,
} from '#shared/wire/protocol';
import { Tracker } from '../core/tracker.ts';
import { HttpError } from './http.ts';
import { orderOf } from './orders.ts';

type Link = Channel<AgentMessage, CoordinatorMessage>;

export interface LinkHandlers {
  /** The id of the request's token. Throws if it may not connect. */
  authorize(request: IncomingMessage): string;
  onMessage(agentId: string, tokenId: string, message: AgentMessage): void;
  onDisconnect(agentId: string): void;
}

function checkedProtocol(request: IncomingMessage): number {
  const theirs = Number(request.headers[PROTOCOL_HEADER] ?? 0);
  if (theirs >= OLDEST_PROTOCOL_VERSION && theirs <= PROTOCOL_VERSION) return theirs;
  const older = theirs > PROTOCOL_VERSION ? 'the coordinator' : 'this agent';
  throw new HttpError(
    426,
    `This agent speaks protocol ${theirs}, and the coordinator (pairgrid ${VERSION}) speaks ${PROTOCOL_VERSION}. Upgrade pairgrid on ${older}.`,
  );
}

export class AgentLinks {
  readonly #server = new WebSocketServer({ noServer: true, clientTracking: false, ...socketOptions });
  /** With each one's token. */
  readonly #links = new Map<Link, string>();
  readonly #byAgent = new Map<string, { link: Link; instance: string; protocol: number }>();
  /** By agent and question, who waits for a peek. */
  readonly #askers = new Map<string, (peek?: Peek) => void>();
  #questions = 0;
  readonly #tracker = new Tracker();
  readonly #log: Logger;
  readonly #handlers: LinkHandlers;

  constructor(log: Logger, handlers: LinkHandlers) {
    this.#log = log;
    this.#handlers = handlers;
  }

  /** Throws if the agent is refused. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const tokenId = this.#handlers.authorize(request);
    if (request.url !== AGENT_PATH) throw new HttpError(404, `Agents connect at ${AGENT_PATH}.`);
    const protocol = checkedProtocol(request);
    const isLocal = isLoopback(request.socket.remoteAddress?.replace(/^::ffff:/, '') ?? '');
    this.#server.handleUpgrade(request, socket, head, (webSocket) =>
      this.#accept(webSocket, tokenId, protocol, isLocal),
    );
  }

  #accept(webSocket: WebSocket, tokenId: string, protocol: number, isLocal: boolean): void {
    let agent: { id: string; name: string } | undefined;
    const isCurrent = (): boolean => agent !== undefined && this.#byAgent.get(agent.id)?.link === link;
    const link: Link = new Channel(webSocket, agentMessageSchema, {
      throttles: true,
      onMessage: (message) => {
        if (!agent && message.type === 'hello') {
          agent = { id: sha256(message.secret).slice(0, 16), name: message.offer.name };
          this.#takeOver(agent.id, link, message.offer.instance, protocol);
          this.#log.info({ agent: agent.name, slots: message.offer.slots, token: tokenId }, 'agent joined');
        }
        if (!agent) link.close('its first message was not a hello');
        else if (isCurrent()) this.#route(agent.id, tokenId, isLocal, message);
      },
      onClose: (reason) => {
        this.#links.delete(link);
        this.#log.info({ agent: agent?.name, reason }, 'agent disconnected');
        if (!agent || !isCurrent()) return;
        this.#byAgent.delete(agent.id);
        this.#tracker.onGone(agent.id);
        this.#handlers.onDisconnect(agent.id);
      },
    });
    this.#links.set(link, tokenId);
  }

  /** Peeks and pieces change nothing in the ledger, so they need not wait for its commits. */
  #route(agentId: string, tokenId: string, isLocal: boolean, message: AgentMessage): void {
    const nowMs = performance.now();
    if (message.type === 'peeked') {
      this.#askers.get(`${agentId} ${message.question}`)?.(message.peek);
    } else if (message.type === 'want') {
      const { blob } = message.want;
      const orders = this.#tracker
        .onWant(agentId, message.want, nowMs)
        .map((source) => orderOf(blob, source, nowMs));
      this.send(agentId, { type: 'orders', blob, orders });
    } else {
      if (message.type === 'stock') this.#tracker.onStock(agentId, message.stock, isLocal, nowMs);
      this.#handlers.onMessage(agentId, tokenId, message);
    }
  }

  /** An earlier process is most likely dead. If it is a live copy, it has to be told, or the two would take turns for ever. */
  #takeOver(agentId: string, link: Link, instance: string, protocol: number): void {
    const earlier = this.#byAgent.get(agentId);
    if (earlier?.instance === instance) earlier.link.close('the agent connected again');
    else earlier?.link.send({ type: 'superseded' });
    this.#byAgent.set(agentId, { link, instance, protocol });
  }

  /** Dropped if the agent is away: it hears what it missed when it says hello again. */
  send(agentId: string, message: CoordinatorMessage): void {
    const agent = this.#byAgent.get(agentId);
    // An agent of protocol 1 would hang up on it. It gets no more work all the same.
    if (message.type !== 'drain' || agent?.protocol !== 1) agent?.link.send(message);
  }

  /** A look at a running attempt's output, which costs nothing while nobody asks. Undefined if its agent gives none. */
  async peek(agentId: string, attemptId: string, from: number | undefined): Promise<Peek | undefined> {
    const agent = this.#byAgent.get(agentId);
    if (!agent || agent.protocol === 1) return undefined;
    const question = ++this.#questions;
    return new Promise((resolve) => {
      const answer = (peek?: Peek): void => {
        clearTimeout(timer);
        this.#askers.delete(`${agentId} ${question}`);
        resolve(peek);
      };
      const timer = setTimeout(answer, timing.peekMs).unref();
      this.#askers.set(`${agentId} ${question}`, answer);
      agent.link.send({ type: 'peek', question, attemptId, from });
    });
  }

  closeSilent(silentMs: number): void {
    for (const link of this.#links.keys()) if (link.silentMs > silentMs) link.close('it went silent');
  }

  closeFor(tokenId: string): void {
    for (const [link, holder] of this.#links) if (holder === tokenId) link.close('its token was revoked');
  }

  closeAll(reason: string): void {
    for (const link of this.#links.keys()) link.close(reason);
  }
}
