import type { TestPageStep } from "../../src/common/connectionPages";
import type { TestReport } from "../../src/common/protocol";
import { counted } from "../../src/common/wording";
import { Button, Icon, type PageProps } from "../controls";

const STATUS_ICONS = { ok: "pass-filled", failed: "error", skipped: "circle-large-outline" };

function verdict(report: TestReport | undefined): string {
  if (!report || report.hidden) return "was not tested";
  if (report.ok) return `works: found ${counted(report.toolCount, "tool")}`;
  const failed = report.steps.find((step) => step.status === "failed");
  return failed ? `is not ready: the ${failed.step} step failed` : "is not ready";
}

function nextStep({ ok, state, missingSecrets }: TestReport): { label: string; step: TestPageStep } | undefined {
  if (ok) return { label: "Show Tools", step: "showTools" };
  if (state === "needsSignIn") return { label: "Sign In…", step: "signIn" };
  if (state === "needsSecret" && missingSecrets) return { label: "Set Secret…", step: "setSecret" };
  if (state === "untrusted") return { label: "Review…", step: "trustServer" };
  return state === "ready" ? { label: "Restart", step: "restartServer" } : undefined;
}

export function ServerTest({ data: { server, report, testing }, actions }: PageProps<"test">) {
  if (testing) {
    return (
      <>
        <h1>Testing {server}…</h1>
        <progress />
      </>
    );
  }
  const next = report && nextStep(report);
  return (
    <>
      <h1>
        {server} {verdict(report)}
      </h1>
      <ul className="steps">
        {report?.steps.map(({ step, status, message }) => (
          <li key={step} aria-label={`${step}: ${status}`}>
            <Icon name={STATUS_ICONS[status]} />
            <strong>{step}</strong>
            <span>{message}</span>
          </li>
        ))}
      </ul>
      <div className="buttons">
        {next && (
          <Button primary onClick={() => actions.takeStep(next.step)}>
            {next.label}
          </Button>
        )}
        <Button onClick={() => actions.retry()}>Test Again</Button>
        {report?.hidden ? (
          <>
            <Button onClick={() => actions.goToHidden()}>Go to Hidden Entry</Button>
            <Button onClick={() => actions.takeStep("goToEntry")}>Go to Entry in Use</Button>
          </>
        ) : (
          <>
            <Button onClick={() => actions.takeStep("goToEntry")}>Go to Entry</Button>
            <Button onClick={() => actions.takeStep("showLog")}>Show Log</Button>
          </>
        )}
      </div>
      {report && report.advice.length > 0 && (
        <>
          <h2>What makes its tools hard for a model to use</h2>
          <ul>
            {report.advice.map((advice) => (
              <li key={advice}>{advice}</li>
            ))}
          </ul>
        </>
      )}
    </>
  );
}
