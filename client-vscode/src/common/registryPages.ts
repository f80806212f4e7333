// The part of the page contract that is about servers from a registry.
import type { Destination } from "./addingPages";
import type {
  AddRegistryParams,
  CopyStatus,
  RegistryPage,
  RegistryPreview,
  RegistryServer,
  ToolComparison,
  UpdatePreview,
} from "./protocol";

export type Values = Record<string, string>;

export interface RegistryPages {
  browse: {
    /** `found` is for the latest `search` action. `faults` are those of the last refresh. */
    data: {
      found?: { query: string; servers: RegistryServer[] };
      copies: CopyStatus[];
      faults: string[];
      fetching: boolean;
    };
    actions: { search(query: string): void; open(name: string): void; refresh(): void };
  };
  registryServer: {
    /** `preview` is for the params of the latest `preview` action. */
    data: { server: RegistryPage; destinations: Destination[]; preview?: RegistryPreview };
    actions: {
      preview(params: AddRegistryParams): void;
      add(params: AddRegistryParams): void;
      openLink(address: string): void;
    };
  };
  update: {
    /** `failure` says why the tools could not be compared. */
    data: { preview: UpdatePreview; comparison?: ToolComparison; failure?: string };
    actions: { preview(values: Values): void; compare(values: Values): void; update(values: Values): void };
  };
}
