// The part of the page contract that is about getting a server.
import type { AddParams } from "./protocol";

export interface Destination {
  label: string;
  scope: AddParams["scope"];
  folder?: string;
}

export interface AddingPages {
  addServer: { data: { destinations: Destination[] }; actions: { add(params: AddParams): void } };
}
