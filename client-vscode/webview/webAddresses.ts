// Not quotes, JSON's escapes, table bars, invisible characters, or the punctuation of scripts that use no spaces.
const PLAIN = String.raw`[^\s"'${"`"}<>\\|()[\]\p{C}“”‘’«»…，。、；：！？（）「」『』【】《》]`;
// Brackets count only in pairs, and an apostrophe only within a word.
const PIECE = String.raw`${PLAIN}|\(${PLAIN}*\)|\[${PLAIN}*\]|'(?=\w)`;
// Punctuation at the end belongs to the sentence.
const WEB_ADDRESS = new RegExp(String.raw`(\bhttps?://(?:${PIECE})+(?<![.,;:!?*]))`, "iu");

/** Every second piece is a web address. */
export function splitAtAddresses(text: string): string[] {
  return text.split(WEB_ADDRESS);
}
