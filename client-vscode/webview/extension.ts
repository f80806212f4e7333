// The line to the extension.
import { fromJson, toJson } from "../src/common/exactJson";
import type { FromPage, ToPage } from "../src/common/pageContract";

declare function acquireVsCodeApi(): { postMessage(text: string): void };

const editor = acquireVsCodeApi();

export function post(message: FromPage): void {
  editor.postMessage(toJson(message));
}

export function listen(receive: (message: ToPage) => void): void {
  window.addEventListener("message", ({ data, origin }: MessageEvent<string>) => {
    // A tool's page can post to this window too, but from a frame that has no origin.
    if (origin === window.origin) receive(fromJson(data) as ToPage);
  });
}
