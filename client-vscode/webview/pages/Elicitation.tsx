import { useMemo } from "react";
import { asObject, asText } from "../../src/common/json";
import type { Json } from "../../src/common/protocol";
import { startingValues } from "../form/drafts";
import { Fields } from "../form/Fields";
import { planForm } from "../form/plan";
import { mismatches } from "../form/validator";
import { useForm } from "../form/useForm";
import { Button, Form, type PageProps } from "../controls";

type Props = PageProps<"elicitation">;

export function Elicitation(props: Props) {
  const { server, request, agent, project } = props.data;
  return (
    <>
      <h1>{server} asks</h1>
      {agent && (
        <p className="help">
          For {agent}, in {project}.
        </p>
      )}
      <p className="description">{asText(request.message)}</p>
      {request.mode === "url" ? <LinkQuestion {...props} /> : <FormQuestion {...props} />}
    </>
  );
}

function LinkQuestion({ data: { request }, actions }: Props) {
  const url = asText(request.url);
  const host = URL.canParse(url) ? new URL(url).host : "";
  return (
    <>
      <p>
        It wants you to open a page on <strong>{host || "an unknown site"}</strong>:
      </p>
      <pre>{url}</pre>
      <div className="buttons answer">
        <Button primary onClick={() => actions.answer({ action: "decline" })}>
          Decline
        </Button>
        <Button onClick={() => actions.answer({ action: "accept" })}>Open in Browser</Button>
      </div>
    </>
  );
}

function FormQuestion({ data: { server, request }, actions }: Props) {
  const schema = useMemo(() => asObject(request.requestedSchema), [request]);
  const plan = useMemo(() => planForm(schema, { asQuestion: true }), [schema]);
  const initial = () => startingValues(schema, () => true);
  const { attempt, fields } = useForm(plan, initial, (answers) => mismatches(schema, answers));
  const send = (content: Json) => actions.answer({ action: "accept", content, complete: true });
  return (
    <Form onSubmit={() => attempt(send)}>
      <Fields {...fields} plain label="Answers" />
      <div className="buttons answer">
        <Button primary type="submit">
          Send
        </Button>
        <Button onClick={() => actions.answer({ action: "decline" })}>Decline</Button>
      </div>
      <p className="help">Your answers go to {server}. Do not enter passwords or keys here.</p>
    </Form>
  );
}
