import type { Commands } from "./subjects";

export const backendCommands: Commands = {
  restartBackend: ({ backend }) => backend.start(),
  reinstallBackend: ({ backend }) => backend.start({ reinstall: true }),
  showBackendLog: ({ backend }) => backend.log.show(),
};
