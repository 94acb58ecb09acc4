// Asking the server. Items are named by their position in the run, so every request says which edition of it is meant.

const SILENT =
  "museumtag review is not answering. What was saved before is safe; start it again and open its new address.";

export const run = { edition: DATA.edition };

export async function ask(path, query = {}, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(`${path}?${new URLSearchParams({ ...query, edition: run.edition })}`, post)
    .then(response => response.json())
    .catch(() => ({ error: SILENT }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}
