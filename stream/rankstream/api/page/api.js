// Requests to the server that served the page. Where reads need a token, the browser asks for it and sends it.

// Without any password in the page's own address, which `fetch` would refuse.
export const ROOT = location.origin + location.pathname;

// `status` is 0 when nothing answered.
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get passing() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

// The route of a board, or of something on it: `route(["chess", "entries", "ann"])`.
export function route(parts, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  // A browser drops the segments "." and "..", so the server takes such a name from the query.
  const path = parts.map((part, at) => {
    if (part !== "." && part !== "..") return encodeURIComponent(part);
    given.set(at ? "id" : "board", part);
    return "-";
  });
  return ["boards", ...path].join("/") + (given.size ? `?${given}` : "");
}

export async function request(url, signal) {
  const response = await fetch(new URL(url, ROOT), { signal, cache: "no-store" });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Failure(response.status, body.error ?? `the server answered ${response.status}`);
}

export function asFailure(error) {
  return error instanceof Failure ? error : new Failure(0, "the server does not answer");
}
