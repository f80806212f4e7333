import { Button, Diff, type PageProps } from "../controls";

export function Review({ data, actions }: PageProps<"review">) {
  return (
    <>
      <h1>{data.title}</h1>
      <p className="help">{data.lead}</p>
      <Diff text={data.text} />
      <div className="buttons">
        {data.choices.map((choice, index) => (
          <Button key={choice} primary={index === 0} autoFocus={index === 0} onClick={() => actions.answer(choice)}>
            {choice}
          </Button>
        ))}
      </div>
      {data.footnote && <p className="help">{data.footnote}</p>}
    </>
  );
}
