import type { Block, ResultActions, ResultPreview } from "../src/common/pageContract";
import { counted } from "../src/common/wording";
import { IconButton, Notice } from "./controls";
import { splitAtAddresses } from "./webAddresses";

export function ResultButtons({ index, actions }: { index: number | null; actions: ResultActions }) {
  const what = index === null ? "the whole result as JSON" : "this part";
  return (
    <span className="tools">
      <IconButton
        icon={index === null ? "json" : "go-to-file"}
        label={`Open ${what} in an editor`}
        onClick={() => actions.openBlock(index)}
      />
      <IconButton icon="save" label={`Save ${what}`} onClick={() => actions.saveBlock(index)} />
    </span>
  );
}

export function Blocks({ preview, actions }: { preview: ResultPreview; actions: ResultActions }) {
  return (
    <>
      {preview.blocks.map((block, index) => (
        <figure key={index}>
          <figcaption>
            {block.caption}
            {block.kind !== "link" && <ResultButtons index={index} actions={actions} />}
          </figcaption>
          <BlockBody block={block} index={index} actions={actions} />
        </figure>
      ))}
      {!preview.blocks.length && <p className="help">The result is empty.</p>}
      {preview.hiddenBlocks > 0 && (
        <Notice kind="info">
          The whole result has {counted(preview.hiddenBlocks, "more part")}. Open it as JSON to see them.
        </Notice>
      )}
    </>
  );
}

/** Each web address in the text can be opened. It is its own label, so it cannot pass for another. */
function Linked({ text, actions }: { text: string; actions: ResultActions }) {
  return splitAtAddresses(text).map((piece, index) =>
    index % 2 ? (
      // A button would be laid out as a box, and not wrap with the text.
      <span
        key={index}
        role="link"
        className="link"
        tabIndex={0}
        onClick={() => getSelection()?.isCollapsed && actions.openLink(piece)}
        onKeyDown={({ key }) => key === "Enter" && actions.openLink(piece)}
      >
        {piece}
      </span>
    ) : (
      piece
    ),
  );
}

function BlockBody({ block, index, actions }: { block: Block; index: number; actions: ResultActions }) {
  const link = (label: string, open = () => actions.openBlock(index)) => (
    <button type="button" className="link" onClick={open}>
      {label}
    </button>
  );
  switch (block.kind) {
    case "text":
      return (
        <>
          <pre tabIndex={0}>
            <Linked text={block.text} actions={actions} />
          </pre>
          {block.hiddenCharacters > 0 &&
            link(`Open in an editor to see ${counted(block.hiddenCharacters, "more character")}`)}
        </>
      );
    case "image":
      return <img src={block.source} alt="Image from the server" />;
    case "audio":
      return <audio src={block.source} controls />;
    case "link":
      return (
        <>
          {/^https?:\/\//i.test(block.uri) ? (
            <div className="inline">
              {link(block.uri, () => actions.openLink(block.uri))}
              {link("Read it from the server")}
            </div>
          ) : (
            link(block.uri)
          )}
          <p className="help">{block.description}</p>
        </>
      );
    case "file":
      return link(`Open ${counted(block.size, "byte")} in an editor`);
  }
}
