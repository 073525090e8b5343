import { useRef, useState } from 'preact/hooks';
import { printable } from '#shared/util/text';

/** A command line to copy. */
export function Command({ text }: { text: string }) {
  const line = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(printable(text));
      setCopied(true);
    } catch {
      // A page on plain HTTP has no clipboard.
      if (line.current) getSelection()?.selectAllChildren(line.current);
    }
  };
  return (
    <div class="command">
      <pre ref={line}>{printable(text)}</pre>
      <button type="button" class="quiet" onClick={copy} onBlur={() => setCopied(false)}>
        {copied ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}
