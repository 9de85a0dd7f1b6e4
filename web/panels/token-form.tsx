import { hasToken, setToken } from "../api.js";
import { Notice } from "./states.js";
import { TextForm } from "./text-form.js";

export function TokenForm({ onToken }: { onToken(): void }) {
  const submit = ([token = ""]: string[]): void => {
    setToken(token);
    onToken();
  };
  return (
    <>
      <Notice title="This archive needs a token">It is kept until you close this tab.</Notice>
      <TextForm onText={submit}>
        <input type="password" aria-label="Token" required pattern="\s*[!-~]+\s*" />
        <button type="submit">Open</button>
      </TextForm>
      {hasToken() && (
        <p class="problem" role="alert">
          That is not the token. It may have changed.
        </p>
      )}
    </>
  );
}
