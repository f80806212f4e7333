import { useState } from "react";
import type { ApprovalRequest } from "../../src/common/protocol";
import { pretty } from "../../src/common/wording";
import { Button, Diff, Form, Group, Notice, Option, type PageProps, TextField } from "../controls";

type Duration = ApprovalRequest["remember"][number] | "once";

const DURATION_NAMES: Record<Duration, string> = {
  once: "This call",
  session: "This session",
  project: "This project",
  forever: "Always",
};

/** This page can open while the user is typing elsewhere. So the focus starts in a text box, where Enter refuses. */
export function Approval({ data, actions }: PageProps<"approval">) {
  const [remember, setRemember] = useState<Duration>("once");
  const [autoWanted, setAutoWanted] = useState(true);
  const [reason, setReason] = useState("");
  const offersAuto = data.offerAuto && remember !== "once";
  return (
    <>
      <h1>Allow {data.tool}?</h1>
      <p className="help">
        An agent wants to call this tool of {data.server}. You are asked because {data.reason}.
      </p>
      {data.change && (
        <>
          <Notice kind="warning">The tool has changed since you allowed it.</Notice>
          <Diff text={data.change} />
        </>
      )}
      <h2>Arguments</h2>
      <pre tabIndex={0}>{pretty(data.arguments)}</pre>
      <Form onSubmit={() => actions.answer({ allow: false, reason: reason.trim() || undefined })}>
        {data.remember.length > 0 && (
          <Group label="Allow for" inline>
            {(["once", ...data.remember] as const).map((duration) => (
              <Option
                key={duration}
                group="duration"
                checked={duration === remember}
                onChange={() => setRemember(duration)}
              >
                {DURATION_NAMES[duration]}
              </Option>
            ))}
          </Group>
        )}
        {offersAuto && (
          <Option
            checked={autoWanted}
            onChange={setAutoWanted}
            help="Without it, remembered answers have no effect. It applies to all tools that you have allowed."
          >
            Turn on auto-approval
          </Option>
        )}
        <TextField
          label="Reason for refusing"
          placeholder="Optional. The agent reads it."
          autoFocus
          value={reason}
          onChange={setReason}
        />
        <div className="buttons">
          <Button primary type="submit">
            Refuse
          </Button>
          <Button onClick={() => actions.answer({ allow: true, remember, enableAuto: offersAuto && autoWanted })}>
            Allow
          </Button>
        </div>
      </Form>
    </>
  );
}
