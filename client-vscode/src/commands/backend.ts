import { openWalkthrough } from "../ui/walkthrough";
import type { Commands } from "./subjects";

export const backendCommands: Commands = {
  getStarted: ({ context }) => openWalkthrough(context),
  restartBackend: ({ backend }) => backend.start(),
  reinstallBackend: ({ backend }) => backend.start({ reinstall: true }),
  showBackendLog: ({ backend }) => backend.log.show(),
};
