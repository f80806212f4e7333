// Short names for parts of the generated protocol. Everything else imports the protocol through this file.
import type { Protocol } from "../protocol.gen";

export type * from "../protocol.gen";

export type Json = Record<string, unknown>;
export type Method = keyof Protocol["Requests"];
export type Params<M extends Method> = Protocol["Requests"][M]["params"];
export type Result<M extends Method> = Protocol["Requests"][M]["result"];
export type ServerRequests = Protocol["ServerRequests"];
export type ServerNotifications = Protocol["ServerNotifications"];
