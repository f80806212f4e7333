// The part of the page contract that is about getting a server.
import type { AddParams, AddPreview } from "./protocol";

export interface Destination {
  label: string;
  scope: AddParams["scope"];
  folder?: string;
}

export interface AddingPages {
  addServer: {
    /** `preview` is for the params of the latest `preview` action. */
    data: { destinations: Destination[]; preview?: AddPreview };
    actions: { preview(params: AddParams): void; add(params: AddParams): void };
  };
}
