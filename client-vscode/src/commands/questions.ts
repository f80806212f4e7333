import { questionLabels } from "../sidebar/questions";
import { pick } from "../ui/pickers";
import { type Commands, subjectOf } from "./subjects";

export const questionCommands: Commands = {
  async answerQuestion({ inbox, questions }, target) {
    const given = subjectOf(target).question;
    if (!given && questions.reveal()) return;
    const choices = inbox.questions.map((value) => ({ value, ...questionLabels(value), detail: value.project }));
    const only = choices.length === 1 ? choices[0]?.value : undefined;
    await questions.show(given ?? only ?? (await pick("Answer which question?", choices, "No question waits.")));
  },

  liftChatConfirmation: ({ confirmation }) => confirmation.openControl(),
};
