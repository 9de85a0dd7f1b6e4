import { useState } from "preact/hooks";
import { type ApiError, getJson, hasToken, setToken, urlOf } from "../api.js";
import { Notice } from "./states.js";
import { TextForm } from "./text-form.js";

export function TokenForm({ onToken }: { onToken(): void }) {
  const [hadToken] = useState(hasToken);
  const submit = async ([token = ""]: string[]): Promise<void> => {
    setToken(token);
    await getJson(urlOf("snapshot")).catch((error: ApiError) => {
      throw error.status === 401 ? new Error("That is not the token.") : error;
    });
    onToken();
  };
  return (
    <>
      <Notice title="This archive needs a token">
        {hadToken ? "The one given before is refused." : "It is kept until you close this tab."}
      </Notice>
      <TextForm onText={submit}>
        <input type="password" aria-label="Token" required pattern="\s*[!-~]+\s*" />
        <button type="submit">Open</button>
      </TextForm>
    </>
  );
}
