// The agents' WebSockets: who is let in, and which link belongs to which agent.
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { messageOf } from '#shared/errors';
import { Channel, socketOptions } from '#shared/node/channel';
import { sha256 } from '#shared/node/hash';
import { VERSION } from '#shared/node/installation';
import type { Logger } from '#shared/node/log';
import {
  AGENT_PATH,
  type AgentMessage,
  agentMessageSchema,
  type CoordinatorMessage,
  OLDEST_PROTOCOL_VERSION,
  PROTOCOL_HEADER,
  PROTOCOL_VERSION,
} from '#shared/protocol';
import { HttpError, statusOf } from './http.ts';

type Link = Channel<AgentMessage, CoordinatorMessage>;

export interface LinkHandlers {
  /** The id of the request's token. Throws if it may not connect. */
  authorize(request: IncomingMessage): string;
  onMessage(agentId: string, tokenId: string, message: AgentMessage): void;
  onDisconnect(agentId: string): void;
}

function checkProtocol(request: IncomingMessage): void {
  const theirs = Number(request.headers[PROTOCOL_HEADER] ?? 0);
  if (theirs >= OLDEST_PROTOCOL_VERSION && theirs <= PROTOCOL_VERSION) return;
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
  readonly #byAgent = new Map<string, { link: Link; instance: string }>();
  readonly #log: Logger;
  readonly #handlers: LinkHandlers;

  constructor(log: Logger, handlers: LinkHandlers) {
    this.#log = log;
    this.#handlers = handlers;
  }

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    try {
      const tokenId = this.#handlers.authorize(request);
      if (request.url !== AGENT_PATH) throw new HttpError(404, `Agents connect at ${AGENT_PATH}.`);
      checkProtocol(request);
      this.#server.handleUpgrade(request, socket, head, (webSocket) => this.#accept(webSocket, tokenId));
    } catch (error) {
      const status = statusOf(error);
      const body = JSON.stringify({ error: messageOf(error) });
      const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: ${Buffer.byteLength(body)}`;
      socket.end(`${head}\r\n\r\n${body}`, () => socket.destroy());
    }
  }

  #accept(webSocket: WebSocket, tokenId: string): void {
    let agent: { id: string; name: string } | undefined;
    const isCurrent = (): boolean => agent !== undefined && this.#byAgent.get(agent.id)?.link === link;
    const link: Link = new Channel(webSocket, agentMessageSchema, {
      throttles: true,
      onMessage: (message) => {
        if (!agent && message.type === 'hello') {
          agent = { id: sha256(message.secret).slice(0, 16), name: message.offer.name };
          this.#takeOver(agent.id, link, message.offer.instance);
          this.#log.info({ agent: agent.name, slots: message.offer.slots, token: tokenId }, 'agent joined');
        }
        if (!agent) link.close('its first message was not a hello');
        else if (isCurrent()) this.#handlers.onMessage(agent.id, tokenId, message);
      },
      onClose: (reason) => {
        this.#links.delete(link);
        this.#log.info({ agent: agent?.name, reason }, 'agent disconnected');
        if (!agent || !isCurrent()) return;
        this.#byAgent.delete(agent.id);
        this.#handlers.onDisconnect(agent.id);
      },
    });
    this.#links.set(link, tokenId);
  }

  /** An earlier process is most likely dead. If it is a live copy, it has to be told, or the two would take turns for ever. */
  #takeOver(agentId: string, link: Link, instance: string): void {
    const earlier = this.#byAgent.get(agentId);
    if (earlier?.instance === instance) earlier.link.close('the agent connected again');
    else earlier?.link.send({ type: 'superseded' });
    this.#byAgent.set(agentId, { link, instance });
  }

  /** Dropped if the agent is away: it hears what it missed when it says hello again. */
  send(agentId: string, message: CoordinatorMessage): void {
    this.#byAgent.get(agentId)?.link.send(message);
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
