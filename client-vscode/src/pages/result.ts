// Turns an MCP result into blocks to draw, and keeps the whole of each for opening and saving.
import { type FileContent, saveToFile, textContent } from "../ui/readOnlyFiles";
import { toJson } from "../common/exactJson";
import { asList, asObject, asText } from "../common/json";
import type { Json } from "../common/protocol";
import { joined } from "../common/wording";
import type { Block, ResultPreview } from "../common/pageContract";

// A page lays out everything at once, so a large result would freeze it. The rest opens in an editor.
const MAX_BLOCKS = 50;
const MAX_CHARACTERS = 20_000;
const MAX_MEDIA_CHARACTERS = 16_000_000;

export interface Part {
  block: Block;
  content(): FileContent;
}

/** The text is shown as it came, also if it is JSON: writing that anew would change numbers and drop keys. */
function textPart(name: string, caption: string, text: string, mimeType = ""): Part {
  return {
    block: {
      kind: "text",
      caption,
      text: text.slice(0, MAX_CHARACTERS),
      hiddenCharacters: Math.max(0, text.length - MAX_CHARACTERS),
    },
    content: () => textContent(name, mimeType || (isJson(text) ? "application/json" : "text/plain"), text),
  };
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

function binaryPart(name: string, caption: string, base64: string, mimeType: string): Part {
  const kind = /^(image|audio)\/[\w.+-]+$/.exec(mimeType)?.[1] as "image" | "audio" | undefined;
  const block: Block =
    kind && base64.length <= MAX_MEDIA_CHARACTERS
      ? { kind, caption, source: `data:${mimeType};base64,${base64}` }
      : { kind: "file", caption, size: Buffer.byteLength(base64, "base64") };
  return { block, content: () => ({ name, mimeType, bytes: Buffer.from(base64, "base64") }) };
}

export function resourcePart(resource: Json, role = ""): Part {
  const uri = asText(resource.uri);
  const mimeType = asText(resource.mimeType);
  const caption = joined([role, uri, mimeType]);
  return "blob" in resource
    ? binaryPart(uri, caption, asText(resource.blob), mimeType)
    : textPart(uri, caption, asText(resource.text), mimeType);
}

function contentPart(name: string, item: Json, role = ""): Part {
  const mimeType = asText(item.mimeType);
  switch (item.type) {
    case "text":
      return textPart(name, role || "text", asText(item.text));
    case "image":
    case "audio":
      return binaryPart(name, joined([role, mimeType]), asText(item.data), mimeType);
    case "resource":
      return resourcePart(asObject(item.resource), role);
    case "resource_link": {
      const caption = joined([role, asText(item.title) || asText(item.name) || "link"]);
      const block: Block = { kind: "link", caption, uri: asText(item.uri), description: asText(item.description) };
      return { block, content: () => textContent(name, "application/json", toJson(item, 2)) };
    }
    default:
      return textPart(name, joined([role, asText(item.type)]), toJson(item, 2));
  }
}

export class ShownResult {
  private readonly parts: Part[];
  private readonly hiddenBlocks: number;

  /** Takes a tool's result or a prompt's. */
  constructor(
    private readonly name: string,
    private readonly result: Json,
  ) {
    const items = [
      ...asList(result.content).map((item) => ({ item, role: "" })),
      ...asList(result.messages).map((message) => ({
        item: asObject(message).content,
        role: asText(asObject(message).role),
      })),
    ];
    this.hiddenBlocks = Math.max(0, items.length - MAX_BLOCKS);
    this.parts = items.slice(0, MAX_BLOCKS).map(({ item, role }) => contentPart(name, asObject(item), role));
    if (result.structuredContent != null)
      this.parts.push(textPart(name, "structured content", toJson(result.structuredContent, 2)));
  }

  get preview(): ResultPreview {
    return { blocks: this.parts.map((part) => part.block), hiddenBlocks: this.hiddenBlocks };
  }

  linkAt(index: number | null): string | undefined {
    const block = index === null ? undefined : this.parts[index]?.block;
    return block?.kind === "link" ? block.uri : undefined;
  }

  contentAt(index: number | null): FileContent {
    const part = index === null ? undefined : this.parts[index];
    return part?.content() ?? textContent(this.name, "application/json", toJson(this.result, 2));
  }

  save(index: number | null): Promise<boolean> {
    return saveToFile(this.contentAt(index));
  }
}
