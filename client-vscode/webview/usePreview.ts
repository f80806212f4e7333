import { useEffect, useRef } from "react";

const TYPING_PAUSE_MS = 150;

/**
 * Asks for a preview at each pause in the typing. Each action clears the last failure, so call what this returns
 * before another action: it sends the preview that is due first.
 */
export function usePreview<P>(actions: { preview(params: P): void }, params: P): () => void {
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => {
    pause.current = setTimeout(() => actions.preview(params), TYPING_PAUSE_MS);
    return () => clearTimeout(pause.current);
  }, [actions, params]);
  return () => {
    clearTimeout(pause.current);
    actions.preview(params);
  };
}
