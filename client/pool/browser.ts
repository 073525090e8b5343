// Opens a link in the user's browser, without showing it to the machine's other users.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { consoleFolder } from '#shared/node/folders';
import { makePrivateFolder, writePrivateFile } from '#shared/node/home';

/** The program that opens a file on this desktop. Undefined where the user is not sitting at one. */
export function openerFor(platform: NodeJS.Platform, env: NodeJS.ProcessEnv): string | undefined {
  if (env.SSH_CONNECTION || env.SSH_TTY || env.CI) return undefined;
  if (platform === 'darwin') return 'open';
  if (platform === 'win32') return 'explorer.exe';
  return env.DISPLAY || env.WAYLAND_DISPLAY ? 'xdg-open' : undefined;
}

/** Anyone can read a command line, so that names only a private file, which leads on to the link. */
export async function openInBrowser(opener: string, link: string): Promise<void> {
  const file = join(consoleFolder(), 'open.html');
  const address = link.replace(/[&"<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  makePrivateFolder(consoleFolder());
  writePrivateFile(
    file,
    `<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0;url=${address}"><title>pairgrid</title><a href="${address}">Open the console</a>\n`,
  );
  // The invite is no business of the browser's.
  const { PAIRGRID_URL: _, ...env } = process.env;
  const child = spawn(opener, [file], { detached: true, stdio: 'ignore', env });
  await once(child, 'spawn');
  child.unref();
}
