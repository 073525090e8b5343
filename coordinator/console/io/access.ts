// From a link's code, or a remembered token, to what this browser may do.
import { useEffect, useState } from 'preact/hooks';
import type { Identity } from '#shared/wire/api';
import type { ConsoleToken } from '#shared/wire/views';
import { Refusal, request } from './api.ts';
import { takeCode } from './routes.ts';
import { recall, remember } from './storage.ts';

export type Access =
  | { state: 'checking' | 'unreachable' | 'no_link' | 'spent_link' | 'refused_token' }
  /** Not for its token, but for the address that it was opened at. */
  | { state: 'forbidden'; why: string }
  | { state: 'granted'; token: string; mayAct: boolean };

const RETRY_MS = 2000;

function unlessRefused(error: unknown): null {
  if (error instanceof Refusal && error.status !== 403) return null;
  throw error;
}

async function enter(code: string | null): Promise<Access> {
  const traded =
    code && (await request<ConsoleToken>(null, 'POST', '/console/tokens', { code }).catch(unlessRefused));
  if (traded) remember('token', traded.token);
  const token = recall('token');
  const identity = token && (await request<Identity>(token, 'GET', '/whoami').catch(unlessRefused));
  if (token && identity)
    return { state: 'granted', token, mayAct: ['owner', 'member'].includes(identity.role) };
  return { state: code ? 'spent_link' : token ? 'refused_token' : 'no_link' };
}

/** Takes any code out of the address bar and the history. */
function readAddress(): { fragment: string; code: string | null } {
  const { code, rest } = takeCode(location.hash);
  if (code !== null) history.replaceState(null, '', rest);
  return { fragment: rest, code };
}

export function useAccess(): { access: Access; fragment: string; signOut(): void } {
  const [{ fragment, code }, setAddress] = useState(readAddress);
  const [access, setAccess] = useState<Access>({ state: 'checking' });

  useEffect(() => {
    const follow = (): void => {
      const next = readAddress();
      setAddress((last) => ({ ...next, code: next.code ?? last.code }));
    };
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);

  useEffect(() => {
    let wanted = true;
    const attempt = async (): Promise<void> => {
      const outcome = await enter(code).catch(
        (error): Access =>
          error instanceof Refusal ? { state: 'forbidden', why: error.message } : { state: 'unreachable' },
      );
      if (!wanted) return;
      setAccess(outcome);
      if (outcome.state === 'unreachable') setTimeout(attempt, RETRY_MS);
    };
    void attempt();
    return () => {
      wanted = false;
    };
  }, [code]);

  const signOut = (): void => {
    remember('token', null);
    setAccess({ state: 'no_link' });
  };
  return { access, fragment, signOut };
}
