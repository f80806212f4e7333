import type { Block, ResultActions, ResultPreview } from "../src/common/pageContract";
import { counted } from "../src/common/wording";
import { IconButton, Notice } from "./controls";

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
          <BlockBody block={block} open={() => actions.openBlock(index)} />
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

function BlockBody({ block, open }: { block: Block; open: () => void }) {
  const link = (label: string) => (
    <button type="button" className="link" onClick={open}>
      {label}
    </button>
  );
  switch (block.kind) {
    case "text":
      return (
        <>
          <pre tabIndex={0}>{block.text}</pre>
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
          {link(block.uri)}
          <p className="help">{block.description}</p>
        </>
      );
    case "file":
      return link(`Open ${counted(block.size, "byte")} in an editor`);
  }
}
