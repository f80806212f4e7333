import { useState } from "react";
import type { ApprovalRequest } from "../../src/common/protocol";
import { Button, Diff, Form, Notice, type PageProps, TextField } from "../controls";

const REMEMBERING: Record<ApprovalRequest["remember"][number], string> = {
  session: "Allow for This Session",
  project: "Allow in This Project",
  forever: "Always Allow",
};

/** This page can open while the user is typing elsewhere, so nothing on it asks for the focus. */
export function Approval({ data: { request, chatAdvice }, actions }: PageProps<"approval">) {
  const [reason, setReason] = useState("");
  const { agent, server, project } = request;
  return (
    <Form onSubmit={() => actions.answer({ allow: false, reason: reason.trim() || undefined })}>
      <h1>Allow {request.tool}?</h1>
      <p>
        <strong>{agent ?? "An agent"}</strong> wants to call this tool of <strong>{server}</strong>, in{" "}
        <strong title={project}>{project?.split(/[\\/]/).at(-1) || project}</strong>.
      </p>
      {request.change && (
        <>
          <Notice kind="warning">
            {request.fromLock
              ? "The tool differs from the project's lock file."
              : "The tool has changed since you allowed it."}
          </Notice>
          <Diff text={request.change} />
        </>
      )}
      <pre tabIndex={0} aria-label="Arguments">
        {request.argumentsText}
      </pre>
      <p className="help">
        You are asked because {request.reason}. {request.caution}
      </p>
      {chatAdvice && (
        <Notice kind="info">
          {chatAdvice}
          <div className="buttons">
            <Button onClick={() => actions.followAdvice(true)}>Open Tool Approval</Button>
            <Button onClick={() => actions.followAdvice(false)}>Don't Show Again</Button>
          </div>
        </Notice>
      )}
      <div className="choices">
        <TextField
          label="Reason for refusing"
          placeholder={`Optional. The ${request.fromPage ? "page" : "agent"} reads it.`}
          value={reason}
          onChange={setReason}
        />
        <div className="buttons">
          {request.remember.map((remember) => (
            <Button key={remember} onClick={() => actions.answer({ allow: true, remember, enableAuto: true })}>
              {REMEMBERING[remember]}
            </Button>
          ))}
          {request.folder && (
            <Button onClick={() => actions.answer({ allow: true, remember: "folder", enableAuto: true })}>
              Always Allow Inside This Folder
            </Button>
          )}
        </div>
        {request.folder && <p className="help">This folder is {request.folder}.</p>}
        <p className="help">{request.autoNotice}</p>
        <div className="buttons answer">
          <Button primary onClick={() => actions.answer({ allow: true })}>
            Allow Once
          </Button>
          <Button type="submit">Refuse</Button>
        </div>
      </div>
    </Form>
  );
}
