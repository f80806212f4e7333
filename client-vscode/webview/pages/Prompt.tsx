import { Blocks, ResultButtons } from "../Blocks";
import type { PageProps } from "../controls";

export function Prompt({ data, actions }: PageProps<"prompt">) {
  return (
    <>
      <h1>{data.title}</h1>
      <p className="help">{data.description}</p>
      <div className="bar">
        <h2>Messages</h2>
        <ResultButtons index={null} actions={actions} />
      </div>
      <Blocks preview={data.preview} actions={actions} />
    </>
  );
}
