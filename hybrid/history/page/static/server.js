// Requests to Hybrid. Each failure is an Error whose message is a sentence for the reader.

export const STOPPED = "Hybrid has stopped. Run `hybrid review` for a new link.";

export async function get(path, options = {}) {
  const reply = await fetch(path, options).catch(() => Promise.reject(new Error(STOPPED)));
  const error = reply.status === 403 ? "This link is no longer valid." : "Hybrid failed. Its error output says why.";
  const data = await reply.json().catch(() => Promise.reject(new Error(error)));
  if (!reply.ok) throw new Error(data.error);
  return data;
}

export const post = (path, data = {}) => get(path, { method: "POST", body: JSON.stringify(data) });
